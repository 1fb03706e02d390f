"""Fits a circuit's free angles to a target state, and scores its fidelity and cost."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np

import qassay
from qassay import Call, Checklist, Descriptor, Estimate, Objective, Rubric, Score, Stage
from qassay_evaluator_state_synthesis._baseline import qiskit_synthesis
from qassay_evaluator_state_synthesis._config import Config
from qassay_evaluator_state_synthesis._guardrails import admit, guardrails
from qassay_kit_circuits import ROTATION_T_COST, Circuit, CircuitGoal, count, to_qasm
from qassay_kit_circuits.guardrails import check_coupling, check_work, gradient_map

if TYPE_CHECKING:
    from qassay_kit_circuits.fitting import Fit, Loss

SCREEN_STEPS = 60
SCREEN_MARGIN = 0.2
"""The least fidelity that a screen allows a full fit to add. The README has the measurement."""
FIT_GOAL = 1e-12
GRADIENT_SAMPLES = 8
VANISHING = 1e-9
"""Of the largest gradient variance, since all of them shrink with the number of qubits."""

_COSTS = {
    "two_qubit_gates": "two-qubit gates (CX, CY, CZ 1; iSWAP, RXX, RZZ and controlled rotations 2; "
    "SWAP 3; CCX 6; CSWAP 8; one-qubit gates are free)",
    "depth": "depth (one-qubit gates count too)",
    "t_count": f"T count (a rotation that is free or off the π/4 grid costs {ROTATION_T_COST})",
}


class StateSynthesis(qassay.ProgramEvaluator):
    """Scores circuits that prepare a target state."""

    version: ClassVar[int] = 1
    config_type: ClassVar[type] = Config

    def __init__(self, config: Config) -> None:
        self._config = config
        self._target = config.target.amplitudes()
        # A local minimum often misses one basis state outright: half of a GHZ state.
        self._screen_margin = max(SCREEN_MARGIN, float(np.max(np.abs(self._target) ** 2)))

    @functools.cached_property
    def rubric(self) -> Rubric:
        config = self._config
        return Rubric(
            goal=(
                "build(n_qubits) returns a Qiskit circuit, a Cirq circuit on LineQubits, or "
                f"OpenQASM 2 text, that prepares {config.target.title} from |0…0⟩. Qubit 0 is the "
                "least significant bit. Angles may be left as free parameters, which the evaluator "
                f"fits. Fitness is 10·min(F/{config.fidelity_threshold:.12g}, 1) − "
                f"{config.cost_weight:g}·cost, where F is the fidelity and the cost, after "
                f"decomposition, is the circuit's {_COSTS[config.cost]}. Only a circuit with "
                f"1 − F ≤ {config.max_infidelity:.6g} is feasible, and can win."
            ),
            guardrails=guardrails(config),
            objectives={
                "infidelity": Objective("Infidelity, 1 − F"),
                "cost": Objective(f"Cost ({config.cost})"),
            },
            descriptors={"two_qubit_gates": Descriptor(0, 64), "depth": Descriptor(0, 64)},
            exporter="qassay_kit_circuits.export:export",
        )

    @functools.cached_property
    def circuit_goal(self) -> CircuitGoal | None:
        """None where CX gates and free rotations are not the way to a good score."""
        config = self._config
        if config.cost == "t_count" or not {"CX", "RX", "RY", "RZ"} <= set(config.allowed_gates):
            return None
        return CircuitGoal(
            n_qubits=config.target.width,
            state=self._target.copy(),
            tolerance=config.max_infidelity,
            cost=config.cost,
            max_parameters=config.max_parameters,
            coupling=config.coupling,
        )

    def calls(self, stage: Stage) -> Sequence[Call]:
        return [(self._config.target.width,)]

    def score(self, artifacts: Sequence[Any], stage: Stage, rng: np.random.Generator) -> Score:
        config = self._config
        checklist = Checklist(self.rubric.guardrails)
        [artifact] = artifacts
        circuit = admit(artifact, config, checklist)
        loss = self._affordable_loss(circuit, checklist)
        check_coupling(circuit, config.coupling, checklist)

        fit = self._fit(loss, stage, rng)
        infidelity = min(max(fit.value, 0.0), 1.0)
        counts = count(circuit)
        cost = getattr(counts, config.cost)
        margin = self._screen_margin if circuit.n_parameters else 0.0
        return Score(
            fitness=self._fitness(infidelity, cost),
            feasible=infidelity <= config.max_infidelity,
            objectives={"infidelity": Estimate.exact(infidelity), "cost": Estimate.exact(cost)},
            descriptors={"two_qubit_gates": counts.two_qubit_gates, "depth": counts.depth},
            checks=checklist.checks,
            cost=cost,
            optimistic_fitness=(
                self._fitness(infidelity - margin, cost) if stage == "screen" else None
            ),
            details={
                "fidelity": 1 - infidelity,
                "parameters": circuit.n_parameters,
                "angles": list(fit.parameters),
                "parameter_names": list(circuit.names),
                "counts": attrs.asdict(counts),
                "gradient_map": [] if stage == "screen" else _flat_lines(circuit, loss, rng),
            },
            exports={"qasm": to_qasm(circuit.bind(fit.parameters))},
        )

    def baselines(self) -> Mapping[str, Mapping[str, float]]:
        if (counts := qiskit_synthesis(self._config)) is None:
            return {}
        values = {"two_qubit_gates": counts.two_qubit_gates, "depth": counts.depth}
        return {"Qiskit's synthesis": values}

    def warm_up(self) -> None:
        from qassay_kit_circuits.fitting import load_kernels

        load_kernels()

    def auditor(self) -> qassay.Auditor:
        from qassay_evaluator_state_synthesis._auditor import Auditor

        return Auditor(self._config)

    def attacks(self) -> Sequence[qassay.Attack]:
        from qassay_evaluator_state_synthesis._attacks import attacks

        return attacks(self._config.target.width)

    def _affordable_loss(self, circuit: Circuit, checklist: Checklist) -> "Loss":
        from qassay_kit_circuits.fitting import Loss

        loss = Loss.infidelity(circuit, self._target)
        optimizer = self._config.optimize_parameters
        if circuit.n_parameters:
            work = loss.work * optimizer.restarts * optimizer.steps
            check_work(work, "optimize_parameters", checklist)
        return loss

    def _fit(self, loss: "Loss", stage: Stage, rng: np.random.Generator) -> "Fit":
        optimizer = self._config.optimize_parameters
        restarts, steps = optimizer.restarts, optimizer.steps
        if stage == "screen":
            restarts, steps = 1, min(steps, SCREEN_STEPS)
        starts = loss.starts(restarts, rng)
        rate = optimizer.learning_rate
        return loss.minimize(starts, steps=steps, learning_rate=rate, goal=FIT_GOAL)

    def _fitness(self, infidelity: float, cost: float) -> float:
        config = self._config
        reached = min((1 - infidelity) / (1 - config.max_infidelity), 1.0)
        return 10 * reached - config.cost_weight * cost


def _flat_lines(circuit: Circuit, loss: "Loss", rng: np.random.Generator) -> list[dict[str, Any]]:
    """The lines that have a parameter on which the fidelity does not depend."""
    points = loss.starts(GRADIENT_SAMPLES + 1, rng)[1:]  # the first may be the program's own hint
    # Over a full turn the mean gradient is zero.
    variances = np.mean([loss.value_and_gradient(point)[1] ** 2 for point in points], axis=0)
    least = max(VANISHING * variances.max(initial=0), 1e-28)
    return [row for row in gradient_map(circuit, variances.tolist(), least) if row["vanishing"]]


@qassay.hookimpl
def qassay_evaluator() -> type[StateSynthesis]:
    return StateSynthesis
