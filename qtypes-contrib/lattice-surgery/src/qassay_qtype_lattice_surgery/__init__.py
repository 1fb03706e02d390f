"""Surface-code patches that merge for a logical CNOT, with their task."""
