"""Runs an agent's programs apart from the lab, with a limited network."""
