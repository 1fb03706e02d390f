"""One layer of RY: a product state, to which the search adds the entanglers that it needs."""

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
    # EVOLVE-BLOCK-END
    return qc
