import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter
from qiskit.quantum_info import SparsePauliOp, Statevector

from qassay_kit_circuits import read_circuit
from qassay_kit_circuits.export import export
from qassay_kit_pauli import Ansatz, Landscape

GATES = ["rzx", "rzx", "ryy", "rxx", "rzz", "ry", "cx", "cz", "h", "s"]


def ansatz_of(qc):
    return Ansatz(read_circuit(export(lambda: qc)))


def test_undressing_changes_axes_and_no_value():
    rng, changed = np.random.default_rng(0), 0
    for _ in range(60):
        qc = QuantumCircuit(5)
        for name in rng.choice(GATES, 14):
            qubits = rng.permutation(5)[: 1 if name in ("ry", "h", "s") else 2].tolist()
            getattr(qc, name)(*[Parameter(f"p{len(qc):02}")] * name.startswith("r"), *qubits)
        ansatz, angles = ansatz_of(qc), rng.uniform(0, 6, qc.num_parameters)
        plain = ansatz.undressed()
        changed += plain is not ansatz
        assert plain.undressed() is plain

        words = ["".join(rng.choice(list("XYZ"), 2)) for _ in range(4)]
        terms = {((q, word[0]), (q + 1, word[1])): q + 1.0 for q, word in enumerate(words)}
        operator = SparsePauliOp.from_sparse_list(
            [(word, [q, q + 1], q + 1) for q, word in enumerate(words)], 5
        )
        expected = Statevector(qc.assign_parameters(angles)).expectation_value(operator).real
        assert Landscape(plain, terms).expectation(angles).values == pytest.approx([expected])
    assert changed > 40


def test_a_control_in_zero_leaves_the_axis_and_is_known():
    qc = QuantumCircuit(2)
    qc.rzx(Parameter("a"), 1, 0)
    ansatz = ansatz_of(qc)
    assert ansatz.generators() == (((0, "X"), (1, "Z")),)
    assert ansatz.undressed().generators() == (((0, "X"),),)
    assert ansatz.known_qubits == (1,)
