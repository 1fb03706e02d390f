"""Runs campaigns, certification and searches on a Dask cluster."""
