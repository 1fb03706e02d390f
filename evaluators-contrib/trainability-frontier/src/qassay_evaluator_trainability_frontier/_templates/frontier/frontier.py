"""The textbook hardware-efficient ansatz: RY and RZ on every qubit, then a brick wall of CZ."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter


def build(n_qubits: int, n_layers: int) -> QuantumCircuit:
    qc = QuantumCircuit(n_qubits)

    def angle() -> Parameter:
        """A new free angle. Each rotation needs its own."""
        return Parameter(f"theta{len(qc)}")

    # EVOLVE-BLOCK-START
    for _ in range(n_layers):
        for i in range(n_qubits):
            qc.ry(angle(), i)
            qc.rz(angle(), i)
        for i in range(0, n_qubits - 1, 2):
            qc.cz(i, i + 1)
        for i in range(1, n_qubits - 1, 2):
            qc.cz(i, i + 1)
    # EVOLVE-BLOCK-END
    return qc
