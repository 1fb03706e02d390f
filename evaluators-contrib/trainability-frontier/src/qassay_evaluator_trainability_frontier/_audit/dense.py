"""Plain state vectors, on all the qubits or on a term's light cone."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qassay_evaluator_trainability_frontier._audit.observables import Term
from qassay_evaluator_trainability_frontier._audit.reading import (
    Clifford,
    Matrix,
    Program,
    Rotation,
    pauli,
)

MAX_QUBITS = 12
MAX_WORK = 200_000_000
"""Amplitudes × gates, over the light cones of all the terms."""
_ROUNDING = 1e-11

State = NDArray[np.complex128]
"""An axis for each qubit."""
Angles = NDArray[np.float64]
Terms = Sequence[tuple[float, Term]]


def state_of(program: Program, angles: Angles) -> State:
    state = np.zeros((2,) * program.n_qubits, np.complex128)
    state.flat[0] = 1
    for step in program.steps:
        state = _applied(_matrix(step, angles), step.qubits, state)
    return state


def live_parameters(program: Program, terms: Terms, rng: np.random.Generator) -> int:
    """How many have a gradient at a random point, by the adjoint method."""
    angles = rng.uniform(0, 2 * np.pi, program.n_parameters)
    ket = state_of(program, angles)
    bra = np.sum([weight * _observed(term, ket) for weight, term in terms], axis=0)
    live = 0
    for step in reversed(program.steps):
        if isinstance(step, Rotation):
            turned = _applied(pauli(step.axis, len(step.qubits)), step.qubits, ket)
            live += bool(abs(np.vdot(bra, turned).imag) > _ROUNDING)
        inverse = _matrix(step, angles).conj().T
        ket, bra = _applied(inverse, step.qubits, ket), _applied(inverse, step.qubits, bra)
    return live


def unentangled_cut(program: Program, rng: np.random.Generator) -> int | None:
    """A number of leading qubits with which the rest are not entangled, if there is one."""
    state = state_of(program, rng.uniform(0, 2 * np.pi, program.n_parameters))
    for cut in range(1, program.n_qubits):
        if np.linalg.svd(state.reshape(2**cut, -1), compute_uv=False)[1] < _ROUNDING:
            return cut
    return None


def expectation(program: Program, terms: Terms, angles: Angles) -> float | None:
    """None if the light cones are too wide."""
    if program.n_qubits <= MAX_QUBITS:
        state = state_of(program, angles)
        return sum(weight * float(np.vdot(state, _observed(t, state)).real) for weight, t in terms)
    cones = [light_cone(program, term) for _, term in terms]
    if sum(len(steps) << len(qubits) for qubits, steps in cones) > MAX_WORK:
        return None
    total = 0.0
    for (weight, term), (qubits, steps) in zip(terms, cones, strict=True):
        state = np.zeros((2,) * len(qubits), np.complex128)
        state.flat[0] = 1
        for step in steps:
            state = _applied(_matrix(step, angles), [qubits.index(q) for q in step.qubits], state)
        moved = {qubits.index(qubit): code for qubit, code in term.items()}
        total += weight * float(np.vdot(state, _observed(moved, state)).real)
    return total


def light_cone(
    program: Program, term: Term, *, geometric: bool = False
) -> tuple[list[int], list[Clifford | Rotation]]:
    """Its qubits and gates. Unless `geometric`, gates that commute with every string are out."""
    letters = {qubit: {code} for qubit, code in term.items()}
    steps = []
    for step in reversed(program.steps):
        if letters.keys().isdisjoint(step.qubits):
            continue
        codes = [0]
        for place, qubit in enumerate(step.qubits):
            codes = [code | new << 2 * place for code in codes for new in letters.get(qubit, {0})]
        images = step.action.images[:, codes]
        if geometric or (images != codes).any() or (step.action.signs[:, codes] < 0).any():
            steps.append(step)
            for place, qubit in enumerate(step.qubits):
                letters[qubit] = set((images >> 2 * place & 3).ravel().tolist())
    return sorted(letters), steps[::-1]


def _matrix(step: Clifford | Rotation, angles: Angles) -> Matrix:
    if isinstance(step, Clifford):
        return step.matrix
    half, width = (step.offset + step.weight * angles[step.parameter]) / 2, len(step.qubits)
    return np.asarray(np.cos(half) * pauli(0, width) - 1j * np.sin(half) * pauli(step.axis, width))


def _observed(term: Term, state: State) -> State:
    for qubit, code in term.items():
        state = _applied(pauli(code, 1), [qubit], state)
    return state


def _applied(matrix: Matrix, qubits: Sequence[int], state: State) -> State:
    # In a matrix's index, the first qubit is the least significant bit.
    front = range(len(qubits))
    moved = np.moveaxis(state, qubits[::-1], front)
    product = (matrix @ moved.reshape(len(matrix), -1)).reshape(moved.shape)
    return np.moveaxis(product, front, qubits[::-1])
