"""What a fault on each qubit would flip after each moment, from Stim's detecting regions."""

from collections import defaultdict
from collections.abc import Iterable

from qassay_evaluator_qec_memory._audit.timeline import Flaw, Timeline, TooLarge

OBSERVABLE = 1
"""In a set of flips, bit 0 is the observable and bit k + 1 is detector k."""
MAX_DETECTORS = 6000

Slice = dict[int, list[int]]
"""For each qubit that is watched, the flips of an X and of a Z."""


def slices_of(timeline: Timeline) -> list[Slice]:
    circuit = timeline.circuit()
    if circuit.num_detectors > MAX_DETECTORS:
        raise TooLarge(f"it has over {MAX_DETECTORS} detectors")
    try:
        circuit.detector_error_model()
        regions = circuit.detecting_regions()
    except (ValueError, IndexError):
        raise Flaw("a detector or the observable is random, or reads no result") from None
    slices: list[Slice] = [{} for _ in timeline.moments]
    for target, region in regions.items():
        bit = OBSERVABLE if target.is_logical_observable_id() else 2 << target.val
        for tick, string in region.items():
            for place, seen_by in enumerate(("YZ", "XY")):
                for qubit in string.pauli_indices(seen_by):
                    slices[tick].setdefault(qubit, [0, 0])[place] |= bit
    return slices


def faults_in(slices: Iterable[Slice]) -> list[int]:
    return [flips for each in slices for pair in each.values() for flips in pair if flips]


def joined_to_observable(faults: Iterable[int]) -> int:
    """The observable, and every detector that these faults chain to it."""
    found, left = OBSERVABLE, set(faults)
    while touching := {flips for flips in left if flips & found}:
        left -= touching
        for flips in touching:
            found |= flips
    return found


def reduced(vector: int, basis: dict[int, int]) -> int:
    """Over GF(2), by a basis that is keyed on each vector's length in bits."""
    while vector.bit_length() in basis:
        vector ^= basis[vector.bit_length()]
    return vector


def workless_qubits(timeline: Timeline, slices: list[Slice]) -> dict[int, set[int]]:
    """By moment, those in two-qubit gates that pass on no error, or that repeat a pair at once."""
    relevant = joined_to_observable(faults_in(slices))

    def exposures(each: Slice, pair: frozenset[int]) -> list[list[int]]:
        both = (each.get(qubit, [0, 0]) for qubit in pair)
        return sorted(sorted(flips & relevant for flips in (x, z, x ^ z)) for x, z in both)

    pairs = [{frozenset(s.qubits) for s in m.steps if len(s.qubits) == 2} for m in timeline.moments]
    found: dict[int, set[int]] = defaultdict(set)
    for now in range(1, len(pairs)):
        for pair in pairs[now]:
            if pair in pairs[now - 1]:
                found[now - 1] |= pair
                found[now] |= pair
            elif exposures(slices[now - 1], pair) == exposures(slices[now], pair):
                found[now] |= pair
    return found
