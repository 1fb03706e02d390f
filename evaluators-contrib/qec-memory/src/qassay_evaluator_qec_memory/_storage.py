"""Through how many rounds a logical qubit is stored.

Counting measurements is not enough: they may fall on spare qubits, or check nothing. So rounds are
counted in the detectors that protect the data.
"""

from collections import defaultdict, deque
from collections.abc import Iterable

from qassay_evaluator_qec_memory._algebra import Span, mask
from qassay_evaluator_qec_memory._faults import OBSERVABLE, End, Faults, Flips
from qassay_kit_qec import QecError, Schedule

MAX_LINKED_PAIRS = 100_000_000


def is_given_away(schedule: Schedule) -> bool:
    """Whether the observable is a product of detectors, which then tell the decoder its value."""
    detectors = Span(map(mask, schedule.detectors))
    return not detectors.remainder(mask(schedule.observables[0]))


def measuring_layers(schedule: Schedule, span: range) -> int:
    return sum(any(op.measures for op in schedule.layers[index].operations) for index in span)


def stored_layers(faults: Faults) -> range:
    """After the last preparation of a data qubit, up to and with the first readout of one."""
    prepared = [end.layer for end in _data(faults.preparations.values())]
    read = [end.layer for end in _data(faults.readouts.values())]
    return range(max(prepared, default=0) + 1, min(read, default=-1) + 1)


def checked_rounds(faults: Faults) -> int | None:
    """The shortest chain of faults from the data's first detectors to its last, if there is one.

    A wrong result fires a check's detectors in two successive rounds, so the chain has a link for
    each time that the least measured check is measured. Detectors that end in the same layer are
    of one round, except that the last round may share its layer with the readout.
    """
    if sum(len(link) ** 2 for link in faults.links) > MAX_LINKED_PAIRS:
        raise QecError("single faults fire too many detectors for the rounds to be counted")
    last = _data_detectors(faults.readouts.values())
    links: dict[int, list[Flips]] = defaultdict(list)
    for link in faults.links:
        for detector in link:
            links[detector].append(link)

    queue = deque((0, detector) for detector in _data_detectors(faults.preparations.values()))
    best = {OBSERVABLE: 0} | {detector: 0 for _, detector in queue}
    while queue:
        rounds, detector = queue.popleft()
        if detector in last:
            return rounds
        for other in frozenset().union(*links.pop(detector, ())):
            step = other in last or faults.last_layer[other] != faults.last_layer[detector]
            if other not in best or rounds + step < best[other]:
                best[other] = rounds + step
                (queue.append if step else queue.appendleft)((rounds + step, other))
    return None


def _data_detectors(ends: Iterable[End]) -> set[int]:
    return {detector for end in _data(ends) for detector in end.flips} - {OBSERVABLE}


def _data(ends: Iterable[End]) -> list[End]:
    """Those of these preparations or readouts that are of data qubits.

    A data qubit is one whose flip is part of a set of flips that no detector notices: a logical
    operator or a stabilizer. An ancilla's flip is part of none.
    """
    felt = [end for end in ends if end.flips]
    fired = [end.flips - {OBSERVABLE} for end in felt]
    span, data = Span(), 0
    for place, detectors in enumerate(fired):
        # The low bits record which flips were added up to reach the remainder.
        remainder = span.remainder(mask(detectors) << len(fired) | 1 << place)
        if remainder >> len(fired):
            span.add(remainder)
        else:
            data |= remainder
    return [end for place, end in enumerate(felt) if data >> place & 1]
