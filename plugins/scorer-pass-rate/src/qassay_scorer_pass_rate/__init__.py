"""Ranks agents by their share of passed trials."""
