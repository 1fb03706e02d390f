import json

import numpy as np
import pytest
from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import Parameter
from qiskit.quantum_info import SparsePauliOp, Statevector

import qassay
from qassay_evaluator_vqe_ground_state._evaluator import Config, VqeGroundState
from qassay_kit_circuits.export import export


@pytest.fixture
def evaluator():
    return lambda **config: VqeGroundState(qassay.parse(Config, config))


@pytest.fixture
def score(evaluator):
    """Scores a circuit as a host would, without the sandbox."""

    def run(circuit, stage="full", seed=0, **config):
        artifact = json.loads(json.dumps(export(lambda: circuit), allow_nan=False))
        return evaluator(**config).score([artifact], stage, np.random.default_rng(seed))

    return run


@pytest.fixture
def ladder():
    """Layers of RY, with a ladder of CX between them."""

    def build(n_qubits=6, layers=1):
        circuit = QuantumCircuit(n_qubits)
        for layer in range(layers + 1):
            for qubit in range(n_qubits - 1 if layer else 0):
                circuit.cx(qubit, qubit + 1)
            for qubit in range(n_qubits):
                circuit.ry(Parameter(f"t{layer}_{qubit}"), qubit)
        return circuit

    return build


@pytest.fixture
def random_sum():
    """A Qiskit operator with terms of every weight."""

    def build(n_qubits, n_terms, rng):
        labels = ["".join(rng.choice(list("IXYZ"), n_qubits)) for _ in range(n_terms)]
        return SparsePauliOp(labels, rng.normal(size=n_terms))

    return build


@pytest.fixture
def as_config():
    """The `hamiltonian` setting for a Qiskit operator."""

    def write(operator):
        lines = [
            f"{weight.real:+.17g} " + " ".join(map("{}{}".format, letters, qubits))
            for letters, qubits, weight in operator.to_sparse_list()
        ]
        return {"kind": "pauli", "pauli": "\n".join(lines), "n_qubits": operator.num_qubits}

    return write


@pytest.fixture
def as_operator():
    """The Qiskit operator for a `CircuitGoal`."""

    def read(goal):
        terms = [("".join(on.values()), list(on), weight) for weight, on in goal.terms]
        return SparsePauliOp.from_sparse_list(terms, goal.n_qubits)

    return read


@pytest.fixture
def exported_state():
    return lambda result: Statevector(qasm2.loads(result.exports["qasm"], strict=True))
