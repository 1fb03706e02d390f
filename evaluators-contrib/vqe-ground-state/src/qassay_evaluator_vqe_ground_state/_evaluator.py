"""Trains an ansatz on a Hamiltonian, and scores its energy against the exact ground state."""

import functools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import attrs
import numpy as np

import qassay
from qassay import Call, Checklist, Estimate, Rubric, Score, Stage
from qassay_evaluator_vqe_ground_state._config import Config
from qassay_evaluator_vqe_ground_state._guardrails import (
    admit,
    check_bound,
    check_trainability,
    live_mean,
)
from qassay_evaluator_vqe_ground_state._operator import Operator, operator_for
from qassay_evaluator_vqe_ground_state._rubric import (
    EXACT_RELATIVE_ERROR,
    open_fitness,
    rubric_for,
    target_fitness,
)
from qassay_kit_circuits import Circuit, CircuitGoal, count, to_qasm
from qassay_kit_circuits.guardrails import check_coupling, check_work, gradient_map

if TYPE_CHECKING:
    from qassay_evaluator_vqe_ground_state._training import Trainer
    from qassay_kit_circuits.fitting import Fit

SCREEN_STEPS = 60
SCREEN_POWER = 10
"""A screen allows full training this many times its own digits. The README has the measurement."""
_NOTABLE_LEAKAGE = 1e-6


