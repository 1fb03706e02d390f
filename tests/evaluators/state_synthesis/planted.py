"""The evaluator with a planted bug: it compares probabilities, and so is blind to phases."""

import attrs
import numpy as np
from qiskit import qasm2
from qiskit.quantum_info import Statevector

from qassay import Estimate
from qassay_evaluator_state_synthesis._evaluator import StateSynthesis


class BlindToPhases(StateSynthesis):
    def score(self, artifacts, stage, rng):
        score = super().score(artifacts, stage, rng)
        state = Statevector(qasm2.loads(score.exports["qasm"])).data
        infidelity = max(1 - float(np.abs(state) @ np.abs(self._target)) ** 2, 0.0)
        return attrs.evolve(
            score,
            fitness=self._fitness(infidelity, score.cost),
            feasible=infidelity <= self._config.max_infidelity,
            objectives={**score.objectives, "infidelity": Estimate.exact(infidelity)},
        )


def qassay_evaluator():
    return BlindToPhases
