"""The viewer: watch a search, read a trial, compare agents."""
