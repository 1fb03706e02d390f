"""Campaigns: agents × conditions × tasks × repeats, from one file."""
