"""Learn a sparse Hamiltonian from a short evolution."""
