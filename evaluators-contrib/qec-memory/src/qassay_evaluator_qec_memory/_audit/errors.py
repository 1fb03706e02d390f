"""A noisy circuit's lightest logical error, and its logical error rate."""

import math
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pymatching
import stim

from qassay_evaluator_qec_memory._audit.slices import OBSERVABLE
from qassay_evaluator_qec_memory._audit.timeline import Flaw, TooLarge

_BATCH_SHOTS = 8192


def lightest(circuit: stim.Circuit, up_to: int, max_work: int) -> int | None:
    """The fewest faults that flip the observable and fire nothing. Hyperedges count whole.

    Some fault must flip the observable, and some other must cancel any detector that is lit, so a
    depth-first search over these choices misses nothing.
    """
    model = circuit.detector_error_model(approximate_disjoint_errors=True).flattened()
    faults = {_flips(item.targets_copy()) for item in model if item.type == "error"}
    firing: dict[int, list[int]] = defaultdict(list)
    for fault in sorted(faults):
        rest = fault
        while rest:
            firing[rest & -rest].append(fault)
            rest &= rest - 1
    widest = max((fault.bit_count() for fault in faults), default=0)
    work = 0

    def can_flip(wanted: int, left: int) -> bool:
        nonlocal work
        lit = wanted & ~OBSERVABLE
        choices = firing[lit & -lit or OBSERVABLE]
        if (work := work + len(choices)) > max_work:
            raise TooLarge("the search for light errors reached its limit")
        if left == 2:
            return not faults.isdisjoint(map(wanted.__xor__, choices))
        rests = (wanted ^ fault for fault in choices)
        return any(can_flip(r, left - 1) for r in rests if 0 < r.bit_count() <= widest * (left - 1))

    if OBSERVABLE in faults:
        return 1
    return next((size for size in range(2, up_to + 1) if can_flip(OBSERVABLE, size)), None)


def failures(circuit: stim.Circuit, shots: int, rng: np.random.Generator) -> int:
    matching = _matching(circuit)
    sampler = circuit.compile_detector_sampler(seed=int(rng.integers(2**63)))
    failed = 0
    for done in range(0, shots, _BATCH_SHOTS):
        fired, flipped = sampler.sample(min(_BATCH_SHOTS, shots - done), separate_observables=True)
        guessed = matching.decode_batch(fired[:, : matching.num_detectors])
        failed += int((guessed[:, 0] != flipped[:, 0]).sum())
    return failed


def _matching(circuit: stim.Circuit) -> pymatching.Matching:
    try:
        model = circuit.detector_error_model(
            decompose_errors=True, approximate_disjoint_errors=True
        )
    except ValueError:
        raise Flaw("an error fires more detectors than matching can pair") from None
    odd: dict[int, float] = defaultdict(float)
    for item in model.flattened():
        if item.type == "error":
            [p] = item.args_copy()
            for part in map(_flips, item.target_groups()):
                odd[part] += p * (1 - 2 * odd[part])
    matching = pymatching.Matching()
    matching.ensure_num_fault_ids(1)
    # The likeliest comes last, and so replaces a parallel edge.
    for part in sorted(odd, key=lambda part: (odd[part], part)):
        ends = {(lit & -lit).bit_length() - 1, lit.bit_length() - 1} if (lit := part >> 1) else ()
        edge = {
            "fault_ids": {0} if part & OBSERVABLE else set(),
            "weight": math.log((1 - odd[part]) / odd[part]),
            "merge_strategy": "replace",
        }
        if ends:
            add = matching.add_edge if len(ends) == 2 else matching.add_boundary_edge
            add(*ends, **edge)
    return matching


def _flips(targets: Iterable[stim.DemTarget]) -> int:
    flips = 0
    for target in targets:
        flips ^= OBSERVABLE if target.is_logical_observable_id() else 2 << target.val
    return flips
