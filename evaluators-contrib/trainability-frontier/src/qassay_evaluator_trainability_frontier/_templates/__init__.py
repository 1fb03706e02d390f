"""Run files and seeds to start a search from."""
