"""The audit. It reads the config's fields, and takes nothing else from the evaluator."""

import io
import itertools
import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Check, Findings, FurtherCall, FurtherResult, Score
from qassay_evaluator_state_synthesis._config import Config
from qassay_kit_circuits.oracle import RULES, WITNESS, Delivered, Landscape, compare, examine

_SYNTHESISED_ROTATION_T = 45
_REFIT_MARGIN = 1e-3
"""Of the fidelity. A second fit that comes this near has found an optimum as good."""


@attrs.frozen
class Auditor:
    _config: Config

    @property
    def checks(self) -> dict[str, str]:
        return RULES | {
            "gate_set": "The export has only allowed gates.",
            "parameters": "The artifact has no more free parameters than the budget.",
            "fidelity": "Qiskit finds the claimed fidelity at the reported angles, with a target "
            "that is built afresh.",
            "feasible": "A circuit that is called feasible meets the threshold.",
            "cost": "Counted on the export, the cost is no more than was charged.",
            "fitness": "The fitness is no more than that fidelity and cost earn.",
            "another_seed": "Another optimiser does as well from other starts. If not, the audit "
            "is inconclusive.",
        }

    def further_calls(self) -> Sequence[FurtherCall]:
        return [FurtherCall((self._config.target.width,), WITNESS)]

    def audit(
        self,
        artifacts: Sequence[Any],
        further: Sequence[FurtherResult],
        claimed: Score,
        rng: np.random.Generator,
    ) -> Findings:
        config, target = self._config, self._target()
        delivered = examine(
            artifacts[0],
            further[0],
            claimed,
            n_qubits=config.target.width,
            coupling=config.coupling,
        )
        infidelity = max(1 - float(abs(np.vdot(target, delivered.state))) ** 2, 0.0)
        cost, slack = self._cost(delivered), delivered.rounding
        fitness = 10 * min((1 - infidelity) / (1 - self._limit), 1) - config.cost_weight * cost
        said = {name: estimate.value for name, estimate in claimed.objectives.items()}
        earned = claimed.fitness <= fitness + 20 * slack + 1e-12 * abs(fitness)
        checks = (
            *delivered.checks,
            self._gate_set(delivered),
            self._parameters(delivered),
            compare("fidelity", "1 − F", said["infidelity"], infidelity, slack),
            self._feasible(claimed, infidelity, slack),
            compare("cost", config.cost, said["cost"], cost),
            _check("fitness", earned, f"claimed {claimed.fitness:.10g}, earned {fitness:.10g}"),
            self._another_seed(delivered, target, infidelity, rng),
        )
        return Findings(checks, fitness)

    @property
    def _limit(self) -> float:
        return max(1 - self._config.fidelity_threshold, 1e-9)

    def _target(self) -> NDArray[np.complex128]:
        target, width = self._config.target, self._config.target.width
        state = np.zeros(2**width, complex)
        if target.file is not None:
            state += np.load(io.BytesIO(target.file.content), allow_pickle=False).ravel()
        elif target.kind == "haar":
            normal = np.random.default_rng(target.seed).standard_normal
            state += normal(len(state)) + 1j * normal(len(state))
        elif target.kind == "ghz":
            state[[0, -1]] = 1
        else:
            ones = 1 if target.kind == "w" else width // 2 if target.k is None else target.k
            for qubits in itertools.combinations(range(width), ones):
                state[sum(2**qubit for qubit in qubits)] = 1
        return np.asarray(state / math.sqrt(np.vdot(state, state).real), np.complex128)

    def _cost(self, delivered: Delivered) -> int:
        if self._config.cost == "two_qubit_gates":
            return delivered.two_qubit_gates
        if self._config.cost == "depth":
            return int(delivered.export.depth())
        return sum(_t_gates(step.name, step.params) for step in delivered.export.data)

    def _gate_set(self, delivered: Delivered) -> Check:
        allowed = set(self._config.allowed_gates)
        # OpenQASM 2's first library has no SX, so the export spells it rx(pi/2).
        used = {
            step.name.upper()
            for step in delivered.export.data
            if not ("SX" in allowed and step.name == "rx" and step.params == [math.pi / 2])
        }
        others = " ".join(sorted(used - allowed))
        return _check("gate_set", not others, f"it uses {others}" if others else "")

    def _parameters(self, delivered: Delivered) -> Check:
        free, most = delivered.reading.n_parameters, self._config.max_parameters
        return _check("parameters", free <= most, f"{free}; allowed: {most}")

    def _feasible(self, claimed: Score, infidelity: float, slack: float) -> Check:
        if not claimed.feasible:
            return Check("feasible", "skipped", "it is not said to be")
        detail = f"1 − F = {infidelity:.3g}; allowed: {self._limit:.3g}"
        return _check("feasible", infidelity <= self._limit + slack, detail)

    def _another_seed(
        self,
        delivered: Delivered,
        target: NDArray[np.complex128],
        infidelity: float,
        rng: np.random.Generator,
    ) -> Check:
        if not delivered.reading.n_parameters:
            return Check("another_seed", "skipped", "there is no free angle")
        goal = self._limit if infidelity <= self._limit else infidelity + _REFIT_MARGIN
        loss = Landscape(delivered.reading, lambda state: state - target * np.vdot(target, state))
        found = loss.lowest(goal, self._config.optimize_parameters.restarts, rng, hinted=True)
        if found <= goal:
            return Check("another_seed", "passed", f"a second fit reaches 1 − F ≤ {goal:.3g}")
        detail = f"a second fit gets only to 1 − F = {found:.3g}, so the score may rest on its seed"
        return Check("another_seed", "warning", detail)


def _t_gates(name: str, angles: Sequence[float]) -> int:
    if not angles:
        return int(name in ("t", "tdg"))
    # sin 4θ is zero on the π/4 grid, where sin 2θ is ±1 at the odd steps.
    if abs(math.sin(4 * angles[0])) > 5e-10 + 1e-15 * abs(angles[0]):
        return _SYNTHESISED_ROTATION_T
    return round(abs(math.sin(2 * angles[0])))


def _check(name: str, holds: bool, detail: str) -> Check:
    return Check(name, "passed" if holds else "failed", detail)
