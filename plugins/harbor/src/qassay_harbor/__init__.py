"""Exports tasks for the Harbor framework."""
