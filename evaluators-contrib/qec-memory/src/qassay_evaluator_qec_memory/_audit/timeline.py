"""An artifact read afresh, and laid out in moments of time."""

import functools
from collections.abc import Collection, Iterator
from typing import Any

import attrs
import stim

MAX_CHARACTERS = 8_000_000
MAX_BLOCKS = 1000
MAX_TARGETS = 2_000_000
MAX_QUBIT_INDEX = 16_383
MAX_VOLUME = 4_000_000
MAX_SERIAL_STEPS = 4000
_NOTES = ("DETECTOR", "OBSERVABLE_INCLUDE", "QUBIT_COORDS", "SHIFT_COORDS")

gate_data = functools.cache(stim.gate_data)


class Flaw(Exception):
    """The circuit is not one that may be scored."""


class TooLarge(Exception):
    """The audit's work limit leaves a question open."""


@attrs.frozen
class Step:
    """One gate, measurement or reset."""

    name: str
    qubits: tuple[int, ...]


@attrs.define
class Moment:
    steps: list[Step] = attrs.Factory(list)
    busy: set[int] = attrs.Factory(set)
    lines: list[str] = attrs.Factory(list)
    """The steps and the detectors among them, in Stim's language."""


@attrs.frozen
class Timeline:
    moments: list[Moment]
    qubits: frozenset[int]

    def circuit(self, start: int = 0, stop: int | None = None) -> stim.Circuit:
        """With a TICK after each moment, so that tick t follows moment t."""
        moments = self.moments[start:stop]
        return stim.Circuit("\n".join(line for m in moments for line in (*m.lines, "TICK")))

    def serial(self) -> "Timeline":
        """With a moment for each step, in the order written."""
        if sum(len(moment.steps) for moment in self.moments) > MAX_SERIAL_STEPS:
            raise TooLarge("its rounds overlap, and are too long to be told apart")
        moments = [Moment()]
        for moment in self.moments:
            steps = iter(moment.steps)
            for line in moment.lines:
                if line.startswith(_NOTES):
                    moments[-1].lines.append(line)
                else:
                    step = next(steps)
                    moments.append(Moment([step], set(step.qubits), [line]))
        return Timeline(moments, self.qubits)


def read(artifact: Any, allowed_gates: Collection[str]) -> Timeline:
    allowed = {gate_data(name).name for name in allowed_gates if name != "REPEAT"}
    flat = _parsed(artifact).flattened()
    first: dict[int, str] = {}
    for item in flat:
        _vet(item, allowed)
        if item.name not in _NOTES:
            for target in item.targets_copy():
                first.setdefault(target.value, item.name)
    # No qubit starts in a perfect |0⟩.
    flat.insert(0, stim.CircuitInstruction("R", [q for q in sorted(first) if first[q][0] != "R"]))

    moments = [Moment()]
    for item in flat:
        if item.name == "TICK":
            moments.append(Moment())
        elif item.name in _NOTES:
            moments[-1].lines.append(str(item))
        else:
            for step in _steps(item):
                if not moments[-1].busy.isdisjoint(step.qubits):
                    moments.append(Moment())
                moments[-1].steps.append(step)
                moments[-1].busy.update(step.qubits)
                moments[-1].lines.append(" ".join([step.name, *map(str, step.qubits)]))
    if len(moments) * len(first) > MAX_VOLUME:
        raise Flaw("it has too many qubits and layers")
    return Timeline(moments, frozenset(first))


def _steps(item: stim.CircuitInstruction) -> Iterator[Step]:
    for group in item.target_groups():
        yield Step(item.name, tuple(target.value for target in group))


def _vet(item: stim.CircuitInstruction, allowed: Collection[str]) -> None:
    targets = item.targets_copy()
    if item.name == "OBSERVABLE_INCLUDE":
        if item.gate_args_copy() != [0]:
            raise Flaw("it has an observable other than observable 0")
        if not all(target.is_measurement_record_target for target in targets):
            raise Flaw("its observable is not all measured")
    elif item.name not in (*_NOTES, "TICK"):
        if item.gate_args_copy():
            raise Flaw(f"{item.name} brings its own noise")
        if item.name not in allowed or not all(target.is_qubit_target for target in targets):
            raise Flaw(f"{item.name} is not allowed, or is classically controlled")


def _parsed(artifact: Any) -> stim.Circuit:
    text = artifact.get("stim") if isinstance(artifact, dict) else None
    if not isinstance(text, str) or "\0" in text:
        raise Flaw("it is no Stim text")
    if len(text) > MAX_CHARACTERS or text.count("{") > MAX_BLOCKS:
        raise Flaw("its text is too large")
    try:
        circuit = stim.Circuit(text.removeprefix("\ufeff").encode().decode() + "\n")
    except (ValueError, IndexError):
        raise Flaw("Stim cannot parse it") from None
    if _size(circuit, 0) > MAX_TARGETS or circuit.num_qubits > MAX_QUBIT_INDEX + 1:
        raise Flaw("it is too large")
    return circuit.without_tags()


def _size(circuit: stim.Circuit, depth: int) -> int:
    if depth > 8:
        raise Flaw("its blocks are nested too deeply")
    return 1 + sum(
        item.repeat_count * _size(item.body_copy(), depth + 1)
        if isinstance(item, stim.CircuitRepeatBlock)
        else 1 + len(item.targets_copy())
        for item in circuit
    )
