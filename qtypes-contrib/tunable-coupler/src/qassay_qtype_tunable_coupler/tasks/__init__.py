"""The tasks of the tunable coupler."""
