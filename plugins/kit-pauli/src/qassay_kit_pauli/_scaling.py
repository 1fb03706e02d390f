"""How the gradient variance falls with size: as 2^(−βn), or as n^(−α)."""

import math
from collections.abc import Iterable, Sequence
from typing import Literal

import attrs
import numpy as np

from qassay import Estimate, student_t95
from qassay_kit_circuits import Circuit
from qassay_kit_pauli._ansatz import Ansatz
from qassay_kit_pauli._landscape import Landscape, Limits
from qassay_kit_pauli._observables import observable_at

Verdict = Literal["exponential", "polynomial", "inconclusive"]

FEWEST_TO_FIT = 4
INFORMATIVE_RATIO = 2.0
INEXACT_WEIGHT = 0.25
DECISIVE_AIC = 4.0
"""The lead in Akaike's criterion at which one law is preferred."""
_ROUNDING = 1e-18
"""A sum of squared residuals, in bits, that is only rounding."""


@attrs.frozen(kw_only=True)
class Point:
    n_qubits: int
    loss_variance: Estimate
    gradient_variance: Estimate
    """The mean over the parameters whose gradient is not identically zero."""
    exact: bool

    @classmethod
    def of(cls, landscape: Landscape, *, distinct: bool = False) -> "Point":
        """With `distinct`, rotations that merge into one count once in the mean."""
        variances = landscape.variances
        n_qubits = landscape.ansatz.circuit.n_qubits
        gradient = variances.mean_distinct_gradient if distinct else variances.mean_gradient
        return cls(
            n_qubits=n_qubits,
            loss_variance=variances.loss,
            gradient_variance=gradient,
            exact=variances.exact,
        )

    @property
    def informative(self) -> bool:
        """Whether the gradient variance is known to be above zero, and to a factor of two."""
        return 0 < self.gradient_variance.high <= INFORMATIVE_RATIO * self.gradient_variance.low


@attrs.frozen(kw_only=True)
class Study:
    points: tuple[Point, ...]
    """From the smallest size."""
    method: Literal["fit", "secant", "undefined"]
    """A secant is the steepest fall that the end points' bounds allow, and has no interval."""
    beta: Estimate | None = None
    """Bits lost for each qubit. None, like `alpha`, if the method is undefined."""
    alpha: Estimate | None = None
    """Bits lost for each doubling of the size."""
    verdict: Verdict = "inconclusive"


def scaling_study(
    circuits: Iterable[Circuit], observable: str, *, limits: Limits | None = None
) -> Study:
    """Of one circuit for each size. The observable is as for `observable_at`."""
    landscapes = (
        Landscape(Ansatz(circuit), observable_at(observable, circuit.n_qubits), limits=limits)
        for circuit in circuits
    )
    return fit_scaling(map(Point.of, landscapes))


def fit_scaling(points: Iterable[Point]) -> Study:
    ordered = tuple(sorted(points, key=lambda point: point.n_qubits))
    if len({point.n_qubits for point in ordered}) < len(ordered):
        raise ValueError("two points have the same size")
    usable = [point for point in ordered if point.informative]
    # Without the largest size, a fit would vouch for a variance that may have collapsed there.
    if len(usable) < FEWEST_TO_FIT or not ordered[-1].informative:
        return _secant(ordered)
    sizes = [float(point.n_qubits) for point in usable]
    beta, exponential = _fit(sizes, usable)
    alpha, polynomial = _fit([math.log2(size) for size in sizes], usable)
    lead = len(usable) * math.log((polynomial + _ROUNDING) / (exponential + _ROUNDING))
    verdict: Verdict = "inconclusive"
    # A variance that surely does not fall is no plateau, whichever curve is the nearer.
    if lead < -DECISIVE_AIC or alpha.high < 1e-9:
        verdict = "polynomial"
    elif lead > DECISIVE_AIC and beta.low > 0:
        verdict = "exponential"
    return Study(points=ordered, method="fit", beta=beta, alpha=alpha, verdict=verdict)


def _fit(abscissae: Sequence[float], points: Sequence[Point]) -> tuple[Estimate, float]:
    """The fall of log₂ variance by weighted least squares, and the sum of squared residuals."""
    low = np.log2([point.gradient_variance.low for point in points])
    high = np.log2([point.gradient_variance.high for point in points])
    weights = np.array([1.0 if point.exact else INEXACT_WEIGHT for point in points])
    x = np.array(abscissae) - np.average(abscissae, weights=weights)
    y = (low + high) / 2 - np.average((low + high) / 2, weights=weights)
    spread = weights @ x**2
    leverage = weights * x / spread
    slope = leverage @ y
    residual = float(weights @ (y - slope * x) ** 2)
    degrees = len(points) - 2
    half = student_t95(degrees) * math.sqrt(residual / degrees / spread)
    # The slope is linear in the points, so this is as far as their bounds can move it.
    half += np.abs(leverage) @ (high - low) / 2
    method = f"least squares, {len(points)} sizes"
    return Estimate(0.0 - slope, -slope - half, half - slope, method), residual


def _secant(points: tuple[Point, ...]) -> Study:
    if len(points) < 2:
        return Study(points=points, method="undefined")
    first, last = points[0], points[-1]
    start, end = first.gradient_variance.high, last.gradient_variance.low
    if not (start and end):
        return Study(points=points, method="undefined")
    bits = math.log2(start) - math.log2(end)
    beta = bits / (last.n_qubits - first.n_qubits)
    alpha = bits / math.log2(last.n_qubits / first.n_qubits)
    return Study(
        points=points,
        method="secant",
        beta=Estimate(beta, beta, beta, "secant"),
        alpha=Estimate(alpha, alpha, alpha, "secant"),
    )