class VqeGroundState(qassay.ProgramEvaluator):
    """Scores ansatzes by how near they come to a ground state."""

    version: ClassVar[int] = 2
    config_type: ClassVar[type] = Config

    def __init__(self, config: Config) -> None:
        self._config = config

    @functools.cached_property
    def rubric(self) -> Rubric:
        return rubric_for(self._config)

    @functools.cached_property
    def circuit_goal(self) -> CircuitGoal:
        """Reading this diagonalises the Hamiltonian, and so imports SciPy."""
        config, operator = self._config, self._operator
        terms = [(operator.unit * weight, dict(letters)) for weight, letters in operator.terms]
        if operator.constant:
            terms.append((operator.constant, {}))
        return CircuitGoal(
            n_qubits=config.hamiltonian.width,
            terms=tuple(terms),
            floor=operator.ground_energy,
            tolerance=config.target_error or self._exact_error,
            cost=config.cost if config.target_error else "parameters",
            max_parameters=config.max_parameters,
            coupling=config.coupling,
            initial_ones=config.initial_ones,
        )

    def calls(self, stage: Stage) -> Sequence[Call]:
        return [(self._config.hamiltonian.width,)]

    def score(self, artifacts: Sequence[Any], stage: Stage, rng: np.random.Generator) -> Score:
        config, prefilter = self._config, self._config.trainability_prefilter
        checklist = Checklist(self.rubric.guardrails)
        [artifact] = artifacts
        circuit, parameters = admit(artifact, config, checklist)
        trainer = self._affordable_trainer(circuit, checklist)
        free = circuit.n_parameters
        checklist.require("has_parameters", free > 0, f"{free} free parameters")
        check_coupling(circuit, config.coupling, checklist)
        variances = trainer.gradient_variances(prefilter.samples, config.training, rng)
        check_trainability(variances, prefilter, checklist)
        fit = self._train(trainer, stage, rng)
        check_bound(fit.value, self._operator, checklist)

        error = max(self._operator.error(fit.value), 0.0)
        figures = self._figures(circuit, parameters, error)
        energies = self._energies(trainer, fit, error)
        hope = self._fitness(self._optimistic_error(error), figures)
        return Score(
            fitness=self._fitness(error, figures),
            feasible=config.target_error is None or error <= config.target_error,
            objectives={name: Estimate.exact(figures[name]) for name in self.rubric.objectives},
            descriptors={name: figures[name] for name in self.rubric.descriptors},
            checks=checklist.checks,
            cost=figures[config.cost] if config.target_error else parameters,
            optimistic_fitness=hope if stage == "screen" else None,
            notes=self._notes(energies),
            details={
                **energies,
                "angles": list(fit.parameters),
                "parameter_names": list(circuit.names),
                "counts": attrs.asdict(count(circuit)),
                "gradient_variance": live_mean(variances),
                "gradient_map": gradient_map(circuit, variances.tolist(), prefilter.min_variance),
            },
            exports={"qasm": to_qasm(circuit.bind(fit.parameters))},
        )

    def baselines(self) -> Mapping[str, Mapping[str, float]]:
        if (target_error := self._config.target_error) is None:
            return {}
        from qassay_evaluator_vqe_ground_state._baseline import shallowest_real_amplitudes

        found = shallowest_real_amplitudes(self._config, self._operator, target_error)
        if found is None:
            return {}
        circuit, error = found
        return {"Qiskit's real_amplitudes": self._figures(circuit, circuit.n_parameters, error)}

    def warm_up(self) -> None:
        from qassay_kit_circuits.fitting import load_kernels

        load_kernels()

    def auditor(self) -> qassay.Auditor:
        from qassay_evaluator_vqe_ground_state._audit.auditor import Auditor

        return Auditor(self._config)

    def attacks(self) -> Sequence[qassay.Attack]:
        from qassay_evaluator_vqe_ground_state._attacks import attacks

        return attacks(self._config.hamiltonian.width, self._config.initial_ones)

    @functools.cached_property
    def _operator(self) -> Operator:
        hamiltonian = self._config.hamiltonian
        return operator_for(hamiltonian.terms(), hamiltonian.width, self._config.particles)

    @property
    def _exact_error(self) -> float:
        return EXACT_RELATIVE_ERROR * self._operator.error_scale

    def _affordable_trainer(self, circuit: Circuit, checklist: Checklist) -> "Trainer":
        from qassay_evaluator_vqe_ground_state._training import Trainer

        config, trainer = self._config, Trainer(circuit, self._operator)
        steps = config.training.restarts * config.training.steps
        evaluations = steps + config.trainability_prefilter.samples
        check_work(trainer.work * evaluations, "training", checklist)
        return trainer

    def _train(self, trainer: "Trainer", stage: Stage, rng: np.random.Generator) -> "Fit":
        training, target_error = self._config.training, self._config.target_error
        if stage == "screen":
            training = attrs.evolve(training, restarts=1, steps=min(training.steps, SCREEN_STEPS))
        # Stopping a little inside the mark keeps rounding from deciding whether it was met.
        fit = trainer.train(training, 0.99 * (target_error or self._exact_error), rng)
        if stage != "screen" and target_error and self._operator.error(fit.value) <= target_error:
            return trainer.refine(fit, training, self._exact_error)
        return fit

    def _optimistic_error(self, error: float) -> float:
        """Digits are counted from a random state's error, which no constant in H can change."""
        random_error = self._operator.error(0.0)
        return random_error * min(error / random_error, 0.5) ** SCREEN_POWER

    def _figures(self, circuit: Circuit, parameters: int, error: float) -> dict[str, float]:
        counts = count(circuit)
        return {
            "relative_energy_error": error / self._operator.error_scale,
            "energy_error": error,
            "parameters": parameters,
            "two_qubit_gates": counts.two_qubit_gates,
            "depth": counts.depth,
        }

    def _fitness(self, error: float, figures: Mapping[str, float]) -> float:
        config = self._config
        if config.target_error is not None:
            return target_fitness(error, config.target_error, figures[config.cost])
        relative_error = error / self._operator.error_scale
        return open_fitness(relative_error, figures["parameters"], config.cost_weight)

    def _energies(self, trainer: "Trainer", fit: "Fit", error: float) -> dict[str, float]:
        """`energy` is the Hamiltonian's own. `energy_error` includes any charge for leakage."""
        ground = self._operator.ground_energy
        energies = {"ground_energy": ground, "energy": ground + error, "energy_error": error}
        if (particles := self._config.particles) is not None:
            leakage, charge = trainer.leakage(fit, particles)
            energies |= {
                "energy": ground + error - charge,
                "leakage": leakage,
                "penalty_weight": self._operator.penalty,
            }
        return energies

    def _notes(self, energies: Mapping[str, float]) -> tuple[str, ...]:
        notes = []
        if not energies["ground_energy"]:
            notes.append(
                "The ground energy is 0, so the error is relative to the Hamiltonian's largest "
                f"Pauli coefficient, {self._operator.unit:g}."
            )
        if (leakage := energies.get("leakage", 0.0)) > _NOTABLE_LEAKAGE:
            notes.append(
                f"With probability {leakage:.3g} the state does not have {self._config.particles} "
                "particles. The energy error includes the penalty for that."
            )
        return tuple(notes)


@qassay.hookimpl
def qassay_evaluator() -> type[VqeGroundState]:
    return VqeGroundState
