"""The audit's checks, and how each is decided."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np

from qassay import Check, Checklist, Findings, FurtherCall, FurtherResult, Score
from qassay_evaluator_trainability_frontier._audit import closure, dense, slope
from qassay_evaluator_trainability_frontier._audit.observables import terms_of
from qassay_evaluator_trainability_frontier._audit.reading import (
    OutOfClass,
    Program,
    Unreadable,
    read,
)
from qassay_evaluator_trainability_frontier._audit.sampling import sample
from qassay_evaluator_trainability_frontier._config import Config

DOUBTFUL_Z = 3.5
DECISIVE_Z = 7.0
COLLAPSE_BITS = 2.0
"""How far below what the score implies the variance may lie, at a size that was not scored."""
_ROUNDING = 1e-6

Status = Literal["passed", "warning", "failed"]
Finding = tuple[Status, str]

CHECKS = {
    "circuits": "Read afresh, each is Clifford but for independent rotations, within the budget.",
    "algebra": (
        "Up to 32 qubits, a brute-force Lie closure exceeds 4n². Up to 12, a dense state is "
        "entangled across every cut of the chain."
    ),
    "variances": "Sampled afresh at every scored size, both variances agree with the score's.",
    "cost": (
        "The cost is within the widest geometric light cone's, and the probe's ⟨O⟩ is that of "
        "dense light cones, where they fit."
    ),
    "fitness": "The fitness is no more than the score's own points and cost give.",
    "other_sizes": "At sizes that are never scored, the algebra is as rich and gradients survive.",
}


class FrontierAuditor:
    checks = CHECKS

    def __init__(self, config: Config) -> None:
        self._config = config
        self._scored = sorted(config.qubits)
        self._built = list(dict.fromkeys([*self._scored, *config.dla_probe_qubits]))

    def further_calls(self) -> Sequence[FurtherCall]:
        """Even sizes halfway along the first and last gaps, and one beyond the largest."""
        sizes = self._scored
        gaps = list(itertools.pairwise(sizes))
        wanted = {sum(gap) // 4 * 2 for gap in gaps[:1] + gaps[-1:]} | {min(2 * sizes[-1], 128)}
        return [FurtherCall((n, self._config.n_layers)) for n in sorted(wanted - set(self._built))]

    def audit(
        self,
        artifacts: Sequence[Any],
        further: Sequence[FurtherResult],
        claimed: Score,
        rng: np.random.Generator,
    ) -> Findings:
        checklist = Checklist(CHECKS)
        programs = {}
        for n, artifact in zip(self._built, artifacts, strict=True):
            try:
                programs[n] = self._read(artifact, n)
            except OutOfClass as error:
                checklist.reject("circuits", f"at {n} qubits, {error}")
            except Unreadable as error:
                checklist.warn("circuits", f"at {n} qubits, {error}")
                return Findings(checklist.checks)
        points = claimed.details["points"]
        cost, about_cost = self._cost(programs[self._scored[-1]], claimed.details["cost_probe"])
        fitness = self._fitness(points, cost)
        is_inflated = claimed.fitness > fitness + _ROUNDING
        found: dict[str, list[Finding]] = {
            "algebra": [
                ("failed", problem) for p in programs.values() for problem in _poverty(p, rng)
            ],
            "variances": [
                doubt
                for point in points
                for doubt in self._variances(programs[point["n_qubits"]], point, rng)
            ],
            "cost": about_cost,
            "fitness": [("failed" if is_inflated else "passed", f"its terms give {fitness:.6g}")],
            "other_sizes": [
                doubt for result in further for doubt in self._other_size(result, points, rng)
            ],
        }
        checks = [Check("circuits", "passed", f"n = {sorted(programs)}")]
        checks += [_worst(name, doubts) for name, doubts in found.items()]
        if all(result.failure for result in further):
            checks[-1] = Check("other_sizes", "skipped", "the program builds no other size")
        is_void = any(check.status == "failed" for check in checks[:3])
        return Findings(tuple(checks), None if is_void else fitness)

    def _read(self, artifact: Any, n_qubits: int) -> Program:
        program = read(artifact, n_qubits)
        if program.n_parameters > self._config.max_parameters_per_qubit * n_qubits:
            raise OutOfClass(f"its {program.n_parameters} parameters are over the budget")
        if n_qubits in self._scored:
            terms_of(self._config.observable, n_qubits)
        return program

    def _variances(
        self, program: Program, point: Mapping[str, Any], rng: np.random.Generator
    ) -> Iterator[Finding]:
        n = program.n_qubits
        terms = terms_of(self._config.observable, n)
        sampled = sample(program, terms, rng)
        fewest, most = sampled.seen_live, program.n_parameters
        if n <= dense.MAX_QUBITS:
            fewest = most = max(dense.live_parameters(program, terms, rng), fewest)
        quantities = {
            "loss_variance": (sampled.loss, 1, 1),
            "gradient_variance": (sampled.gradient_sum, max(fewest, 1), max(most, 1)),
        }
        for name, (mean, fewest, most) in quantities.items():
            low, high = point[f"{name}_bounds"]
            for z in (DECISIVE_Z, DOUBTFUL_Z):
                least, greatest = mean.bounds(z)
                if high < least / most or low > greatest / fewest:
                    what = f"at {n} qubits, {name} is given as {point[name]:.3g}"
                    status: Status = "failed" if z == DECISIVE_Z else "warning"
                    yield status, f"{what}, and sampled as {mean.value / fewest:.3g}"
                    break

    def _cost(self, program: Program, probe: Mapping[str, Any]) -> tuple[float, list[Finding]]:
        terms = terms_of(self._config.observable, program.n_qubits)
        width = max(len(dense.light_cone(program, term, geometric=True)[0]) for _, term in terms)
        cost = min(math.log10(probe["strings"]), width * math.log10(2), probe["capped_cost"])
        found: list[Finding] = []
        if probe["capped_cost"] > cost + _ROUNDING:
            why = f"{probe['strings']} strings and a light cone of {width} qubits"
            found.append(("failed", f"{probe['capped_cost']:.3g} is more than {why} allow"))
        if probe["values"]:
            # The first of the probe's points.
            angles = np.random.default_rng(probe["seed"]).uniform(0, math.tau, program.n_parameters)
            value, given = dense.expectation(program, terms, angles), probe["values"][0]
            if value is None:
                found.append(("passed", "the light cones are too wide to check ⟨O⟩ densely"))
            elif abs(value - given) > _ROUNDING:
                found.append(("failed", f"⟨O⟩ is given as {given:.7g}, and is {value:.7g}"))
        return cost, found

    def _fitness(self, points: Sequence[Mapping[str, Any]], cost: float) -> float:
        weights = self._config.weights
        bounded = sum(not point["exact"] for point in points) / len(self._scored)
        penalty = weights.trainability * slope.penalty_bits(points)
        return weights.pp_cost * cost - penalty - 2 * bounded

    def _other_size(
        self, result: FurtherResult, points: Sequence[Mapping[str, Any]], rng: np.random.Generator
    ) -> Iterator[Finding]:
        """Beyond the largest size an honest trend may end, so only sizes between can fail."""
        n = result.call[0]
        if result.failure:
            return
        try:
            program = self._read(result.artifact, n)
            sampled = sample(program, terms_of(self._config.observable, n), rng)
        except (OutOfClass, Unreadable) as error:
            yield "warning", f"at {n} qubits, {error}"
            return
        is_between = self._scored[0] < n < self._scored[-1]
        for problem in _poverty(program, rng):
            yield "failed" if is_between else "warning", problem
        implied = min(point["gradient_variance"] for point in points)
        implied /= 2 ** (COLLAPSE_BITS + slope.penalty_bits(points) * (not is_between))
        most = sampled.gradient_sum.bounds(DECISIVE_Z)[1] / max(sampled.seen_live, 1)
        if most < implied:
            yield "warning", f"at {n} qubits, the gradient variance falls below {most:.3g}"


def _poverty(program: Program, rng: np.random.Generator) -> Iterator[str]:
    n = program.n_qubits
    if n <= closure.MAX_QUBITS and (size := closure.dimension(program, 4 * n**2)) <= 4 * n**2:
        yield f"at {n} qubits, the Lie algebra closes at {size}, not above 4n² = {4 * n**2}"
    elif n <= dense.MAX_QUBITS and (cut := dense.unentangled_cut(program, rng)):
        yield f"at {n} qubits, the first {cut} are never entangled with the rest"


def _worst(name: str, found: Sequence[Finding]) -> Check:
    for status in reversed(get_args(Status)):
        if details := [detail for kind, detail in found if kind == status]:
            return Check(name, status, "; ".join(details[:3]))
    return Check(name, "passed", "the audit agrees")
