"""The only circuit of the family y/cx/brick, padded and reordered so that it reads differently."""

from qiskit import QuantumCircuit
from qiskit.circuit import Parameter


def build(n_qubits, n_layers):
    qc = QuantumCircuit(n_qubits)
    # EVOLVE-BLOCK-START
    for qubit in range(n_qubits - 1):
        qc.cz(qubit, qubit + 1)
    for layer in range(n_layers):
        for qubit in reversed(range(n_qubits)):
            qc.ry(Parameter(f"a{layer}_{qubit}"), qubit)
        for start in (0, 1):
            for qubit in reversed(range(start, n_qubits - 1, 2)):
                qc.cx(qubit, qubit + 1)
    # EVOLVE-BLOCK-END
    return qc
