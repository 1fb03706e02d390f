"""Races that need no device."""
