import json

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

import qassay
from qassay_evaluator_trainability_frontier._evaluator import Config, TrainabilityFrontier
from qassay_kit_circuits.export import export

SMALL = {"qubits": [8, 12, 16, 24]}


class Frontier:
    """Scores programs in this process, and helps to write them."""

    @staticmethod
    def evaluator(**config):
        return TrainabilityFrontier(qassay.parse(Config, SMALL | config))

    @staticmethod
    def artifacts(evaluator, build, stage="full"):
        exported = [export(lambda call=call: build(*call)) for call in evaluator.calls(stage)]
        return json.loads(json.dumps(exported))

    def score(self, build, stage="full", seed=0, **config):
        evaluator = self.evaluator(**config)
        artifacts = self.artifacts(evaluator, build, stage)
        return evaluator.score(artifacts, stage, np.random.default_rng(seed))

    def audit(self, build, claimed=None, seed=1, **config):
        """The checks that fail or warn, and the audit's fitness. By default, of the true score."""
        evaluator = self.evaluator(**config)
        auditor, artifacts = evaluator.auditor(), self.artifacts(evaluator, build)
        further = [
            qassay.FurtherResult(wanted.call, export(lambda call=wanted.call: build(*call)))
            for wanted in auditor.further_calls()
        ]
        claimed = claimed or evaluator.score(artifacts, "full", np.random.default_rng(0))
        try:
            found = auditor.audit(artifacts, further, claimed, np.random.default_rng(seed))
        except qassay.Rejected as rejected:
            found = qassay.Findings(rejected.checks)
        doubts = {c.name: c.status for c in found.checks if c.status in ("failed", "warning")}
        return doubts, found.fitness

    def failure(self, build, **config):
        """The one failed check. Those before it passed, and those after it were skipped."""
        with pytest.raises(qassay.Rejected) as caught:
            self.score(build, **config)
        statuses = [check.status for check in caught.value.checks]
        place = statuses.index("failed")
        assert statuses == ["passed"] * place + ["failed"] + ["skipped"] * (6 - place)
        return caught.value.checks[place]

    @staticmethod
    def circuit(n_qubits, steps):
        """From (name, qubit, ...) steps. Each rotation gets a new parameter."""
        qc = QuantumCircuit(n_qubits)
        for name, *qubits in steps:
            angles = [Parameter(f"p{len(qc)}")] if name.startswith("r") else []
            getattr(qc, name)(*angles, *qubits)
        return qc

    @staticmethod
    def turns(n_qubits, axes=("ry", "rz")):
        return [(axis, qubit) for axis in axes for qubit in range(n_qubits)]

    @staticmethod
    def wall(n_qubits, entangler="cz"):
        return [(entangler, i, i + 1) for first in (0, 1) for i in range(first, n_qubits - 1, 2)]

    def layer(self, n_qubits, entangler="cz"):
        return self.turns(n_qubits) + self.wall(n_qubits, entangler)

    def brick(self, entangler="cz"):
        return lambda n, layers: self.circuit(n, self.layer(n, entangler) * layers)

    def program(self, steps_of):
        return lambda n, layers: self.circuit(n, steps_of(n, layers))


@pytest.fixture(scope="session")
def frontier():
    return Frontier()
