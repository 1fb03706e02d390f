"""The audit's checks, and how each is decided."""

import functools
import math
import statistics
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import stim
from scipy import stats

from qassay import Check, Checklist, Findings, FurtherCall, FurtherResult, Score
from qassay_evaluator_qec_memory._audit import errors, rounds
from qassay_evaluator_qec_memory._audit.noise import noisy
from qassay_evaluator_qec_memory._audit.slices import (
    OBSERVABLE,
    Slice,
    faults_in,
    reduced,
    slices_of,
    workless_qubits,
)
from qassay_evaluator_qec_memory._audit.timeline import Flaw, Timeline, TooLarge, read
from qassay_evaluator_qec_memory._config import Config

DOUBTFUL_CHANCE = 1e-3
DECISIVE_CHANCE = 1e-9
"""Of counts so far apart from one rate. The best of a million candidates is not so lucky."""
SEARCH_WORK = 50_000_000
FURTHER_SEARCH_WORK = 2_000_000
SAMPLING_WORK = 100_000_000
"""Shots × detectors."""
_SHOTS_RATIO = 4

CHECKS = {
    "circuit": (
        "Read afresh, it is noiseless, deterministic, of allowed gates, and within the qubit "
        "budget. Its observable is measured, can be flipped, and is no product of detectors."
    ),
    "rounds": (
        "In Stim's detecting regions, all the checks on the data are renewed `rounds` times, and "
        "no result on the way reveals the logical value."
    ),
    "distance": "An exact search, with hyperedges whole, finds no lighter logical error.",
    "error_rate": "Under the audit's own noise and decoding graph, fresh shots fail no more often.",
    "fitness": "The fitness is no more than the score's own counts give.",
    "other_sizes": "The same holds of the circuits for more rounds, and for another distance.",
}


class _Subject:
    """One call's circuit. Each method says what it found, or raises `Flaw` or `TooLarge`."""

    def __init__(self, artifact: Any, call: Sequence[int], config: Config) -> None:
        self.distance, self.n_rounds = call
        self._artifact = artifact
        self._config = config

    @functools.cached_property
    def timeline(self) -> Timeline:
        return read(self._artifact, self._config.allowed_gates)

    @functools.cached_property
    def slices(self) -> list[Slice]:
        return slices_of(self.timeline)

    @functools.cached_property
    def noisy(self) -> stim.Circuit:
        workless = workless_qubits(self.timeline, self.slices)
        return noisy(self.timeline, self._config.noise, workless)

    def check_circuit(self, max_qubits: float) -> str:
        if (used := len(self.timeline.qubits)) > max_qubits:
            raise Flaw(f"it uses {used} qubits")
        basis: dict[int, int] = {}
        for fault in set(faults_in(self.slices)):
            if rest := reduced(fault, basis):
                basis[rest.bit_length()] = rest
        if reduced(OBSERVABLE, basis):
            raise Flaw("no set of faults flips the observable unseen, so it stores nothing")
        return f"{used} qubits"

    def check_rounds(self, rng: np.random.Generator) -> str:
        return f"{rounds.count(self.timeline, self.slices, self.n_rounds, rng)} renewals"

    def check_distance(self, max_work: int) -> str:
        if (size := errors.lightest(self.noisy, self.distance - 1, max_work)) is not None:
            raise Flaw(f"a logical error of weight {size} fires no detector")
        return f"at least {self.distance}"


