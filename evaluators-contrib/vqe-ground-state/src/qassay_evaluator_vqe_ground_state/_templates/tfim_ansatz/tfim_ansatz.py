"""The textbook hardware-efficient ansatz: layers of RY with a ladder of CX between them."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter


def build(n_qubits: int) -> QuantumCircuit:
    qc = QuantumCircuit(n_qubits)

    def angle() -> Parameter:
        """A new free angle, which the evaluator will train."""
        return Parameter(f"theta{len(qc)}")

    # EVOLVE-BLOCK-START
    for i in range(n_qubits):
        qc.ry(angle(), i)
    for _layer in range(2):
        for i in range(n_qubits - 1):
            qc.cx(i, i + 1)
        for i in range(n_qubits):
            qc.ry(angle(), i)
    # EVOLVE-BLOCK-END
    return qc
