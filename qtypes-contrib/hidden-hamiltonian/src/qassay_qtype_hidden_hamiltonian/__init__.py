"""Ten qubits under a hidden sparse Hamiltonian, with their task."""
