"""Adds up the terms' variances. Where strings were dropped, the sums are rigorous intervals."""

import math
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Estimate
from qassay_kit_pauli._cones import Groups

if TYPE_CHECKING:
    from qassay_kit_pauli._runs import Spread


@attrs.frozen(eq=False, kw_only=True)
class Variances:
    """Over uniform independent angles. An inexact estimate's value is its lower bound."""

    loss: Estimate
    """Var⟨O⟩."""
    gradients_low: NDArray[np.float64]
    """For each parameter, the least that Var ∂⟨O⟩/∂θ can be. θ is its rotation's angle."""
    gradients_high: NDArray[np.float64]
    repeats: NDArray[np.bool_]
    """Whether each parameter only adds to the angle of an earlier rotation."""
    finished: bool
    """Whether every term was taken to the start of the circuit, with or without dropping."""

    @property
    def exact(self) -> bool:
        return self.loss.method == "exact"

    @property
    def mean_gradient(self) -> Estimate:
        """The mean over the parameters whose gradient is not identically zero."""
        return self._mean(self.gradients_low, self.gradients_high)

    @property
    def mean_distinct_gradient(self) -> Estimate:
        """The same, but rotations that merge into one count once, so repeats cannot tilt it."""
        return self._mean(self.gradients_low[~self.repeats], self.gradients_high[~self.repeats])

    def _mean(self, lows: NDArray[np.float64], highs: NDArray[np.float64]) -> Estimate:
        surely, possibly = int(np.count_nonzero(lows)), int(np.count_nonzero(highs))
        low = math.fsum(lows) / max(possibly, 1)
        if self.exact:
            return Estimate.exact(low)
        high = min(math.fsum(highs) / max(surely, 1), highs.max(initial=0))
        return Estimate(low, low, max(low, high), self.loss.method)


def summed(
    terms: Iterable[tuple[float, Groups, "Spread | None"]],
    parameters: Sequence[int],
    n_parameters: int,
) -> Variances:
    """From each term's coefficient, rotations and result, and each rotation's parameter."""
    low, slack = np.zeros(n_parameters), np.zeros(n_parameters)
    repeats = np.zeros(n_parameters, np.bool_)
    variance = dropped = 0.0
    finished = True
    for coefficient, groups, spread in terms:
        weight = coefficient**2
        touched = [parameters[rotation] for group in groups for rotation in group]
        if not touched:
            continue
        repeats[[parameters[rotation] for group in groups for rotation in group[1:]]] = True
        # No string adds more than its weight, to the variance or to any gradient's.
        lost = weight * (spread.dropped if spread else 1.0)
        dropped += lost
        slack[touched] += lost
        if spread:
            variance += weight * spread.variance
            low[touched] += weight * np.repeat(spread.gradients, [len(g) for g in groups])
        else:
            finished = False
    method = "rigorous bounds" if dropped else "exact"
    return Variances(
        loss=Estimate(variance, variance, variance + dropped, method),
        gradients_low=low,
        gradients_high=low + slack,
        repeats=repeats,
        finished=finished,
    )
