"""Searches that are ready to run."""
