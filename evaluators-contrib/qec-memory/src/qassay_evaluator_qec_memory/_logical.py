"""Follows the logical qubit through a circuit, as the Pauli frames that nothing notices.

The unknowns are a flip of each preparation, and the Pauli that each reset or measurement leaves
without effect, which stands for the randomness of later results. A choice of them is silent if it
flips no detector, and nothing that is measured or reset before the readout.
"""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from qassay_evaluator_qec_memory._algebra import PARTS, Span, combine, groups, preimages
from qassay_evaluator_qec_memory._faults import OBSERVABLE, Faults, Flips, sector
from qassay_kit_qec import Schedule

SILENT_DRAWS = 32
"""Random silent choices, followed side by side. All miss a data qubit once in 2³² times."""

Frame = Sequence[int]
"""The parts X0, Z0, X1 and Z1 on a pair of qubits."""


class Logical:
    def __init__(self, schedule: Schedule, faults: Faults) -> None:
        self._schedule = schedule
        self._faults = faults
        flipped_by: dict[int, int] = defaultdict(int)
        for place, qubit in enumerate(schedule.qubits):
            for reader in faults.preparations[qubit].flips:
                flipped_by[reader] |= 1 << place
        observable = flipped_by.pop(OBSERVABLE, 0)
        self._silent = Span(flipped_by.values())
        places = itertools.count()
        for _ in self._frames((1 << place for place in places), self._silent.add):
            pass
        self._n_unknowns = next(places)
        self.is_carried = bool(self._silent.remainder(observable))
        """Whether the other logical state could be prepared, and go unnoticed until the readout."""

    def renewals(self, at_most: int) -> int:
        """How many times in a row all the detectors that watch the data give way to new ones.

        A check that is measured again and again while the others wait renews nothing.
        """
        lives = sorted(self._lives(), reverse=True)
        now: float = -1
        for count in range(at_most):
            last = now
            while lives and lives[-1][0] <= now:
                last = max(last, lives.pop()[1])
            if last == math.inf:
                return count
            if last == now:
                break  # Nothing watches the data, which `fault_distance` says better.
            now = last
        return at_most

    def _lives(self) -> Iterator[tuple[int, float]]:
        """For each detector, the two-qubit gates at which it starts and stops watching the data."""
        births: dict[int, int] = {}
        deaths: dict[int, float] = {}
        watching: dict[int, Flips] = {}
        frames = self._frames(self._silent_draws(), lambda _: None)
        for time, (gate, (before, after)) in enumerate(
            zip(self._faults.meetings, frames, strict=True)
        ):
            for place, qubit in enumerate(gate.qubits):
                pair = slice(2 * place, 2 * place + 2)
                for detector in _watchers(before[pair], gate.before[pair]):
                    births.setdefault(detector, -1)
                    deaths[detector] = time
                watching[qubit] = _watchers(after[pair], gate.after[pair])
                for detector in watching[qubit]:
                    births.setdefault(detector, time)
        deaths |= dict.fromkeys(frozenset().union(*watching.values()), math.inf)
        for detector in sector(self._faults) & births.keys() - {OBSERVABLE}:
            yield births[detector], deaths.get(detector, births[detector])

    def _silent_draws(self) -> Iterator[int]:
        """For each unknown, a bit for its value in each draw."""
        chance, size = random.Random(0), self._n_unknowns
        values = np.zeros(size, np.int64)
        for draw in range(SILENT_DRAWS):
            silent = self._silent.orthogonal(chance.getrandbits(size))
            packed = np.frombuffer(silent.to_bytes(size // 8 + 1, "little"), np.uint8)
            values |= np.unpackbits(packed, count=size, bitorder="little").astype(np.int64) << draw
        return iter(values.tolist())

    def _frames(
        self, unknowns: Iterator[int], reveal: Callable[[int], None]
    ) -> Iterator[tuple[Frame, Frame]]:
        """On either side of each two-qubit gate. `reveal` gets what each collapse would see."""
        schedule, faults = self._schedule, self._faults
        flips = {qubit: next(unknowns) for qubit in schedule.qubits}
        frames = {qubit: [0, 0] for qubit in schedule.qubits}
        for index, layer in enumerate(schedule.layers):
            for operation in layer.operations:
                if (basis := operation.basis) is None:
                    for qubits in groups(operation):
                        before = [part for qubit in qubits for part in frames[qubit]]
                        after = [combine(before, places) for places in preimages(operation.name)]
                        for place, qubit in enumerate(qubits):
                            frames[qubit] = after[2 * place : 2 * place + 2]
                        if len(qubits) == 2:
                            yield before, after
                    continue
                for qubit in operation.qubits:
                    prepared = faults.preparations[qubit].layer
                    readout = faults.readouts.get(qubit)
                    if index < prepared or (readout and index >= readout.layer):
                        continue
                    x, z = frames[qubit]
                    reveal({"X": z, "Y": x ^ z, "Z": x}[basis])
                    fresh = next(unknowns)
                    frames[qubit] = [fresh if part in PARTS[basis] else 0 for part in (0, 1)]
                    if index == prepared:
                        frames[qubit][1 if basis == "X" else 0] ^= flips[qubit]


def _watchers(frame: Frame, flips: Sequence[Flips]) -> Flips:
    """What would fire if any of the silent frames struck this one qubit alone."""
    (x, z), (by_x, by_z) = frame, flips
    paulis = ((x & ~z, by_x), (z & ~x, by_z), (x & z, by_x ^ by_z))
    return frozenset().union(*(fired for drawn, fired in paulis if drawn))
