"""A circuit as layers of time, in each of which a qubit does at most one thing."""

from collections.abc import Iterator, Mapping

import attrs
import stim

from qassay_kit_qec._errors import QecError
from qassay_kit_qec._reading import ANNOTATIONS, gate_data, noise_in, unmodelled_in

MAX_LAYERS = 50_000
MAX_VOLUME = 4_000_000
"""Qubits × layers, which is the size of the idle noise."""


@attrs.frozen
class Operation:
    """One gate, measurement or reset, on different qubits at once. Pairs follow one another."""

    name: str
    qubits: tuple[int, ...]

    @property
    def measures(self) -> bool:
        return bool(gate_data(self.name).produces_measurements)

    @property
    def resets(self) -> bool:
        return bool(gate_data(self.name).is_reset)

    @property
    def is_two_qubit(self) -> bool:
        return bool(gate_data(self.name).is_two_qubit_gate)

    @property
    def basis(self) -> str | None:
        """`X`, `Y` or `Z` for a measurement or reset, and None for a gate."""
        if not (self.measures or self.resets):
            return None
        return self.name.lstrip("MR") or "Z"


@attrs.frozen(kw_only=True)
class Layer:
    operations: tuple[Operation, ...]
    idle: tuple[int, ...]
    text: str
    """The layer in Stim's language, with its detectors and other annotations."""


@attrs.frozen(kw_only=True)
class Schedule:
    layers: tuple[Layer, ...]
    qubits: tuple[int, ...]
    """Those that some operation touches."""
    detectors: tuple[frozenset[int], ...]
    """The measurements whose parity each one is, counted from the circuit's start."""
    observables: Mapping[int, frozenset[int]]


@attrs.define
class _Draft:
    operations: list[Operation] = attrs.Factory(list)
    lines: list[str] = attrs.Factory(list)
    busy: set[int] = attrs.Factory(set)


def schedule(circuit: stim.Circuit) -> Schedule:
    """Lay out a noiseless circuit in time, in the order written.

    A layer ends at a TICK, and also before an instruction that needs a qubit which the layer has
    used. A qubit whose first operation is not a reset is given one at the start: Stim would
    otherwise hand it a perfect |0⟩.
    """
    if problem := noise_in(circuit) or unmodelled_in(circuit):
        raise QecError(problem)
    flat = circuit.flattened()
    qubits, unprepared = _qubits(flat)
    if unprepared:
        flat.insert(0, stim.CircuitInstruction("R", unprepared))

    drafts = [_Draft()]
    for instruction in flat:
        if instruction.name == "TICK":
            drafts.append(_Draft())
        elif instruction.name in ANNOTATIONS:
            drafts[-1].lines.append(str(instruction))
        else:
            for operation, line in _simultaneous(instruction):
                if not drafts[-1].busy.isdisjoint(operation.qubits):
                    drafts.append(_Draft())
                drafts[-1].operations.append(operation)
                drafts[-1].lines.append(line)
                drafts[-1].busy.update(operation.qubits)
                _check_volume(len(drafts), len(qubits))
        _check_volume(len(drafts), len(qubits))

    layers = tuple(
        Layer(
            operations=tuple(draft.operations),
            idle=tuple(qubit for qubit in qubits if qubit not in draft.busy),
            text="\n".join(draft.lines),
        )
        for draft in drafts
    )
    detectors, observables = _parities(flat)
    return Schedule(layers=layers, qubits=qubits, detectors=detectors, observables=observables)


def _qubits(flat: stim.Circuit) -> tuple[tuple[int, ...], list[int]]:
    """All that are used, and those used before any reset."""
    first: dict[int, str] = {}
    for instruction in flat:
        if (name := instruction.name) not in ANNOTATIONS:
            for target in instruction.targets_copy():
                first.setdefault(target.value, name)
    qubits = tuple(sorted(first))
    return qubits, [qubit for qubit in qubits if first[qubit] not in ("R", "RX", "RY")]


def _simultaneous(instruction: stim.CircuitInstruction) -> Iterator[tuple[Operation, str]]:
    """The instruction cut wherever a qubit comes round again, each part with its text."""
    name = instruction.name
    qubits: dict[int, str] = {}
    for group in instruction.target_groups():
        words = {t.value: f"{'!' * t.is_inverted_result_target}{t.value}" for t in group}
        if not qubits.keys().isdisjoint(words):
            yield Operation(name, tuple(qubits)), " ".join([name, *qubits.values()])
            qubits = {}
        qubits |= words
    if qubits:
        yield Operation(name, tuple(qubits)), " ".join([name, *qubits.values()])


def _parities(flat: stim.Circuit) -> tuple[tuple[frozenset[int], ...], dict[int, frozenset[int]]]:
    detectors: list[set[int]] = []
    observables: dict[int, set[int]] = {}
    measured = 0
    for instruction in flat:
        measured += instruction.num_measurements
        if instruction.name == "DETECTOR":
            detectors.append(parity := set())
        elif instruction.name == "OBSERVABLE_INCLUDE":
            parity = observables.setdefault(int(instruction.gate_args_copy()[0]), set())
        else:
            continue
        for target in instruction.targets_copy():
            if target.is_measurement_record_target:
                parity ^= {measured + target.value}
    frozen = {index: frozenset(parity) for index, parity in observables.items()}
    return tuple(map(frozenset, detectors)), frozen


def _check_volume(layers: int, qubits: int) -> None:
    allowed = min(MAX_LAYERS, MAX_VOLUME // max(qubits, 1))
    if layers > allowed:
        raise QecError(f"it takes over {allowed:,} layers of time, the most for {qubits} qubits")
