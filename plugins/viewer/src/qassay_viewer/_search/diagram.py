"""Where each gate of a circuit diagram goes."""

import itertools
from collections.abc import Mapping, Sequence

import attrs

from qassay_viewer._search.circuits import Operation, operations

MAX_OPERATIONS = 800
MAX_WIRES = 64
_SYMBOLS = {
    "CX": ("dot", "plus"),
    "CNOT": ("dot", "plus"),
    "CY": ("dot", "Y"),
    "CZ": ("dot", "dot"),
    "SWAP": ("cross", "cross"),
}


@attrs.frozen
class Gate:
    x: float
    width: float
    marks: Sequence[tuple[int, str]]
    """For each of its wires, `dot`, `plus`, `cross` or a box's label. Empty for a bar."""
    name: str
    argument: str

    @property
    def span(self) -> tuple[int, int]:
        wires = [wire for wire, _ in self.marks]
        return min(wires), max(wires)


@attrs.frozen
class Diagram:
    qubits: Sequence[int]
    gates: Sequence[Gate]
    width: float
    note: str


def diagram_of(exports: Mapping[str, str]) -> Diagram | None:
    if (found := operations(exports)) is None:
        return None
    stream, declared, comment = found
    listed = list(itertools.islice(stream, MAX_OPERATIONS + 1))
    notes = [comment[:1].upper() + comment[1:].rstrip(".") + "."] if comment else []
    if len(listed) > MAX_OPERATIONS:
        notes.append(f"Only the first {MAX_OPERATIONS} operations are drawn.")
    qubits = sorted({*range(declared), *(q for each in listed for q in each.qubits)})
    if len(qubits) > MAX_WIRES:
        notes.append(f"Only the first {MAX_WIRES} of {len(qubits):,} qubits are drawn.")
    wires = {qubit: wire for wire, qubit in enumerate(qubits[:MAX_WIRES])}
    if not wires:
        return None
    drawn = [each for each in listed[:MAX_OPERATIONS] if wires.keys() >= set(each.qubits)]
    gates, x = [], 0.0
    for column in _columns(drawn, wires):
        width = max(map(_width, column))
        for each in column:
            symbols = _SYMBOLS.get(each.name, ()) if len(each.qubits) == 2 else ()
            labels = symbols or [_label(each)] * len(each.qubits)
            marks = [(wires[q], label) for q, label in zip(each.qubits, labels, strict=True)]
            gates.append(Gate(x + width / 2, _width(each) - 6, marks, each.name, each.argument))
        x += width
    return Diagram(list(wires), gates, x, " ".join(notes))


def _columns(listed: Sequence[Operation], wires: Mapping[int, int]) -> list[list[Operation]]:
    """Each goes as far left as it can without crossing another."""
    columns: list[list[Operation]] = []
    free = [0] * len(wires)
    for each in listed:
        touched = [wires[qubit] for qubit in each.qubits] or [0, len(wires) - 1]
        low, high = min(touched), max(touched) + 1
        place = max(free[low:high])
        free[low:high] = [place + 1] * (high - low)
        if place == len(columns):
            columns.append([])
        columns[place].append(each)
    return columns


def _label(operation: Operation) -> str:
    name = operation.name.replace("SQRT_", "√")
    return name.replace("_DAG", "†").replace("SDG", "S†").replace("TDG", "T†")[:12]


def _width(operation: Operation) -> float:
    if not operation.qubits:
        return 10 if operation.name == "TICK" else 22
    if operation.name in _SYMBOLS and len(operation.qubits) == 2:
        return 28
    return max(28, 14 + 7 * len(_label(operation)), 12 + 5.4 * len(operation.argument[:12]))
