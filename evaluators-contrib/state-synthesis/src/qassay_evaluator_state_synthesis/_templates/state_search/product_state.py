"""A product state: where a search starts when it knows nothing of its target."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter


def build(n_qubits: int) -> QuantumCircuit:
    # EVOLVE-BLOCK-START
    qc = QuantumCircuit(n_qubits)
    for i in range(n_qubits):
        qc.ry(Parameter(f"theta{i}"), i)
        qc.rz(Parameter(f"phi{i}"), i)
    # EVOLVE-BLOCK-END
    return qc
