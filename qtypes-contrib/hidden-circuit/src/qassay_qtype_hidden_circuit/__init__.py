"""A hidden 60-qubit parameterized circuit, with its task."""
