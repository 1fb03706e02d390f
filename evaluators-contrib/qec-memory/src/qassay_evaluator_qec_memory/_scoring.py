"""From circuits that passed the guardrails to a score."""

import math
import statistics
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from qassay import Check, Estimate, Score, Stage, wilson
from qassay_evaluator_qec_memory._config import MAX_EXACT_DISTANCE, Config, Shots
from qassay_evaluator_qec_memory._guardrails import Memory
from qassay_kit_qec import Tally, sample_and_decode
from qassay_kit_qec.rates import per_round

BOUNDED_PENALTY = 1.0
SCREEN_Z = 3.0
"""Standard errors by which a screen is given the benefit of the doubt."""


@attrs.frozen
class _Point:
    memory: Memory
    tally: Tally

    @property
    def rate(self) -> Estimate:
        """Per round that was asked for, so that extra rounds cannot dilute it."""
        shot = wilson(self.tally.errors, self.tally.shots)
        values = (per_round(p, self.memory.rounds) for p in (shot.value, shot.low, shot.high))
        value, low, high = values
        return Estimate(value, low, high, f"{shot.method}, per round")

    @property
    def qubits(self) -> int:
        return len(self.memory.schedule.qubits)

    @property
    def two_qubit_gates_per_round(self) -> float:
        operations = (op for layer in self.memory.schedule.layers for op in layer.operations)
        gates = sum(len(op.qubits) // 2 for op in operations if op.is_two_qubit)
        return gates / self.memory.rounds


def score(
    memories: Sequence[Memory],
    config: Config,
    stage: Stage,
    checks: tuple[Check, ...],
    rng: np.random.Generator,
) -> Score:
    shots = config.shots.screen() if stage == "screen" else config.shots
    points = [_Point(memory, _sample(memory, shots, rng)) for memory in memories]
    largest = points[-1]
    verified = all(memory.is_verified for memory in memories)
    # A screen searches no distance, but knows which ones a full evaluation could never verify.
    bounded = largest.memory.distance > MAX_EXACT_DISTANCE if stage == "screen" else not verified
    penalty = BOUNDED_PENALTY if bounded else 0.0
    hope = _fitness([_lowest_bound(point, config.shots) for point in points]) - penalty
    qubits = max(point.qubits for point in points)
    heading = f"# distance {largest.memory.distance}, {largest.memory.rounds} rounds, without noise"
    return Score(
        fitness=_fitness([point.rate.high for point in points]) - penalty,
        feasible=verified,
        objectives={"logical_error_per_round": largest.rate, "qubits": Estimate.exact(qubits)},
        descriptors={
            "qubits": qubits,
            "two_qubit_gates_per_round": largest.two_qubit_gates_per_round,
        },
        checks=checks,
        cost=sum(point.qubits * len(point.memory.schedule.layers) for point in points),
        optimistic_fitness=hope if stage == "screen" else None,
        notes=() if stage == "screen" else _notes(points, bounded),
        details={"points": [_details(point) for point in points], "lambda": _lambda(points)},
        exports={"stim": f"{heading}\n{largest.memory.circuit}\n"},
    )


def _sample(memory: Memory, shots: Shots, rng: np.random.Generator) -> Tally:
    return sample_and_decode(
        memory.noisy,
        memory.decoder,
        rng,
        min_shots=shots.min or 0,
        max_shots=shots.max,
        max_errors=shots.max_errors,
    )


def _fitness(upper_bounds: Sequence[float]) -> float:
    return statistics.fmean(-math.log10(bound) for bound in upper_bounds)


def _lowest_bound(screened: _Point, full: Shots) -> float:
    """The lowest upper bound that a full evaluation might plausibly give.

    An upper bound is seldom below the true rate, and never below that of a run with no errors.
    """
    true_rate = wilson(screened.tally.errors, screened.tally.shots, z=SCREEN_Z).low
    return per_round(max(true_rate, wilson(0, full.max).high), screened.memory.rounds)


def _lambda(points: Sequence[_Point]) -> dict[str, float | None] | None:
    """Λ, the factor by which the error falls for every two steps in distance.

    It compares the smallest distance with the largest, and its interval takes the opposite ends
    of theirs. What would need a division by zero errors is None.
    """
    if len(points) < 2:
        return None
    small, large = points[0].rate, points[-1].rate
    power = 2 / (points[-1].memory.distance - points[0].memory.distance)

    def ratio(above: float, below: float) -> float | None:
        return math.pow(above / below, power) if below else None

    return {
        "value": ratio(small.value, large.value),
        "low": ratio(small.low, large.high),
        "high": ratio(small.high, large.low),
    }


def _details(point: _Point) -> dict[str, Any]:
    memory = point.memory
    return {
        "distance": memory.distance,
        "rounds": memory.rounds,
        "qubits": point.qubits,
        "layers": len(memory.schedule.layers),
        "two_qubit_gates_per_round": point.two_qubit_gates_per_round,
        "shots": point.tally.shots,
        "errors": point.tally.errors,
        "logical_error_per_round": attrs.asdict(point.rate),
        "distance_verified": memory.is_verified,
    }


def _notes(points: Sequence[_Point], bounded: bool) -> tuple[str, ...]:
    notes = []
    if (factor := _lambda(points)) and factor["value"]:
        first, last = points[0].memory.distance, points[-1].memory.distance
        notes.append(
            f"Λ = {factor['value']:.3g} [{factor['low']:.3g}, {factor['high']:.3g}], from "
            f"d = {first} to {last}."
        )
    if clean := [str(point.memory.distance) for point in points if not point.tally.errors]:
        notes.append(
            f"No logical error was seen at d = {', '.join(clean)}, so the shots set the bound "
            "there, and all codes this good tie. Raise noise.p or shots.max to tell them apart."
        )
    for memory in (point.memory for point in points):
        if memory.shelters:
            notes.append(
                f"At d = {memory.distance}, idle noise was added to {len(memory.shelters)} of the "
                "two-qubit gates: they pass on no error that matters, or repeat a pair at once."
            )
        lightest = memory.fault_bounds.at_most if memory.fault_bounds else None
        if lightest is not None and lightest > memory.distance:
            notes.append(
                f"The circuit for d = {memory.distance} looks like a larger code: the lightest "
                f"logical error found has {lightest} faults. Only max_qubits limits its size."
            )
    if bounded:
        notes.append(
            "The fault distance is only bounded, so fitness loses 1 and the circuit is not "
            f"feasible. Distances up to {MAX_EXACT_DISTANCE} can be verified."
        )
    return tuple(notes)