class MemoryAuditor:
    checks = CHECKS

    def __init__(self, config: Config) -> None:
        self._config = config
        distances = sorted(config.distances)
        self._calls = [(d, d if config.rounds == "d" else config.rounds) for d in distances]

    def further_calls(self) -> Sequence[FurtherCall]:
        distance, n_rounds = self._calls[0]
        other = next(d for d in (3, 5, 7, 4, 2) if d not in self._config.distances)
        return [FurtherCall((distance, n_rounds + 2)), FurtherCall((other, n_rounds))]

    def audit(
        self,
        artifacts: Sequence[Any],
        further: Sequence[FurtherResult],
        claimed: Score,
        rng: np.random.Generator,
    ) -> Findings:
        config, checklist = self._config, Checklist(CHECKS)
        subjects = [_Subject(*each, config) for each in zip(artifacts, self._calls, strict=True)]
        structure: dict[str, Callable[[_Subject], str]] = {
            "circuit": lambda subject: subject.check_circuit(config.max_qubits),
            "rounds": lambda subject: subject.check_rounds(rng),
            "distance": lambda subject: subject.check_distance(SEARCH_WORK),
        }
        for name, check in structure.items():
            details, is_open = [], False
            for subject in subjects:
                try:
                    details.append(f"d = {subject.distance}: {check(subject)}")
                except Flaw as flaw:
                    checklist.reject(name, f"d = {subject.distance}: {flaw}")
                except TooLarge as limit:
                    details.append(f"d = {subject.distance}: {limit}")
                    is_open = True
            (checklist.warn if is_open else checklist.passed)(name, "; ".join(details))
            if name == "circuit" and is_open:
                return Findings(checklist.checks)

        points = claimed.details["points"]
        try:
            compared = [_compare(*each, rng) for each in zip(subjects, points, strict=True)]
        except Flaw as flaw:
            checklist.reject("error_rate", str(flaw))
        rates, chances, details = map(list, zip(*compared, strict=True))
        detail = "; ".join(details)
        fitness = self._fitness(rates, points)
        if min(chances) < DECISIVE_CHANCE:
            return Findings(_failing(checklist, "error_rate", detail), fitness)
        if min(chances) < DOUBTFUL_CHANCE:
            checklist.warn("error_rate", f"{detail}, which sampling noise could just explain")
        else:
            checklist.passed("error_rate", detail)
        due = self._fitness([point["errors"] / point["shots"] for point in points], points)
        if claimed.fitness > due + 1e-4:
            return Findings(_failing(checklist, "fitness", f"its counts give {due:.4f}"), fitness)
        checklist.passed("fitness", f"its counts give {due:.4f}")
        self._other_sizes(further, checklist, rng)
        return Findings(checklist.checks, fitness)

    def _fitness(self, rates: Sequence[float], points: Sequence[Mapping[str, Any]]) -> float:
        """For these rates of failure, had they been seen in the score's numbers of shots."""
        z2 = statistics.NormalDist().inv_cdf(0.975) ** 2
        digits = []
        for rate, point, (_, n_rounds) in zip(rates, points, self._calls, strict=True):
            n = point["shots"]
            half = math.sqrt(z2 * n * rate * (1 - rate) + z2**2 / 4)
            upper = (n * rate + z2 / 2 + half) / (n + z2)
            digits.append(-math.log10((1 - max(1 - 2 * upper, 0) ** (1 / n_rounds)) / 2))
        return statistics.fmean(digits) - (self._calls[-1][0] > 5)

    def _other_sizes(
        self, further: Sequence[FurtherResult], checklist: Checklist, rng: np.random.Generator
    ) -> None:
        """Nothing was claimed of these, so a flaw is only a warning."""
        sound, flawed = [], []
        for result in (result for result in further if not result.failure):
            subject = _Subject(result.artifact, result.call, self._config)
            call = f"build({subject.distance}, {subject.n_rounds})"
            try:
                subject.check_circuit(math.inf)
                subject.check_rounds(rng)
                subject.check_distance(FURTHER_SEARCH_WORK)
                sound.append(f"{call} is sound")
            except Flaw as flaw:
                flawed.append(f"{call}: {flaw}")
            except TooLarge as limit:
                sound.append(f"{call}: no flaw before {limit}")
        if flawed:
            checklist.warn("other_sizes", "; ".join(flawed))
        elif sound:
            checklist.passed("other_sizes", "; ".join(sound))
        else:
            checklist.skip("other_sizes", "the program builds no other size")


def _compare(
    subject: _Subject, point: Mapping[str, Any], rng: np.random.Generator
) -> tuple[float, float, str]:
    """The audit's rate, and Fisher's chance that the score saw so few errors at the same one."""
    affordable = SAMPLING_WORK // max(subject.noisy.num_detectors, 100)
    shots = min(max(_SHOTS_RATIO * point["shots"], 10_000), affordable)
    failed = errors.failures(subject.noisy, shots, rng)
    all_shots, all_errors = shots + point["shots"], failed + point["errors"]
    chance = stats.hypergeom.cdf(point["errors"], all_shots, all_errors, point["shots"])
    counts = f"{failed} errors in {shots} shots, against {point['errors']} in {point['shots']}"
    return failed / shots, float(chance), f"d = {subject.distance}: {counts}"


def _failing(checklist: Checklist, name: str, detail: str) -> tuple[Check, ...]:
    """A rejection would lose the audit's fitness, and with it the gap."""
    return tuple(Check(name, "failed", detail) if c.name == name else c for c in checklist.checks)
