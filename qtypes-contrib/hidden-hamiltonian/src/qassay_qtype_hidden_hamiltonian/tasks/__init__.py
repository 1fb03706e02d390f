"""The task of the hidden Hamiltonian."""
