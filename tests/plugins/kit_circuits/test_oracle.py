"""The auditors' own tools. They are checked against Qiskit and Cirq, never against the kit."""

import ast
import json
from pathlib import Path

import cirq
import numpy as np
import pytest
import sympy
from qiskit import QuantumCircuit
from qiskit.circuit import AnnotatedOperation, ControlModifier, InverseModifier, Parameter, library
from qiskit.quantum_info import SparsePauliOp, Statevector, random_clifford

import qassay_kit_circuits
from qassay import FurtherResult
from qassay_kit_circuits import GATES
from qassay_kit_circuits._witness import testify as witness
from qassay_kit_circuits.export import export
from qassay_kit_circuits.oracle import Landscape, Reading
from qassay_kit_circuits.oracle._checks import _returned_circuit


def test_the_oracle_and_the_witness_import_nothing_else_of_the_kit():
    kit = Path(qassay_kit_circuits.__file__).parent
    for file in [*kit.glob("oracle/*.py"), kit / "_witness.py"]:
        nodes = list(ast.walk(ast.parse(file.read_text())))
        modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
        modules += [a.name for node in nodes if isinstance(node, ast.Import) for a in node.names]
        own = ("qassay_kit_circuits.oracle", "qassay_kit_circuits._witness")
        assert not [m for m in modules if m.startswith("qassay_") and not m.startswith(own)]


def test_values_and_gradients_agree_with_qiskit_on_every_gate():
    rng = np.random.default_rng(0)
    gates = [["h", [qubit], []] for qubit in range(3)]
    for name, (n_qubits, n_angles) in GATES.items():
        terms = [[[0, 1.0], [int(rng.integers(1, 3)), -1.0]] for _ in range(n_angles)]
        angles = [[rng.normal(), each] for each in terms]
        if name not in ("measure", "reset"):
            gates.append([name, rng.permutation(3)[:n_qubits].tolist(), angles])
    reading = Reading.of({"qubits": 3, "gates": gates}, 3)
    operator = SparsePauliOp(["XYZ", "ZIX", "IYI"], [0.5, -1, 0.3])

    def energy(point):
        return Statevector(reading.circuit(point)).expectation_value(operator).real

    point = rng.normal(size=3)
    value, gradient = Landscape(reading, operator.to_matrix().dot).value_and_gradient(point)
    assert value == pytest.approx(energy(point), abs=1e-12)
    slopes = [(energy(point + step) - energy(point - step)) / 2e-6 for step in 1e-6 * np.eye(3)]
    assert gradient == pytest.approx(slopes, abs=1e-6)


@pytest.mark.parametrize(
    "artifact",
    [
        None,
        {"error": "no"},
        {"qubits": 3, "gates": []},
        {"qubits": 1, "gates": []},
        {"qubits": 2, "gates": [["measure", [0], []]]},
        {"qubits": 2, "gates": [["delay", [0], [1]]]},
        {"qubits": 2, "gates": [["cx", [0, 0], []]]},
        {"qubits": 2, "gates": [["h", [-1], []]]},
        {"qubits": 2, "gates": [["rx", [0], []]]},
        {"qubits": 2, "gates": [["rx", [0], [float("inf")]]]},
        {"qubits": 2, "gates": [["rx", [0], [[0, [[1, 1.0]]]]]]},
    ],
)
def test_what_is_no_unitary_circuit_on_the_right_qubits_is_refused(artifact):
    with pytest.raises(ValueError, match=r"\w"):
        Reading.of(artifact, 2)


def holding(operation):
    circuit = QuantumCircuit(3)
    for qubit in range(3):
        circuit.u(0.4 + qubit, 0.9, 0.2, qubit)
    circuit.append(operation, [2, 0, 1][: operation.num_qubits])
    circuit.barrier()
    return circuit


def in_cirq():
    a, b = cirq.LineQubit.range(2)
    turn = sympy.Symbol("turn")
    return cirq.Circuit(cirq.ry(turn)(a), cirq.X(b) ** 0.3, cirq.FSimGate(turn, 0.4)(a, b))


THETA = Parameter("theta")
HONEST = {
    "evolution": lambda: holding(library.PauliEvolutionGate(SparsePauliOp(["XX", "ZI"]), THETA)),
    "library": lambda: library.efficient_su2(3),
    "qft": lambda: holding(library.QFTGate(3)),
    "permutation": lambda: holding(library.PermutationGate([1, 2, 0])),
    "clifford": lambda: holding(random_clifford(3, seed=1)),
    "open control": lambda: holding(
        library.RYGate(THETA).control(1, ctrl_state=0, annotated=False)
    ),
    "annotated": lambda: holding(
        AnnotatedOperation(library.RXGate(THETA), [InverseModifier(), ControlModifier(1)])
    ),
    "cancelled parameter": lambda: holding(library.RZGate(THETA - THETA + 1)),
    "text": lambda: 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; sx q[0]; swap q[0], q[2];',
    "cirq with an idle qubit": in_cirq,
}


def verdict(artifact_of, testimony_of):
    reading = Reading.of(json.loads(json.dumps(export(artifact_of))), 3)
    return _returned_circuit(reading, FurtherResult((3,), witness(testimony_of))).status


@pytest.mark.parametrize("name", HONEST)
def test_the_witness_agrees_with_an_honest_export_and_with_no_other(name):
    assert verdict(HONEST[name], HONEST[name]) == "passed"
    assert verdict(lambda: holding(library.CHGate()), HONEST[name]) == "failed"


@pytest.mark.parametrize(
    "testimony", [None, [], {"names": [], "real": ["1"], "imaginary": [[]]}, {"qubits": 3}]
)
def test_a_tampered_testimony_fails(testimony):
    reading = Reading.of({"qubits": 3, "gates": []}, 3)
    assert _returned_circuit(reading, FurtherResult((3,), testimony)).status == "failed"
