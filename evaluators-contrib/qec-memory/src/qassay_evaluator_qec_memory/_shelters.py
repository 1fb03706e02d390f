"""Two-qubit gates that would only shelter their qubits from idle noise.

Uniform noise gives a qubit in a two-qubit gate 4p/5, and an idle one p. So a gate that does no work
is charged as a wait too, and can never be a gain.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import attrs

from qassay_evaluator_qec_memory._faults import Faults, Flips, Meeting, sector
from qassay_kit_qec import Schedule


def find(faults: Faults) -> list[Meeting]:
    """Gates that pass on no error that matters, and runs on one pair, which may undo each other."""
    relevant = sector(faults)
    taken = {(gate.layer, frozenset(gate.qubits)) for gate in faults.meetings}
    return [
        gate
        for gate in faults.meetings
        if _exposures(gate.before, relevant) == _exposures(gate.after, relevant)
        or any((gate.layer + step, frozenset(gate.qubits)) in taken for step in (-1, 1))
    ]


def exposed(schedule: Schedule, shelters: Iterable[Meeting]) -> Schedule:
    """With the qubits of these gates listed as idle as well."""
    waiting: dict[int, list[int]] = defaultdict(list)
    for gate in shelters:
        waiting[gate.layer] += gate.qubits
    layers = tuple(
        attrs.evolve(layer, idle=(*layer.idle, *waiting[index]))
        for index, layer in enumerate(schedule.layers)
    )
    return attrs.evolve(schedule, layers=layers)


def _exposures(flips: Sequence[Flips], relevant: Flips) -> set[frozenset[Flips]]:
    """What each qubit's faults can flip. One-qubit gates and swaps leave this as it is."""
    x0, z0, x1, z1 = (each & relevant for each in flips)
    return {frozenset({x0, z0, x0 ^ z0}), frozenset({x1, z1, x1 ^ z1})}
