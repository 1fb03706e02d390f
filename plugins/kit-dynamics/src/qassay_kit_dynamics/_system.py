"""The propagator's public face: three ways to move a sweep of states through time."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from qassay_kit_dynamics._liouvillian import Complex, Real, from_real, liouvillian, to_real
from qassay_kit_dynamics._series import by_series, stack
from qassay_kit_dynamics._squaring import by_squaring, squaring_pays

# The fourth-order commutator-free Magnus step (Blanes and Moan, 2006): H is read at the two Gauss
# nodes, and each half of the step holds a blend of the two readings.
GAUSS_NODES = 0.5 + np.array([-1, 1]) * math.sqrt(3) / 6
BLEND = 0.5 + np.array([[1, -1], [-1, 1]]) * math.sqrt(3) / 3
STEPS_AT_ONCE = 128


class OpenSystem:
    """dρ/dt = -i[H(t), ρ] + Σ (J ρ J† - ½{J†J, ρ}), with H(t) = H₀ + Σ c_k(t) H_k.

    H is in radians per unit of time, and each jump operator J includes the root of its rate.
    Every method takes one density matrix, or one for each point of a sweep, and returns an array
    of (points, levels, levels). A duration or a coefficient is a number, or one for each point.
    `tolerance` bounds the first term left out of each series.
    """

    def __init__(
        self,
        hamiltonian: ArrayLike,
        *,
        controls: Sequence[ArrayLike] = (),
        jumps: Sequence[ArrayLike] = (),
        tolerance: float = 1e-10,
    ) -> None:
        static, *driven = (np.asarray(term, complex) for term in (hamiltonian, *controls))
        losses = [np.asarray(jump, complex) for jump in jumps]
        self._shape = (len(static), len(static))
        for operator in (static, *driven, *losses):
            if operator.shape != self._shape or not np.isfinite(operator).all():
                raise ValueError(f"every operator must be a finite matrix of shape {self._shape}")
        if not all(_is_hermitian(term) for term in (static, *driven)):
            raise ValueError("the Hamiltonian and each control must be Hermitian")
        self._matrices = [liouvillian(static, losses), *map(liouvillian, driven)]
        self._stack = stack(self._matrices)
        self._tolerance = tolerance

    def hold(
        self, states: ArrayLike, duration: ArrayLike, coefficients: Sequence[ArrayLike] = ()
    ) -> Complex:
        """Keep the coefficients constant. The cost of a long hold grows as its logarithm."""
        vectors, times = self._vectors(states), _durations(duration)
        weights = self._weights(coefficients, segments=1)[0]
        (points,) = np.broadcast_shapes(vectors.shape[:1], times.shape, weights.shape[1:])
        rate = float((self._stack.norms @ np.abs(weights)).max())
        ticks, rest = np.divmod(np.broadcast_to(times * rate, points), 1.0)
        if squaring_pays(self._stack, vectors.shape[1], ticks.max(), points, weights.shape[1]):
            vectors = np.broadcast_to(vectors, (points, vectors.shape[1]))
            vectors = by_squaring(self._matrices, vectors, weights / rate, ticks)
            times = rest / rate
        return from_real(self._advance(vectors, (weights * times)[None]))

    def play(
        self, states: ArrayLike, sample_time: ArrayLike, samples: Sequence[ArrayLike]
    ) -> Complex:
        """Hold each sample in turn, as a waveform generator does.

        Each control gets an array of (samples, points) or (samples, 1), or a constant.
        """
        areas = self._weights(samples) * _durations(sample_time)
        return from_real(self._advance(self._vectors(states), areas))

    def drive(
        self,
        states: ArrayLike,
        duration: ArrayLike,
        envelope: Callable[[Real], Sequence[ArrayLike]],
        *,
        steps: int,
    ) -> Complex:
        """Follow smooth coefficients, with an error that falls as the fourth power of `steps`.

        `envelope` gets a column of fractions of the duration, and returns samples as for `play`.
        A step should resolve the envelope, and span no more than about two radians of the fastest
        transition that is driven.
        """
        if steps < 1:
            raise ValueError(f"steps must be at least 1, not {steps}")
        vectors, half_step = self._vectors(states), _durations(duration) / (2 * steps)
        for first in range(0, steps, STEPS_AT_ONCE):
            starts = np.arange(first, min(first + STEPS_AT_ONCE, steps))
            fractions = (starts[:, None] + GAUSS_NODES).reshape(-1, 1) / steps
            readings = self._weights(envelope(fractions), segments=len(fractions))
            blends = BLEND @ readings.reshape(len(starts), 2, -1)
            vectors = self._advance(vectors, blends.reshape(readings.shape) * half_step)
        return from_real(vectors)

    def _vectors(self, states: ArrayLike) -> Real:
        matrices = np.array(states, complex, ndmin=3)
        if matrices.shape[1:] != self._shape or not _is_hermitian(matrices):
            raise ValueError(f"each state must be a Hermitian matrix of shape {self._shape}")
        return to_real(matrices)

    def _weights(self, coefficients: Sequence[ArrayLike], segments: int | None = None) -> Real:
        """The weight of every matrix, H₀'s being 1, as (segments, matrices, points)."""
        if len(coefficients) != len(self._matrices) - 1:
            raise ValueError(f"give one coefficient for each of {len(self._matrices) - 1} controls")
        ones = np.ones((segments or 1, 1))
        weights = np.stack(np.broadcast_arrays(ones, *coefficients), axis=1)
        if weights.ndim != 3 or len(weights) != (segments or len(weights)):
            raise ValueError("a coefficient has too many axes")
        if np.iscomplexobj(weights) or not np.isfinite(weights).all():
            raise ValueError("coefficients must be real and finite")
        return weights

    def _advance(self, vectors: Real, areas: Real) -> Real:
        (points,) = np.broadcast_shapes(vectors.shape[:1], areas.shape[2:])
        vectors = np.broadcast_to(vectors, (points, vectors.shape[1]))
        areas = np.broadcast_to(areas, (*areas.shape[:2], points))
        return by_series(self._stack, vectors, areas, self._tolerance)


def _durations(duration: ArrayLike) -> Real:
    times = np.array(duration, float, ndmin=1)
    if times.ndim != 1 or not (np.isfinite(times) & (times >= 0)).all():
        raise ValueError("a duration must be finite and not negative: one, or one for each point")
    return times


def _is_hermitian(matrices: Complex) -> bool:
    skew = np.abs(matrices - matrices.conj().swapaxes(-1, -2)).max()
    return bool(skew <= 1e-9 * np.abs(matrices).max())
