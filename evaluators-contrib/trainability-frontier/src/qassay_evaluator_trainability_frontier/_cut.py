"""Smaller sizes made from the largest circuit, so that a program has no say in them.

The family check has tolerances, within which small sizes could be spoilt to flatten the slope.
"""

from collections.abc import Callable

import attrs

from qassay_evaluator_trainability_frontier._structure import Structure, difference
from qassay_kit_circuits import Circuit
from qassay_kit_pauli import Ansatz

_LOCAL_REACH = 3

Qubits = tuple[int, ...]


def cut_down(largest: Ansatz, structure: Structure, built: Ansatz) -> Ansatz | None:
    """The largest at the size of `built`. None if it is `built` again, or no fair likeness."""
    n_qubits = built.circuit.n_qubits
    removed = structure.n_qubits - n_qubits
    if structure.pattern in ("all_to_all", "long_range"):
        # The first qubits of a star, a tree or a complete graph are one again.
        cut = _moved(largest.circuit, n_qubits, lambda qubits: qubits)
        if _layout(cut) == _layout(built.circuit):
            return None
        if not difference(_structure(ansatz := Ansatz(cut)), _structure(largest)):
            return ansatz
    if removed % 2:
        return None  # The seam would break a wall of bricks.
    reach = _LOCAL_REACH if structure.pattern in ("all_to_all", "long_range") else structure.reach

    def place(qubits: Qubits) -> Qubits:
        length = max(qubits) - min(qubits)
        is_local = min(length, structure.n_qubits - length) <= reach
        return (_spliced if is_local else _shrunk)(qubits, n_qubits, removed)

    cut = _moved(largest.circuit, n_qubits, place)
    return None if _layout(cut) == _layout(built.circuit) else Ansatz(cut)


def _structure(ansatz: Ansatz) -> Structure:
    return Structure.of(ansatz, len(ansatz.generators()))


def _shrunk(qubits: Qubits, n_qubits: int, removed: int) -> Qubits:
    """A long bond keeps its share of the chain. Of those that land together, the first is kept."""
    places = [divmod(qubit * n_qubits, n_qubits + removed) for qubit in qubits]
    moved = tuple(place for place, _ in places)
    is_first = places[0][1] < n_qubits
    return moved if is_first and len(set(moved)) == len(moved) else ()


def _spliced(qubits: Qubits, n_qubits: int, removed: int) -> Qubits:
    """Where a gate goes when the middle is taken out of a chain or ring. Empty if nowhere."""
    seam = n_qubits // 2
    if 2 * (max(qubits) - min(qubits)) > n_qubits + removed:
        if not min(qubits) < seam <= max(qubits) - removed:
            return ()
        return tuple(qubit - removed * (qubit >= seam) for qubit in qubits)
    if min(qubits) < seam:
        return qubits
    return tuple(qubit - removed for qubit in qubits) if min(qubits) >= seam + removed else ()


def _moved(circuit: Circuit, n_qubits: int, place: Callable[[Qubits], Qubits]) -> Circuit:
    gates = (attrs.evolve(gate, qubits=place(gate.qubits)) for gate in circuit.gates)
    kept = tuple(gate for gate in gates if gate.qubits and max(gate.qubits) < n_qubits)
    return Circuit(n_qubits, kept, circuit.n_parameters)


def _layout(circuit: Circuit) -> list[tuple[str, Qubits, list[int | None]]]:
    return [(g.name, g.qubits, [angle.eighths for angle in g.angles]) for g in circuit.gates]
