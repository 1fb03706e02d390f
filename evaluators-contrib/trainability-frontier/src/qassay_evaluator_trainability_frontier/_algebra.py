"""The nontrivial_algebra guardrail: one connected family, richer than free fermions.

It looks at the rotations' axes once every Clifford gate has been moved past them. Gates that
cancel, that idle on a known state, or that only follow the last rotation leave no mark there.
"""

from collections.abc import Iterable, Mapping

import attrs

from qassay import Checklist
from qassay_evaluator_trainability_frontier._structure import Structure, difference
from qassay_kit_pauli import Ansatz, LieAlgebra, PauliString, PauliSum, lie_algebra

NAME = "nontrivial_algebra"
LEAST_MAIN_PART = 0.25
"""Of the generators. Symmetry can split an honest algebra in two or three; blocks make many."""


@attrs.frozen
class Member:
    """One size of an ansatz family."""

    structure: Structure
    algebra: LieAlgebra


def check_algebra(
    ansatzes: Mapping[int, Ansatz], observables: Mapping[int, PauliSum], checklist: Checklist
) -> dict[int, Member]:
    sizes = sorted(ansatzes)
    readouts = {n: _readouts(observables[n], n) for n in sizes}
    generators = {n: ansatzes[n].generators(readouts[n]) for n in sizes}
    for n in sizes:
        pieces = max(_pieces(generators[n], n), _hidden_pieces(ansatzes[n], readouts[n]))
        if pieces > 1:
            detail = f"at {n} qubits, the gates that have any effect leave {pieces} unjoined groups"
            checklist.reject(NAME, f"{detail}; the interaction graph must be connected")

    structures = {n: Structure.of(ansatzes[n], len(generators[n])) for n in sizes}
    for n in reversed(sizes[:-1]):
        if problem := difference(structures[n], structures[sizes[-1]]):
            checklist.reject(NAME, f"the sizes are not one family. In {problem}")

    algebras = {n: _poorest(ansatzes[n], generators[n], readouts[n]) for n in sizes}
    for n, algebra in algebras.items():
        if algebra.dimension <= 4 * n**2:
            checklist.reject(
                NAME,
                f"at {n} qubits the Lie algebra's dimension is {algebra.dimension}, not above "
                f"4n² = {4 * n**2}: no richer than a product or free-fermion ansatz",
            )
        if algebra.parts[0] <= LEAST_MAIN_PART * sum(algebra.parts):
            detail = f"at {n} qubits the rotations form {len(algebra.parts)} blocks that commute"
            checklist.reject(NAME, f"{detail}; the interaction graph must be connected")
    pattern = structures[sizes[-1]].pattern
    checklist.passed(NAME, f"a connected {pattern} family, above 4n² at n = {sizes}")
    return {n: Member(structures[n], algebras[n]) for n in sizes}


def _poorest(ansatz: Ansatz, generators: Iterable[PauliString], readouts: PauliSum) -> LieAlgebra:
    """Of three forms with one state.

    Stripping one CX of a pair can hide free fermions, so the circuit as written counts too. And a
    stabilizer of the state, worked into an axis, can enrich an algebra and join its blocks.
    """
    algebras = [lie_algebra(generators)]
    if ansatz.stripped:
        algebras.append(lie_algebra(Ansatz(ansatz.circuit, strip=False).generators(readouts)))
    if (plain := ansatz.undressed()) is not ansatz:
        axes = plain.generators(readouts)
        algebra = lie_algebra(axes)
        # Undressing also takes out an honest symmetry, such as parity, and its copy of the algebra.
        copies = 2 if _flipped_qubits(axes) < ansatz.circuit.n_qubits else 1
        algebras.append(attrs.evolve(algebra, dimension=copies * algebra.dimension))
    return min(algebras, key=lambda algebra: algebra.dimension)


def _hidden_pieces(ansatz: Ansatz, readouts: PauliSum) -> int:
    """The groups that only stabilizers in the axes join."""
    n_qubits = ansatz.circuit.n_qubits
    if (plain := ansatz.undressed()) is ansatz:
        return 1
    if spectators := ansatz.known_qubits:
        return len(spectators) + 1
    axes = plain.generators(readouts)
    # An honest symmetry leaves one qubit of the undressed form on its own.
    return _pieces(axes, n_qubits) - (n_qubits - _flipped_qubits(axes))


def _flipped_qubits(generators: Iterable[PauliString]) -> int:
    """The rank of the bit flips."""
    basis: dict[int, int] = {}
    for string in generators:
        flip = sum(1 << qubit for qubit, letter in string if letter != "Z")
        while flip.bit_length() in basis:
            flip ^= basis[flip.bit_length()]
        if flip:
            basis[flip.bit_length()] = flip
    return len(basis)


def _readouts(observable: PauliSum, n_qubits: int) -> PauliSum:
    """The terms that fit, and Z on each qubit that they miss: a rotation must affect one."""
    terms = {string: w for string, w in observable.items() if string[-1][0] < n_qubits}
    missed = set(range(n_qubits)) - {qubit for string in terms for qubit, _ in string}
    return terms | {((qubit, "Z"),): 1.0 for qubit in missed}


def _pieces(generators: Iterable[PauliString], n_qubits: int) -> int:
    groups = [1 << qubit for qubit in range(n_qubits)]
    for joined in {sum(1 << qubit for qubit, _ in string) for string in generators}:
        touched = sum(group for group in groups if group & joined)
        groups = [touched, *(group for group in groups if not group & joined)]
    return len(groups)
