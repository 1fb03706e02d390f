"""The reader of OpenQASM 2, and of the part of OpenQASM 3 that is a fixed list of gates.

It opens no file, and knows the size of every expansion before making it.
"""

import reprlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from qassay import Invalid, within
from qassay_kit_gates._action import Circuits
from qassay_kit_gates._circuit import Angle, Circuit, Operation, Stored
from qassay_kit_gates._definitions import (
    BARRIER,
    Gate,
    define,
    expand,
    find_gate,
    read_signature,
    skip_global_phase,
)
from qassay_kit_gates._expressions import CONSTANTS, evaluate, read_expression
from qassay_kit_gates._registers import Registers
from qassay_kit_gates._standard import standard_gates
from qassay_kit_gates._statements import Statement, statements, unsupported
from qassay_kit_gates._tokens import Tokens

MOST_CHARACTERS = 4_000_000
MOST_STEPS = 1_000_000
"""Tokens read, and calls and arithmetic at every level of nesting down to the basic gates."""
LIBRARIES = ('"qelib1.inc"', '"stdgates.inc"')

Signatures = Mapping[str, tuple[int, int]]


def read_qasm(
    text: str, *, native: Signatures | None = None, stored: Collection[str] = ()
) -> Circuit:
    """Read a program, and expand the gates that it defines. Raises `Invalid`.

    `native` gives a device's own gates, each with its numbers of angles and qubits. A program may
    use them undeclared, and they are never expanded. `stored` names angles with unknown values.
    """
    _check_length(len(text))
    return _Reader(native or {}, stored, MOST_STEPS, _Memory()).read(text)


def read_circuits(
    action: Circuits, *, native: Signatures | None = None, stored: Collection[str] = ()
) -> list[Circuit]:
    """`read_qasm` for a job, whose circuits share the limits and must each measure something."""
    _check_length(sum(map(len, action.circuits)))
    circuits, steps_left, memory = [], MOST_STEPS, _Memory()
    for index, text in enumerate(action.circuits):
        with within("circuits", index):
            reader = _Reader(native or {}, stored, steps_left, memory)
            circuits.append(reader.read(text))
            if not circuits[-1].measured:
                raise Invalid("measures nothing; end it with, say, `measure q -> c;`")
        steps_left = reader.steps_left
    return circuits


def _check_length(characters: int) -> None:
    if characters > MOST_CHARACTERS:
        raise Invalid(f"{characters:,} characters of OpenQASM; allowed: {MOST_CHARACTERS:,} in all")


class _Applied(NamedTuple):
    operations: list[Operation]
    touched: set[int]
    steps: int


class _Memory:
    """What statements meant after some declarations. A job repeats a few, each read only once."""

    def __init__(self) -> None:
        self.applied: dict[str, _Applied] = {}
        self._later: defaultdict[tuple[str, str | None], _Memory] = defaultdict(_Memory)

    def after(self, declaration: Statement) -> "_Memory":
        return self._later[declaration.text, declaration.body]


