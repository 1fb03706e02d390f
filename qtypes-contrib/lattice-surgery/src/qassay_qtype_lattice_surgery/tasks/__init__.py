"""The tasks that run on the lattice-surgery processor."""
