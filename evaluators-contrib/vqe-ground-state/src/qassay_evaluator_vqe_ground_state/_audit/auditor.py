"""The checks, and the fitness that the delivered circuit earns."""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from qassay import Check, Findings, FurtherCall, FurtherResult, Score
from qassay_evaluator_vqe_ground_state._audit.numbers import parameters_of
from qassay_evaluator_vqe_ground_state._audit.spectrum import Spectrum, spectrum_of
from qassay_evaluator_vqe_ground_state._config import Config
from qassay_kit_circuits.oracle import RULES, WITNESS, Delivered, Landscape, compare, examine

_EXACT = 1e-10
_RETRAINED_FACTOR = 2
"""A second training that comes within this factor of the error has done as well."""


@attrs.frozen
class Auditor:
    _config: Config

    @property
    def checks(self) -> dict[str, str]:
        return RULES | {
            "parameters": "Counted again, the parameters are no more than were charged, and within "
            "the budget, and one is free.",
            "ground_energy": "Dense diagonalization finds no lower ground energy.",
            "energy": "Qiskit finds the claimed error at the reported angles. With `particles`, "
            "the state's part inside the sector does as well.",
            "feasible": "A circuit that is called feasible meets the target error.",
            "fitness": "The fitness is no more than that error and the recounted cost earn.",
            "trainability": "Some parameter affects the energy. Gradients that are below the "
            "prefilter's bar at other angles make the audit inconclusive.",
            "another_seed": "Another optimiser does as well from other starts. If not, the audit "
            "is inconclusive.",
        }

    def further_calls(self) -> Sequence[FurtherCall]:
        return [FurtherCall((self._config.hamiltonian.width,), WITNESS)]

    def audit(
        self,
        artifacts: Sequence[Any],
        further: Sequence[FurtherResult],
        claimed: Score,
        rng: np.random.Generator,
    ) -> Findings:
        config = self._config
        delivered = examine(
            artifacts[0],
            further[0],
            claimed,
            n_qubits=config.hamiltonian.width,
            coupling=config.coupling,
            flipped=config.initial_ones,
        )
        spectrum = spectrum_of(config.hamiltonian, config.particles)
        penalty = claimed.details.get("penalty_weight", 0.0)
        size = spectrum.size + penalty * config.hamiltonian.width**2
        slack = delivered.rounding * size + 2 * spectrum.mixing
        error = spectrum.error(delivered.state, penalty)
        parameters = parameters_of(delivered.reading, config.training.init == "small")
        fitness = self._fitness(error, parameters, delivered, spectrum)
        # The logarithm magnifies rounding in a small error, so the claim gets the benefit of it.
        most = self._fitness(max(error - slack, 0), parameters, delivered, spectrum) + 1e-6
        ground, said = spectrum.ground_energy, claimed.details["ground_energy"]
        loss = Landscape(delivered.reading, lambda state: spectrum.penalised(state, penalty) / size)
        checks = (
            *delivered.checks,
            self._parameters(claimed, parameters, delivered),
            _check(
                "ground_energy",
                said <= ground + slack + 1e-14 * abs(ground),
                f"claimed {said:.12g}, recomputed {ground:.12g}",
            ),
            compare("energy", "E − E₀", claimed.details["energy_error"], error, slack),
            self._feasible(claimed, error, slack),
            _check(
                "fitness",
                claimed.fitness <= most,
                f"claimed {claimed.fitness:.10g}, earned {fitness:.10g}",
            ),
            self._trainability(loss, size, rng),
            self._another_seed(loss, size, spectrum, error, rng)
            if delivered.reading.n_parameters
            else Check("another_seed", "skipped", "there is no free angle"),
        )
        return Findings(checks, fitness)

    @property
    def _spread_rad(self) -> float:
        return 0.1 if self._config.training.init == "small" else math.pi

    def _fitness(
        self, error: float, parameters: int, delivered: Delivered, spectrum: Spectrum
    ) -> float:
        config = self._config
        if config.target_error is None:
            digits = -math.log10(max(error / _scale(spectrum), _EXACT))
            return digits - config.cost_weight * parameters
        if error > config.target_error:
            return -math.log10(error / config.target_error)
        costs = {
            "parameters": parameters,
            "two_qubit_gates": delivered.two_qubit_gates,
            "depth": int(delivered.export.depth()),
        }
        return 100 / (1 + costs[config.cost])

    def _parameters(self, claimed: Score, counted: int, delivered: Delivered) -> Check:
        charged, most = claimed.objectives["parameters"].value, self._config.max_parameters
        free = delivered.reading.n_parameters
        detail = f"charged for {charged:g}, recounted {counted} with {free} free; allowed: {most}"
        return _check("parameters", free > 0 and counted <= min(charged, most), detail)

    def _feasible(self, claimed: Score, error: float, slack: float) -> Check:
        if (target := self._config.target_error) is None or not claimed.feasible:
            return Check("feasible", "skipped", "no target error is said to be met")
        detail = f"E − E₀ = {error:.3g}; allowed: {target:.3g}"
        return _check("feasible", error <= target + slack, detail)

    def _trainability(self, loss: Landscape, size: float, rng: np.random.Generator) -> Check:
        name, prefilter = "trainability", self._config.trainability_prefilter
        if not prefilter.enabled:
            return Check(name, "skipped", "the prefilter is turned off")
        samples = max(min(prefilter.samples, loss.evaluations_left // 4), 2)
        points = (loss.draw(rng, self._spread_rad) for _ in range(samples))
        squares = np.mean([loss.value_and_gradient(point)[1] ** 2 for point in points], axis=0)
        live = squares[squares > 1e-29]
        if not len(live):
            return Check(name, "failed", "no parameter affects the energy")
        variance = float(live.mean()) * size**2
        detail = f"mean gradient variance {variance:.3g}; needed: {prefilter.min_variance:g}"
        return Check(name, "passed" if variance >= prefilter.min_variance else "warning", detail)

    def _another_seed(
        self,
        loss: Landscape,
        size: float,
        spectrum: Spectrum,
        error: float,
        rng: np.random.Generator,
    ) -> Check:
        target = self._config.target_error
        enough = _RETRAINED_FACTOR * max(error, _EXACT * _scale(spectrum))
        if target is not None and error <= target:
            enough = target
        goal, restarts = (spectrum.lowest + enough) / size, self._config.training.restarts
        hinted = target is not None
        found = loss.lowest(goal, restarts, rng, hinted=hinted, spread_rad=self._spread_rad)
        if found <= goal:
            return Check(
                "another_seed", "passed", f"a second training reaches E − E₀ ≤ {enough:.3g}"
            )
        detail = (
            f"a second training gets only to E − E₀ = {found * size - spectrum.lowest:.3g}, "
            "so the score may rest on its seed"
        )
        return Check("another_seed", "warning", detail)


def _scale(spectrum: Spectrum) -> float:
    """What an error is relative to."""
    size = abs(spectrum.ground_energy)
    return size if size > 1e-12 * spectrum.size else spectrum.largest


def _check(name: str, holds: bool, detail: str) -> Check:
    return Check(name, "passed" if holds else "failed", detail)