class _Reader:
    def __init__(
        self, native: Signatures, stored: Collection[str], steps_left: int, memory: _Memory
    ) -> None:
        self.steps_left = steps_left
        self._native = {name: Gate(name, *signature) for name, signature in native.items()}
        self._built_in = {**standard_gates(), **self._native}
        self._gates = dict(self._built_in)
        self._names: dict[str, Angle] = {name: Stored(0.0, ((name, 1.0),)) for name in stored}
        self._names |= CONSTANTS
        self._qubits, self._bits = Registers("qubit"), Registers("bit")
        self._operations: list[Operation] = []
        self._measured: dict[int, int] = {}
        self._finished: set[int] = set()
        self._memory = memory

    def read(self, text: str) -> Circuit:
        for statement in statements(text):
            try:
                self._statement(statement)
            except Invalid as error:
                raise Invalid(f"line {statement.line}: {error.problem}") from None
        return Circuit(
            n_qubits=self._qubits.size,
            n_bits=self._bits.size,
            operations=tuple(self._operations),
            measured=dict(sorted(self._measured.items())),
        )

    def _statement(self, statement: Statement) -> None:
        if statement.body is None and (known := self._memory.applied.get(statement.text)):
            self._spend(known.steps)
            return self._append(known)
        tokens = Tokens(statement.text)
        self._spend(len(tokens))
        if tokens.next not in self._gates and (problem := unsupported(statement.text)):
            raise Invalid(problem)
        if statement.body is not None:
            tokens.expect("gate")
            # A definition takes about as long as twenty tokens, before its body is read.
            self._spend(20 + len(statement.body) // 2)
            self._memory = self._memory.after(statement)
            return self._declare(define(tokens, statement.body, self._gates, self._names))
        match tokens.next.lower():
            case "openqasm":
                tokens.take()
                if tokens.take().partition(".")[0] not in ("2", "3"):
                    raise Invalid("the version must be 2 or 3")
            case "include":
                tokens.take()
                if tokens.take().replace("'", '"') not in LIBRARIES:
                    raise Invalid(f"only {' and '.join(LIBRARIES)} can be included")
            case "qreg" | "qubit":
                self._qubits.declare(tokens)
                self._memory = self._memory.after(statement)
            case "creg" | "bit":
                self._bits.declare(tokens)
            case "opaque":
                # It stays without a definition unless the device has one, and only its use fails.
                tokens.take()
                read_signature(tokens)
            case "gphase":
                skip_global_phase(tokens, self._names)
            case word if word == "measure" or "=" in tokens:
                self._measure(tokens)
            case _:
                applied = self._apply(tokens)
                self._append(applied)
                # Naming a physical qubit also declares it.
                if not self._qubits.are_physical:
                    self._memory.applied[statement.text] = applied
        return tokens.end()

    def _declare(self, gate: Gate) -> None:
        """A program's own definition replaces a standard one, but not the device's."""
        name = reprlib.repr(gate.name)
        if own := self._native.get(gate.name):
            own.check(gate.n_angles, list(range(gate.n_qubits)))
        elif self._gates.get(gate.name) is not self._built_in.get(gate.name):
            raise Invalid(f"the gate {name} is defined twice")
        else:
            self._gates[gate.name] = gate

    def _apply(self, tokens: Tokens) -> _Applied:
        gate = find_gate(tokens, self._gates)
        angles = tuple(tokens.bracketed(lambda: evaluate(read_expression(tokens, self._names))))
        rows = [self._barrier(tokens)] if gate is BARRIER else self._qubits.broadcast(tokens)
        steps = sum(gate.size + len(row) // 4 for row in rows)
        self._spend(steps)
        operations: list[Operation] = []
        for row in rows:
            gate.check(len(angles), row)
            operations += expand(gate, tuple(row), angles, self._is_built_in)
        touched = {qubit for one in operations if one.name != "barrier" for qubit in one.qubits}
        return _Applied(operations, touched, steps)

    def _barrier(self, tokens: Tokens) -> list[int]:
        if not tokens.next:
            return list(range(self._qubits.size))
        operands = set(tokens.listed(lambda: self._qubits.operand(tokens)))
        return sorted(set().union(*operands))

    def _is_built_in(self, gate: Gate) -> bool:
        return self._built_in.get(gate.name) is gate

    def _spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise Invalid(
                f"too large: reading and expanding takes over {MOST_STEPS:,} steps in all"
            )

    def _append(self, applied: _Applied) -> None:
        self._check_unmeasured(applied.touched)
        self._operations += applied.operations

    def _check_unmeasured(self, qubits: set[int]) -> None:
        if again := qubits & self._finished:
            problem = f"qubit {min(again)} is used after its measurement"
            raise Invalid(f"{problem}; each qubit can be measured once, after its last gate")

    def _measure(self, tokens: Tokens) -> None:
        if tokens.next.lower() == "measure":
            tokens.take()
            qubits = self._qubits.operand(tokens)
            tokens.expect("->")
            bits = self._bits.operand(tokens)
        else:
            bits = self._bits.operand(tokens)
            tokens.expect("=")
            tokens.expect("measure")
            qubits = self._qubits.operand(tokens)
        if len(qubits) != len(bits):
            raise Invalid(f"{len(qubits)} qubit(s) are measured into {len(bits)} bit(s)")
        self._check_unmeasured(set(qubits))
        self._finished.update(qubits)
        self._measured.update(zip(bits, qubits, strict=True))
