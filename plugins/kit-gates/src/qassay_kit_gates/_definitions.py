"""Gates that are defined by other gates, and their expansion."""

import reprlib
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import attrs

from qassay import Invalid, did_you_mean
from qassay_kit_gates._circuit import Angle, Operation
from qassay_kit_gates._expressions import DEEPEST, Expression, evaluate, read_expression
from qassay_kit_gates._tokens import Tokens

ALIASES = {"cnot": "cx", "toffoli": "ccx", "phase": "p", "cphase": "cp", "i": "id"}


class Call(NamedTuple):
    gate: "Gate"
    angles: list[Expression]
    qubits: list[int]
    """Positions among the caller's."""


@attrs.frozen(eq=False, repr=False)
class Gate:
    name: str
    n_angles: int
    n_qubits: int
    body: tuple[Call, ...] | None = None
    size: int = 1
    """The calls and the terms of arithmetic in a full expansion, known before any is made."""
    depth: int = 0

    def check(self, n_angles: int, qubits: list[int]) -> None:
        if self is not BARRIER and (n_angles, len(qubits)) != (self.n_angles, self.n_qubits):
            takes = f"{self.n_angles} angle(s) and {self.n_qubits} qubit(s)"
            raise Invalid(f"{self.name:.30} takes {takes}, and got {n_angles} and {len(qubits)}")
        if self is not BARRIER and len(set(qubits)) < len(qubits):
            raise Invalid(f"{self.name:.30} is given one qubit twice")


BARRIER = Gate("barrier", 0, 0)


def find_gate(tokens: Tokens, gates: Mapping[str, Gate]) -> Gate:
    if "@" in tokens:
        raise Invalid(
            "modifiers such as `inv @` and `ctrl @` are not supported; write the gate out"
        )
    name = tokens.name()
    for spelling in (name, name.lower(), ALIASES.get(name.lower(), "")):
        if spelling in gates:
            return gates[spelling]
    hint = did_you_mean(name[:30], list(gates)[:200])
    raise Invalid(f"the gate {reprlib.repr(name)} has no definition. {hint}".strip())


def read_signature(tokens: Tokens) -> tuple[str, list[str], list[str]]:
    """A gate's name, and the names of its angles and its qubits."""
    name, angles, qubits = tokens.name(), tokens.bracketed(tokens.name), tokens.listed(tokens.name)
    tokens.end()
    if len({*angles, *qubits}) < len(angles) + len(qubits):
        raise Invalid(f"the gate {reprlib.repr(name)} gives two arguments one name")
    return name, angles, qubits


def define(head: Tokens, body: str, gates: Mapping[str, Gate], names: Mapping[str, Angle]) -> Gate:
    """A body can call only gates that exist already, so no gate can call itself."""
    name, angles, qubits = read_signature(head)
    scopes: list[Any] = [{angle: place for place, angle in enumerate(angles)}, names]
    scope, places = ChainMap(*scopes), {qubit: place for place, qubit in enumerate(qubits)}
    calls = []
    for tokens in map(Tokens, body.split(";")):
        if tokens.next == "gphase":
            skip_global_phase(tokens, scope)
        elif tokens.next:
            calls.append(_call(tokens, gates, scope, places))
    depth = 1 + max((call.gate.depth for call in calls), default=0)
    if depth > DEEPEST:
        raise Invalid(f"gate definitions are nested more than {DEEPEST} deep")
    size = sum(c.gate.size + sum(map(len, c.angles)) // 2 + len(c.qubits) // 4 for c in calls)
    return Gate(name, len(angles), len(qubits), tuple(calls), 1 + size, depth)


def skip_global_phase(tokens: Tokens, names: Mapping[str, Angle | int]) -> None:
    """It has no effect, but is read to its end: a missing ';' would hide the next statement."""
    tokens.take()
    tokens.bracketed(lambda: read_expression(tokens, names))
    tokens.end()


def _call(
    tokens: Tokens,
    gates: Mapping[str, Gate],
    scope: Mapping[str, Angle | int],
    places: Mapping[str, int],
) -> Call:
    def qubit() -> int:
        if tokens.next not in places:
            raise tokens.unexpected("one of the gate's own qubits")
        return places[tokens.take()]

    gate = find_gate(tokens, gates)
    angles = tokens.bracketed(lambda: read_expression(tokens, scope))
    qubits = tokens.listed(qubit)
    tokens.end()
    gate.check(len(angles), qubits)
    return Call(gate, angles, qubits)


def expand(
    gate: Gate, qubits: tuple[int, ...], angles: tuple[Angle, ...], keep: Callable[[Gate], bool]
) -> Iterator[Operation]:
    if gate.body is None or keep(gate):
        yield Operation(gate.name, qubits, angles)
        return
    for call in gate.body:
        inner = tuple(evaluate(expression, angles) for expression in call.angles)
        yield from expand(call.gate, tuple(qubits[k] for k in call.qubits), inner, keep)
