"""Variances at any size, sampled at angles that are multiples of a quarter turn.

Such angles have the same second moments as uniform ones, and make the circuit Clifford, so a term
stays one string. In an angle θ, ⟨O⟩ = a + b·cos θ + c·sin θ, and the mean square of its derivative
is that of ⟨O⟩ − a: the part from the terms that anticommute with the rotation. Cross terms need no
special care.
"""

import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay_evaluator_trainability_frontier._audit.observables import Term
from qassay_evaluator_trainability_frontier._audit.reading import Program, Rotation, X

MAX_SAMPLES = 8192
MAX_WORK = 400_000_000
"""Samples × terms × gates, as if each term met every gate."""
FEWEST_SAMPLES = 512


@attrs.frozen
class Mean:
    """Of a quantity that is never negative, and is often zero."""

    value: float
    error: float
    step: float
    """What one sample may add, since a rare event that was never drawn leaves no spread."""

    @classmethod
    def of(cls, samples: NDArray[np.float64], largest: float) -> "Mean":
        size = len(samples)
        step = max(largest, float(samples.max())) / size
        return cls(float(samples.mean()), float(samples.std()) / math.sqrt(size), step)

    def bounds(self, z: float) -> tuple[float, float]:
        half = z * self.error
        return max(self.value - half - z * self.step, 0.0), self.value + half + z**2 * self.step


@attrs.frozen
class Sampled:
    loss: Mean
    gradient_sum: Mean
    """Of Var ∂⟨O⟩/∂θ over all the parameters."""
    seen_live: int
    """Parameters that were seen to have a gradient. Others may have one too."""


def sample(
    program: Program, terms: Sequence[tuple[float, Term]], rng: np.random.Generator
) -> Sampled:
    affordable = MAX_WORK // max(len(terms) * len(program.steps), 8 * program.n_parameters, 1)
    size = max(min(affordable, MAX_SAMPLES), FEWEST_SAMPLES)
    turns = rng.integers(4, size=(program.n_parameters, size), dtype=np.uint8)
    values, varying = np.zeros(size), np.zeros(turns.shape, np.float32)
    longest = 1
    for weight, term in terms:
        signs, clashes = _follow(program, term, turns)
        ended = np.flatnonzero(signs)
        values += weight * signs
        for parameter, clashed in clashes.items():
            varying[parameter, ended] += weight * signs[ended] * clashed[ended]
        longest = max(longest, len(clashes))
    squares = np.square(varying, out=varying)
    return Sampled(
        Mean.of((values - values.mean()) ** 2, 1.0),
        Mean.of(squares.sum(axis=0, dtype=np.float64), longest),
        int((squares > 1e-12).any(axis=1).sum()),
    )


def _follow(
    program: Program, term: Term, turns: NDArray[np.uint8]
) -> tuple[NDArray[np.int8], dict[int, NDArray[np.bool_]]]:
    """In each sample, the term's value, and whether it anticommuted with each rotation."""
    size = turns.shape[1]
    letters = {qubit: np.full(size, code, np.uint8) for qubit, code in term.items()}
    signs, clashes = np.ones(size, np.int8), {}
    for step in reversed(program.steps):
        if letters.keys().isdisjoint(step.qubits):
            continue
        codes = np.zeros(size, np.uint8)
        for place, qubit in enumerate(step.qubits):
            if qubit in letters:
                codes |= letters.pop(qubit) << 2 * place
        action = step.action
        if isinstance(step, Rotation):
            # A half turn negates just the strings that anticommute.
            if (clashed := action.signs[2].take(codes) < 0).any():
                clashes[step.parameter] = clashed
            codes |= turns[step.parameter] << 2 * len(step.qubits)
        signs *= action.signs.take(codes)
        images = action.images.take(codes)
        for place, qubit in enumerate(step.qubits):
            if (letter := np.asarray(images >> 2 * place & 3, np.uint8)).any():
                letters[qubit] = letter
    for letter in letters.values():
        signs[letter & X > 0] = 0
    return signs, clashes
