import json

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

import qassay
from qassay_evaluator_state_synthesis._evaluator import Config, StateSynthesis
from qassay_kit_circuits.export import export


@pytest.fixture
def evaluator():
    return lambda **config: StateSynthesis(qassay.parse(Config, config))


@pytest.fixture
def score(evaluator):
    """Scores a `build` function as a host would, without the sandbox."""

    def run(build, stage="full", seed=0, **config):
        scorer = evaluator(**config)
        [call] = scorer.calls(stage)
        artifact = json.loads(json.dumps(export(lambda: build(*call)), allow_nan=False))
        return scorer.score([artifact], stage, np.random.default_rng(seed))

    return run


@pytest.fixture
def cascade():
    """The textbook W state."""

    def build(n_qubits):
        circuit = QuantumCircuit(n_qubits)
        circuit.x(0)
        for qubit in range(n_qubits - 1):
            circuit.cry(Parameter(f"t{qubit}"), qubit, qubit + 1)
            circuit.cx(qubit + 1, qubit)
        return circuit

    return build
