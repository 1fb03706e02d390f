"""Smaller sizes made from the largest circuit, so that a program has no say in them.

The family check has tolerances, within which small sizes could be spoilt to flatten the slope.
"""

from collections.abc import Callable

import attrs

from qassay_evaluator_trainability_frontier._structure import Structure, difference
from qassay_kit_circuits import Circuit
from qassay_kit_pauli import Ansatz

Qubits = tuple[int, ...]


def cut_down(largest: Ansatz, structure: Structure, built: Ansatz) -> Ansatz | None:
    """The largest at the size of `built`. None if it is `built` again, or no fair likeness."""
    n_qubits = built.circuit.n_qubits
    removed = structure.n_qubits - n_qubits
    if structure.pattern in ("all_to_all", "long_range"):
        cut = _moved(largest.circuit, n_qubits, lambda qubits: qubits)
    elif removed % 2:
        return None  # The seam would break a wall of bricks.
    else:
        cut = _moved(largest.circuit, n_qubits, lambda qubits: _spliced(qubits, n_qubits, removed))
    if _layout(cut) == _layout(built.circuit):
        return None
    ansatz = Ansatz(cut)
    # Bonds whose length grows with the size are lost in a cut.
    if structure.pattern == "long_range" and difference(
        Structure.of(ansatz, len(ansatz.generators())),
        Structure.of(largest, len(largest.generators())),
    ):
        return None
    return ansatz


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
