"""The gates in an evaluator's export, for a diagram. Nothing here decides any score."""

import re
from collections.abc import Iterator, Mapping

import attrs

from qassay_viewer._wording import number


@attrs.frozen
class Operation:
    """With no qubits, it is a bar across the whole circuit."""

    name: str
    qubits: tuple[int, ...] = ()
    argument: str = ""


_QASM = re.compile(r"(\w+)\s*(?:\(([^()]*)\))?\s*(q\[\d.*)")
_STIM = re.compile(r"(\w+)(?:\[[^\]]*\])?(?:\(([^()]*)\))?(.*)")
_STIM_PAIRS = re.compile(r"[XYZ]?C[XYZ]|CNOT|.*SWAP.*|SQRT_(XX|YY|ZZ).*|M(XX|YY|ZZ)|II")
_STIM_NOTES = {"DETECTOR", "OBSERVABLE_INCLUDE", "QUBIT_COORDS", "SHIFT_COORDS"}


def operations(exports: Mapping[str, str]) -> tuple[Iterator[Operation], int, str] | None:
    """The operations, the number of qubits that are declared, and the export's own comment."""
    if text := exports.get("qasm"):
        register = re.search(r"^qreg q\[(\d{1,6})\]", text, re.MULTILINE)
        return _qasm(text), int(register[1]) if register else 0, _comment(text, "//")
    if text := exports.get("stim"):
        return _stim(text), 0, _comment(text, "#")
    return None


def _comment(text: str, mark: str) -> str:
    lines = (line for line in text.splitlines() if line.startswith(mark))
    return next(lines, "").removeprefix(mark).strip()


def _qasm(text: str) -> Iterator[Operation]:
    for line in text.splitlines():
        if (found := _QASM.match(line.strip()[:1000])) and found[1] not in ("qreg", "barrier"):
            qubits = tuple(map(int, re.findall(r"q\[(\d{1,6})\]", found[3])))
            name = "M" if found[1] == "measure" else found[1].upper()
            if qubits:
                yield Operation(name, qubits, _angle(found[2] or ""))


def _angle(text: str) -> str:
    try:
        return number(round(float(text), 2) + 0.0, 3)
    except ValueError:
        return text.replace("pi", "π")


def _stim(text: str) -> Iterator[Operation]:
    for line in (line.strip() for line in text.splitlines()):
        if line == "}":
            yield Operation("}")
        elif not (found := _STIM.match(line)) or found[1] in _STIM_NOTES:
            continue
        elif found[1] in ("TICK", "REPEAT"):
            yield Operation(found[1], argument=found[3].strip(" {"))
        else:
            targets = [target.lstrip("!") for target in found[3].split()]
            size = 2 if _STIM_PAIRS.fullmatch(found[1]) else 1
            for start in range(0, len(targets), size):
                group = targets[start : start + size]
                # A measurement's record may stand in for a control, and has no wire.
                if qubits := tuple(int(t) for t in group if t.isdecimal() and len(t) < 7):
                    yield Operation(found[1], qubits, "if bit" * (len(qubits) < size))
