"""The standard gates, and their lowering to five."""

import functools
from collections.abc import Collection, Mapping
from importlib import resources

import attrs

from qassay_kit_gates._circuit import Circuit, Operation
from qassay_kit_gates._definitions import BARRIER, Gate, define, expand
from qassay_kit_gates._expressions import CONSTANTS
from qassay_kit_gates._statements import statements
from qassay_kit_gates._tokens import Tokens

_BASIC = (Gate("id", 0, 1), Gate("rz", 1, 1), Gate("sx", 0, 1), Gate("x", 0, 1), Gate("cx", 0, 2))


@functools.cache
def standard_gates() -> Mapping[str, Gate]:
    gates = {gate.name: gate for gate in (*_BASIC, BARRIER, Gate("reset", 0, 1))}
    text = resources.files(__package__).joinpath("standard.inc").read_text(encoding="utf-8")
    for statement in statements(text):
        gate = define(
            Tokens(statement.text.removeprefix("gate")), statement.body or "", gates, CONSTANTS
        )
        gates[gate.name] = gate
    # The language's own two stay what they are, whatever a program calls u and cx.
    gates |= {"U": gates["u"], "CX": gates["cx"]}
    return {name: gate for name, gate in gates.items() if not name.startswith("_")}


def lower(circuit: Circuit, *, keep: Collection[str] = ()) -> Circuit:
    """Write each standard gate, but those in `keep`, in id, rz, sx, x and cx. Raises `Invalid`.

    Nothing is merged or cancelled. Barriers are dropped; resets and a device's own gates stay.
    """
    kept = frozenset(keep)
    parts = {
        operation: _lowered(operation, kept) for operation in dict.fromkeys(circuit.operations)
    }
    operations = tuple(part for operation in circuit.operations for part in parts[operation])
    return attrs.evolve(circuit, operations=operations)


@functools.lru_cache(maxsize=4096)
def _lowered(operation: Operation, keep: frozenset[str]) -> tuple[Operation, ...]:
    gate = standard_gates().get(operation.name)
    if gate is None:
        return (operation,)
    if gate is BARRIER:
        return ()
    return tuple(expand(gate, operation.qubits, operation.angles, lambda one: one.name in keep))
