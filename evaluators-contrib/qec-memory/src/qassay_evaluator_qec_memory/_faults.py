"""What a fault at each place would flip, found by walking the circuit backwards."""

from collections import defaultdict
from collections.abc import Sequence

import attrs

from qassay_evaluator_qec_memory._algebra import PARTS, combine, groups, images
from qassay_kit_qec import Operation, QecError, Schedule

OBSERVABLE = -1
Flips = frozenset[int]
"""Detectors by their index, and perhaps `OBSERVABLE`."""

MAX_WORK = 5_000_000
"""Flips, summed over qubits and layers. It also bounds Stim's work on the error model."""

_NOTHING: Flips = frozenset()


@attrs.frozen
class End:
    """A qubit's preparation or readout, and what a flip there would do."""

    layer: int
    flips: Flips


@attrs.frozen
class Meeting:
    """A two-qubit gate, and what X0, Z0, X1 and Z1 would flip on either side of it."""

    layer: int
    qubits: tuple[int, ...]
    before: Sequence[Flips]
    after: Sequence[Flips]


@attrs.define
class Faults:
    meetings: list[Meeting] = attrs.Factory(list)
    """In the order written."""
    preparations: dict[int, End] = attrs.Factory(dict)
    """By qubit, its last reset before its first two-qubit gate."""
    readouts: dict[int, End] = attrs.Factory(dict)
    """By qubit, its first measurement after its last two-qubit gate."""
    links: set[Flips] = attrs.Factory(set)
    """Sets in which any two members can be flipped together by one fault."""
    last_layer: dict[int, int] = attrs.Factory(dict)
    """For each detector and the observable, the layer of its last measurement."""
    observable_layers: range = range(0)
    """From the first layer to the last in which a fault can flip the observable."""
    has_bare_fault: bool = False
    """Whether some flip at a reset or measurement changes the observable and no detector."""


def trace(schedule: Schedule) -> Faults:
    """Raises `QecError` if a detector or the observable is random even without noise."""
    return _Walk(schedule).run()


def sector(faults: Faults) -> Flips:
    """The observable, and the detectors that X and Z faults chain to it.

    In a surface code's Z memory these are the Z checks: the X checks never affect the score.
    """
    fired = {flips for gate in faults.meetings for flips in (*gate.before, *gate.after)}
    firing: dict[int, list[Flips]] = defaultdict(list)
    for flips in fired:
        for detector in flips:
            firing[detector].append(flips)
    found, pending = {OBSERVABLE}, [OBSERVABLE]
    while pending:
        new = _NOTHING.union(*firing[pending.pop()]) - found
        found |= new
        pending += new
    return frozenset(found)


class _Walk:
    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._faults = Faults()
        self._flips = {qubit: [_NOTHING, _NOTHING] for qubit in schedule.qubits}
        """What an X and a Z on each qubit would flip, at the moment that the walk has reached."""
        self._entangled: set[int] = set()
        self._unprepared: set[int] = set(schedule.qubits)
        self._readers: dict[int, set[int]] = defaultdict(set)
        for reader, records in [
            *enumerate(schedule.detectors),
            (OBSERVABLE, schedule.observables[0]),
        ]:
            for record in records:
                self._readers[record].add(reader)
        operations = [operation for layer in schedule.layers for operation in layer.operations]
        self._record = sum(len(op.qubits) for op in operations if op.measures)
        self._paired = {qubit for op in operations if op.is_two_qubit for qubit in op.qubits}

    def run(self) -> Faults:
        work = 0
        for index, layer in reversed(list(enumerate(self._schedule.layers))):
            for operation in reversed(layer.operations):
                if basis := operation.basis:
                    for qubit in reversed(operation.qubits):
                        self._collapse(operation, basis, qubit, index)
                else:
                    self._gate(operation, index)
            work += sum(len(x) + len(z) for x, z in self._flips.values())
            if work > MAX_WORK:
                raise QecError("too many detectors watch each qubit for them to be analysed")
        self._faults.meetings.reverse()
        return self._faults

    def _gate(self, operation: Operation, layer: int) -> None:
        table = images(operation.name)
        for qubits in reversed(groups(operation)):
            after = [flips for qubit in qubits for flips in self._flips[qubit]]
            before = [combine(after, image) for image in table]
            for place, qubit in enumerate(qubits):
                self._flips[qubit] = before[2 * place : 2 * place + 2]
            if len(qubits) == 2:
                self._faults.meetings.append(Meeting(layer, qubits, before, after))
                self._faults.links.add(_NOTHING.union(*after))
                self._entangled.update(qubits)
                self._unprepared.update(qubits)

    def _collapse(self, operation: Operation, basis: str, qubit: int, layer: int) -> None:
        faults = self._faults
        # The Pauli of the basis leaves the collapsed state alone, so whatever it flips is random.
        if random := combine(self._flips[qubit], PARTS[basis]):
            what = "the observable" if OBSERVABLE in random else f"detector {min(random)}"
            raise QecError(
                f"{what} is random without noise: it anticommutes with {operation.name} on "
                f"qubit {qubit}, in layer {layer}"
            )
        flips = self._flips[qubit][1 if basis == "X" else 0]
        if operation.resets:
            self._note(flips, layer)
            if qubit in self._unprepared:
                faults.preparations[qubit] = End(layer, flips)
            if qubit in self._paired:
                self._unprepared.discard(qubit)
            flips = _NOTHING
        if operation.measures:
            flips = self._measure(flips, layer)
            # A qubit that meets no other is read by its last measurement, the first one met here.
            if qubit not in self._entangled and (
                qubit in self._paired or qubit not in faults.readouts
            ):
                faults.readouts[qubit] = End(layer, flips)
        self._flips[qubit] = [
            _NOTHING if basis == "X" else flips,
            _NOTHING if basis == "Z" else flips,
        ]

    def _measure(self, after: Flips, layer: int) -> Flips:
        self._record -= 1
        readers = self._readers[self._record]
        for reader in readers:
            self._faults.last_layer.setdefault(reader, layer)
        before = after ^ readers
        self._note(before, layer)
        if (before & after) <= {OBSERVABLE}:
            # A check that is measured in place ends one detector and starts the next. They are
            # one round apart, though under these noise models no single fault fires both.
            self._faults.links.add(before | after)
        return before

    def _note(self, flips: Flips, layer: int) -> None:
        faults = self._faults
        faults.links.add(flips)
        if OBSERVABLE in flips:
            faults.observable_layers = range(layer, max(faults.observable_layers.stop, layer + 1))
            faults.has_bare_fault |= len(flips) == 1
