"""Stim text from someone who is not trusted. Whatever passes is safe to flatten."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import stim

from qassay_kit_qec._errors import QecError, one_line

# An unrotated surface code at distance 15, for 100 rounds, has 841 qubits, 42,000 detectors and a
# size of about a million.
MAX_CHARACTERS = 8_000_000
MAX_BLOCKS = 1000
MAX_NESTING = 8
MAX_SIZE = 2_000_000
"""Arguments and targets, and `_INSTRUCTION_SIZE` for each instruction, with no REPEAT left."""
_INSTRUCTION_SIZE = 10
MAX_COORDINATE = 10**11
MAX_QUBIT_INDEX = 16_383
MAX_DETECTORS = 100_000
MAX_MEASUREMENTS = 100_000
MAX_OBSERVABLES = 64

ANNOTATIONS = frozenset({"DETECTOR", "OBSERVABLE_INCLUDE", "QUBIT_COORDS", "SHIFT_COORDS", "TICK"})
_UNMODELLED = {
    **dict.fromkeys(("MPP", "MXX", "MYY", "MZZ"), "measures a product of qubits in one step"),
    **dict.fromkeys(("SPP", "SPP_DAG"), "acts on any number of qubits in one step"),
    "MPAD": "writes a result that no qubit gave",
    "II": "would give two idle qubits the noise of one gate",
}

gate_data = functools.cache(stim.gate_data)


def read_artifact(artifact: object) -> stim.Circuit:
    """The circuit in what `export` gave, or in a forgery of it."""
    match artifact:
        case {"error": str(reason)}:
            raise QecError(one_line(reason))
        case {"stim": str(text)}:
            return read_circuit(text)
    raise QecError("the artifact holds no Stim text")


def read_circuit(text: str) -> stim.Circuit:
    """Parse a circuit within the limits. Tags are dropped: they mean nothing to Stim itself."""
    circuit = _parse(stim.Circuit, text)
    _check_size(circuit)
    _at_most(circuit.num_qubits - 1, MAX_QUBIT_INDEX, "as its highest qubit index")
    _at_most(circuit.num_measurements, MAX_MEASUREMENTS, "measurements")
    _at_most(circuit.num_detectors, MAX_DETECTORS, "detectors")
    _check_arguments(circuit)
    _check_lookbacks(circuit, 0)
    return circuit.without_tags()


def read_error_model(text: str) -> stim.DetectorErrorModel:
    """Parse a detector error model within the limits."""
    model = _parse(stim.DetectorErrorModel, text)
    _check_size(model)
    _at_most(model.num_detectors, MAX_DETECTORS, "detectors")
    _at_most(model.num_observables, MAX_OBSERVABLES, "observables")
    return model.without_tags()


def instructions(circuit: stim.Circuit) -> Iterator[stim.CircuitInstruction]:
    """Each instruction as written, so those inside a REPEAT come once."""
    for item in circuit:
        if isinstance(item, stim.CircuitRepeatBlock):
            yield from instructions(item.body_copy())
        else:
            yield item


def noise_in(circuit: stim.Circuit) -> str | None:
    """Describes the first noise channel, or measurement with a flip probability, even of 0."""
    for instruction in instructions(circuit):
        name = instruction.name
        if name in ANNOTATIONS:
            continue
        gate = gate_data(name)
        if name.startswith("HERALDED") or (gate.is_noisy_gate and not gate.produces_measurements):
            return f"{name} is a noise channel"
        if arguments := instruction.gate_args_copy():
            return f"{name}({arguments[0]:g}) sets its own error rate"
    return None


def unmodelled_in(circuit: stim.Circuit) -> str | None:
    """Describes the first operation that noise on one- and two-qubit gates would undercharge."""
    for instruction in instructions(circuit):
        name = instruction.name
        if name in _UNMODELLED:
            return f"{name} {_UNMODELLED[name]}"
        if name in ANNOTATIONS or not gate_data(name).takes_measurement_record_targets:
            continue
        if not all(target.is_qubit_target for target in instruction.targets_copy()):
            return f"{name} is controlled by a measurement or a sweep bit, which takes no time"
    return None


def _parse(parser: Callable[[str], Any], text: str) -> Any:
    _at_most(len(text), MAX_CHARACTERS, "characters")
    # Stim's parser recurses, and deep nesting overflows its stack. Depth is measured after
    # parsing, since a closing brace in a comment or a tag would fool a count made here.
    _at_most(text.count("{"), MAX_BLOCKS, "opening braces")
    if "\0" in text:
        raise QecError(
            "not valid Stim text: it holds a NUL character, where Stim would stop reading"
        )
    try:
        # The line end stops Stim from reading for ever in search of a tag's closing bracket.
        return parser(text.removeprefix("\ufeff").encode().decode() + "\n")
    except (ValueError, IndexError) as error:
        raise QecError(f"not valid Stim text: {one_line(error)}") from None


def _check_size(block: Any, depth: int = 0) -> int:
    _at_most(depth, MAX_NESTING, "levels of REPEAT")
    size = 1
    for item in block:
        if isinstance(item, stim.CircuitRepeatBlock | stim.DemRepeatBlock):
            size += item.repeat_count * _check_size(item.body_copy(), depth + 1)
        else:
            # Counting the printed words is far cheaper than copying each target into Python.
            printed = str(item)
            size += _INSTRUCTION_SIZE + printed.count(" ") + printed.count("*")
            if isinstance(item, stim.DemInstruction) and item.type == "shift_detectors":
                # Unchecked, shifts could wrap Stim's 64-bit count of detectors round to zero.
                _at_most(item.targets_copy()[0], MAX_DETECTORS, "detectors")
        if size > MAX_SIZE:
            raise QecError(
                f"with every REPEAT written out, its size is over {MAX_SIZE:,} (a target counts 1, "
                f"and an instruction {_INSTRUCTION_SIZE})"
            )
    return size


def _check_arguments(circuit: stim.Circuit) -> None:
    for instruction in instructions(circuit):
        arguments = instruction.gate_args_copy()
        if instruction.name == "OBSERVABLE_INCLUDE":
            # Stim's own count overflows on an index such as 1e30.
            _at_most(arguments[0] + 1, MAX_OBSERVABLES, "observables")
        elif arguments:
            # Shifts could otherwise add up to infinity, which Stim writes but cannot read.
            _at_most(max(map(abs, arguments)), MAX_COORDINATE, "as a coordinate")


def _check_lookbacks(circuit: stim.Circuit, measured: int) -> None:
    for item in circuit:
        if isinstance(item, stim.CircuitRepeatBlock):
            _check_lookbacks(item.body_copy(), measured)
        elif gate_data(item.name).takes_measurement_record_targets:
            for target in item.targets_copy():
                if target.is_measurement_record_target and not 0 < -target.value <= measured:
                    raise QecError(
                        f"{item.name} uses rec[{target.value}] after {measured} measurements"
                    )
        measured += item.num_measurements


def _at_most(count: float, limit: int, what: str) -> None:
    if count > limit:
        raise QecError(f"it has {count:,.12g} {what}; allowed: at most {limit:,}")
