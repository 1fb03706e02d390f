"""Compile a Clifford+T circuit to the fewest T gates."""
