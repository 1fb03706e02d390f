"""Reads flat Clifford+T OpenQASM 2, in time linear in its length.

Qiskit's reader rounds angles to floats, and builds a register of any size before it can be
refused. This one knows a fixed set of gates, so a name always means the gate that it is priced as.
"""

import re
from collections.abc import Iterator

from qassay import Invalid
from qassay_tasks_deviceless.t_count.angles import steps_of
from qassay_tasks_deviceless.t_count.gates import (
    CLIFFORDS,
    T_GATES,
    TWO_QUBIT_COST,
    Gate,
    gate,
    t_count,
)

MOST_CHARACTERS = 1_000_000
MOST_STATEMENTS = 20_000
MOST_T_GATES = 1000
MOST_SPELLINGS = 1000
"""Of angles. Tools use a few dozen, and each costs an exact evaluation."""

_ANGLES = dict.fromkeys([*CLIFFORDS, *T_GATES], 0)
_ANGLES |= {"rz": 1, "p": 1, "u1": 1, "rx": 1, "ry": 1, "u2": 2, "u3": 3, "u": 3}
_Z_ROTATIONS = ((), ("t",), ("s",), ("s", "t"), ("z",), ("z", "t"), ("sdg",), ("tdg",))
_REFUSED = {
    "gate": "gate definitions are not allowed; write their gates out in place",
    "opaque": "opaque gates are not allowed",
    "measure": "measurement is not allowed; the circuit must be unitary",
    "reset": "reset is not allowed; the circuit must be unitary",
    "if": "conditionals are not allowed; the circuit must be unitary",
}
_STATEMENT = re.compile(r"([A-Za-z]\w*+) ?(?:\((.*)\))? ?(.*)", re.ASCII)
_INDEXED = re.compile(r" ?([A-Za-z_]\w*+) ?\[ ?(\d{1,9}) ?\] ?", re.ASCII)


def read_qasm(text: str, n_qubits: int) -> list[Gate]:
    """The gates of a circuit on exactly `n_qubits`, with rotations written as fixed gates."""
    reader = _Reader(n_qubits)
    for count, (line, statement) in enumerate(_statements(text), start=1):
        if count > MOST_STATEMENTS:
            raise Invalid(f"the circuit has more than {MOST_STATEMENTS} statements")
        try:
            reader.read(statement)
        except Invalid as fault:
            raise Invalid(f"line {line}, {statement[:40]!a}: {fault}") from None
    if reader.declared != n_qubits:
        raise Invalid(f"the circuit declares {reader.declared} qubits, and must have {n_qubits}")
    if (count := t_count(reader.gates)) > MOST_T_GATES:
        raise Invalid(f"the circuit has {count} T gates; allowed: at most {MOST_T_GATES}")
    return reader.gates


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each statement with single spaces, and the line on which it starts."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    *pieces, tail = re.sub(r"//.*", "", text).split(";")
    line = 1
    for piece in pieces:
        if words := piece.split():
            yield line + piece.count("\n", 0, piece.index(words[0])), " ".join(words)
        line += piece.count("\n")
    if tail.strip():
        raise Invalid(f"the last statement, {tail.strip()[:40]!a}, does not end in a semicolon")


class _Reader:
    def __init__(self, n_qubits: int) -> None:
        self.gates: list[Gate] = []
        self.declared = 0
        self._n_qubits = n_qubits
        self._registers: dict[str, range] = {}
        self._spellings: dict[str, int] = {}

    def read(self, statement: str) -> None:
        parts = _STATEMENT.fullmatch(statement)
        if parts is None:
            raise Invalid("this is not OpenQASM 2")
        word, angles, rest = parts[1].lower(), parts[2] or "", parts[3]
        if word in _ANGLES:
            self._apply(word, angles, rest)
        elif word in _REFUSED:
            raise Invalid(_REFUSED[word])
        elif word == "openqasm":
            if rest not in ("2", "2.0"):
                raise Invalid("the first statement must be `OPENQASM 2.0;`")
        elif word == "include":
            if rest not in ('"qelib1.inc"', "'qelib1.inc'"):
                raise Invalid('only "qelib1.inc" may be included, and a semicolon must follow')
        elif word == "qreg":
            self._declare(*_indexed(rest))
        elif word == "creg":
            _indexed(rest)
        elif word == "barrier":
            for operand in rest.split(","):
                if operand.strip() not in self._registers:
                    self._qubit(operand)
        else:
            raise Invalid(f"this gate is not allowed; decompose it into {', '.join(_ANGLES)}")

    def _declare(self, name: str, size: int) -> None:
        if name in self._registers:
            raise Invalid("this register is declared twice")
        if self.declared + size > self._n_qubits:
            raise Invalid(f"the circuit must have {self._n_qubits} qubits, with no ancillas")
        self._registers[name] = range(self.declared, self.declared + size)
        self.declared += size

    def _apply(self, name: str, angles: str, operands: str) -> None:
        texts = angles.split(",") if angles.strip() else []
        if len(texts) != _ANGLES[name]:
            raise Invalid(f"{name} takes {_ANGLES[name]} angle(s), and has {len(texts)}")
        width = 2 if name in TWO_QUBIT_COST else 1
        qubits = tuple(self._qubit(operand) for operand in operands.split(",", width))
        if len(qubits) != width or len(set(qubits)) != width:
            raise Invalid(f"{name} acts on {('one qubit', 'two different qubits')[width - 1]}")
        if texts:
            names = _rotation(name, [self._steps(text.strip().lower()) for text in texts])
            self.gates += [gate(each, *qubits) for each in names]
        else:
            self.gates.append(Gate(name, qubits))

    def _qubit(self, operand: str) -> int:
        if operand.strip() in self._registers:
            raise Invalid("a gate on a whole register is not allowed; write one for each qubit")
        name, index = _indexed(operand)
        if index >= len(self._registers.get(name, ())):
            raise Invalid(f"no qubit {name[:40]}[{index}] has been declared")
        return self._registers[name][index]

    def _steps(self, text: str) -> int:
        if text not in self._spellings:
            if len(self._spellings) == MOST_SPELLINGS:
                raise Invalid(f"angles are written in more than {MOST_SPELLINGS} different ways")
            self._spellings[text] = steps_of(text)
        return self._spellings[text]


def _indexed(text: str) -> tuple[str, int]:
    parts = _INDEXED.fullmatch(text)
    if parts is None:
        raise Invalid(
            f"expected something like q[3], and found {text[:40]!a}; "
            "is a comma or semicolon missing?"
        )
    return parts[1], int(parts[2])


def _rotation(name: str, steps: list[int]) -> tuple[str, ...]:
    """Fixed gates with the same effect up to a global phase. Each odd angle gives one T."""
    if name == "u2":
        return _rotation("u3", [2, *steps])
    if name in ("u3", "u"):
        theta, phi, lam = steps
        if theta == 0:
            return _Z_ROTATIONS[(phi + lam) % 8]
        return (*_Z_ROTATIONS[lam], *_rotation("ry", [theta]), *_Z_ROTATIONS[phi])
    about_z = _Z_ROTATIONS[steps[0]]
    if name == "rx":
        return ("h", *about_z, "h")
    if name == "ry":
        return ("sx", *about_z, "sxdg")
    return about_z
