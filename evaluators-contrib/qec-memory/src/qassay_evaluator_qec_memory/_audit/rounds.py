"""Whether the data are checked again and again, and never read, judged one slice at a time."""

import itertools
from collections.abc import Iterable

import numpy as np
import stim
from numpy.typing import NDArray

from qassay_evaluator_qec_memory._audit.slices import (
    OBSERVABLE,
    Slice,
    faults_in,
    joined_to_observable,
    reduced,
    slices_of,
)
from qassay_evaluator_qec_memory._audit.timeline import Flaw, Timeline, gate_data


def count(timeline: Timeline, slices: list[Slice], needed: int, rng: np.random.Generator) -> int:
    """Raises `Flaw` if there are too few rounds, or they store no logical qubit."""
    guards = [_guards(each) for each in slices]
    waits = sum(
        any(gate_data(step.name).produces_measurements for step in moment.steps)
        for moment, guarding in zip(timeline.moments[1:], guards, strict=False)
        if guarding
    )
    if len(ends := _round_ends(guards)) < needed:
        # One round may begin in the layer that ends the last.
        timeline = timeline.serial()
        ends = _round_ends(map(_guards, slices_of(timeline)))
    if len(ends) < needed:
        raise Flaw(f"renewals of the checks on the data: {len(ends)}; needed: {needed}")
    if waits < needed:
        raise Flaw(f"measurements that the data wait through: {waits}; needed: {needed}")
    if _is_read_between(timeline, ends[0], ends[needed - 1], rng):
        raise Flaw("the logical value is measured or reset on the way")
    return len(ends)


def _round_ends(guards: Iterable[int]) -> list[int]:
    """The moments by which all the checks that guarded the data have given way to others."""
    ends, current = [], 0
    for now, guarding in enumerate(guards):
        if guarding and not current & guarding:
            if current:
                ends.append(now)
            current = guarding
    return ends


def _guards(each: Slice) -> int:
    """The detectors fired by faults that are part of some set which, all told, fires none."""
    faults = faults_in([each])
    sector = joined_to_observable(faults)
    faults = [flips for flips in faults if flips & sector]
    basis: dict[int, int] = {}
    guards = 0
    for place, flips in enumerate(faults):
        # The low bits record which faults were added up.
        rest = reduced(flips >> 1 << len(faults) | 1 << place, basis)
        if rest >> len(faults):
            basis[rest.bit_length()] = rest
            continue
        for member, fired in enumerate(faults):
            guards |= fired * (rest >> member & 1)
    return guards & ~OBSERVABLE


def _is_read_between(timeline: Timeline, start: int, stop: int, rng: np.random.Generator) -> bool:
    """Whether every unnoticed logical flip after moment `start` shows before moment `stop`.

    It shows in a measurement or a reset, unless that would have been random anyway.
    """
    collapses = sum(
        not gate_data(step.name).is_unitary for moment in timeline.moments for step in moment.steps
    )
    basis: dict[int, int] = {}
    for size, by_chance in ((collapses + 64, True), (2 * len(timeline.qubits), False)):
        simulator = stim.FlipSimulator(
            batch_size=size,
            num_qubits=max(timeline.qubits) + 1,
            disable_stabilizer_randomization=not by_chance,
            seed=int(rng.integers(2**63)),
        )
        simulator.do(timeline.circuit(0, start + 1))
        if not by_chance:
            for instance, (qubit, pauli) in enumerate(itertools.product(timeline.qubits, "XZ")):
                simulator.set_pauli_flip(pauli, qubit_index=qubit, instance_index=instance)
        seen = [row for now in range(start + 1, stop) for row in _seen(simulator, timeline, now)]
        simulator.do(timeline.circuit(max(stop, start + 1)))
        rows = [simulator.get_observable_flips(), simulator.get_detector_flips(), *seen]
        for bits in np.packbits(np.vstack(rows).T, axis=1, bitorder="little"):
            if rest := reduced(int.from_bytes(bits.tobytes(), "little"), basis):
                basis[rest.bit_length()] = rest
    return bool(reduced(OBSERVABLE, basis))


def _seen(simulator: stim.FlipSimulator, timeline: Timeline, now: int) -> list[NDArray[np.bool_]]:
    """Run one moment, and give the flips that each of its measurements and resets met."""
    rows = []
    if steps := [s for s in timeline.moments[now].steps if not gate_data(s.name).is_unitary]:
        xs, zs, *_ = simulator.to_numpy(output_xs=True, output_zs=True)
        for step in steps:
            x, z = xs[step.qubits[0]], zs[step.qubits[0]]
            rows.append({"X": z, "Y": x ^ z}.get(step.name[-1], x).copy())
    simulator.do(timeline.circuit(now, now + 1))
    return rows
