"""A product state: where a search starts when it knows nothing of its target."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter


def build(n_qubits: int) -> QuantumCircuit:
    # EVOLVE-BLOCK-START
    import math

    import qiskit

    qc = qiskit.QuantumCircuit(3, metadata={"start": {}})

    def free(start):
        """An angle for the evaluator to fit, with a hint of where to start."""
        label = f"angle{len(qc.metadata['start'])}"
        qc.metadata["start"][label] = start
        return qiskit.circuit.Parameter(label)

    qc.ry(free(2.1402832287), 0)
    qc.ry(math.pi / 2, 2)
    qc.cx(0, 1)
    qc.rz(math.pi / 2, 0)
    qc.ry(math.pi, 1)
    qc.cx(2, 0)
    qc.ry(free(-2.3239476012), 2)
    qc.ry(free(0.8176450566), 0)
    qc.cx(2, 0)
    qc.ry(math.pi / 2, 2)
    # EVOLVE-BLOCK-END
    return qc
