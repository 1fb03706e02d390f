"""The textbook W state: one excitation, passed down the chain and shared out as it goes."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter


def build(n_qubits: int) -> QuantumCircuit:
    qc = QuantumCircuit(n_qubits)

    def angle() -> Parameter:
        """A new free angle, which the evaluator will fit."""
        return Parameter(f"theta{len(qc)}")

    # EVOLVE-BLOCK-START
    qc.x(0)
    for i in range(n_qubits - 1):
        qc.cry(angle(), i, i + 1)
        qc.cx(i + 1, i)
    # EVOLVE-BLOCK-END
    return qc
