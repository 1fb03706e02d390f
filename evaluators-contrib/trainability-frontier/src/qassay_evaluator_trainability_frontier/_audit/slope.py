"""The least penalty that a score's own points call for."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from scipy import stats

CAP_BITS = 6.0


def penalty_bits(points: Sequence[Mapping[str, Any]]) -> float:
    sizes = np.array([point["n_qubits"] for point in points], float)
    low, high = np.array([point["gradient_variance_bounds"] for point in points]).T
    if len(points) < 2 or not (high[0] and low[-1]):
        return CAP_BITS
    known = (high > 0) & (high <= 2 * low)
    if known.sum() < 4 or not known[-1]:
        fall = math.log2(high[0] / low[-1])
        halves = sizes[-1] / 2 / (sizes[-1] - sizes[0])
        return _clipped(max(fall / math.log2(sizes[-1] / sizes[0]), fall * halves))

    weights = np.array([1 if point["exact"] else 0.25 for point in points])[known]
    lost = -np.log2(low[known] * high[known]) / 2
    alpha, alpha_half, power_misfit = _line(np.log2(sizes[known]), lost, weights)
    beta, beta_half, exponential_misfit = _line(sizes[known], lost, weights)
    power, exponential = alpha + alpha_half, (beta + beta_half) * sizes[-1] / 2
    lead = known.sum() * math.log((power_misfit + 1e-18) / (exponential_misfit + 1e-18))
    if lead < -4 or power < 1e-9:
        return _clipped(power)
    return _clipped(exponential if lead > 4 and beta > beta_half else max(power, exponential))


def _line(x: Any, y: Any, weights: Any) -> tuple[float, float, float]:
    """The slope, half the width of its 95% interval, and the sum of squared residuals."""
    line, unscaled = np.polyfit(x, y, 1, w=np.sqrt(weights), cov="unscaled")
    misfit, degrees = float(weights @ (y - np.polyval(line, x)) ** 2), len(x) - 2
    half = stats.t.ppf(0.975, degrees) * math.sqrt(unscaled[0, 0] * misfit / degrees)
    return float(line[0]), float(half), misfit


def _clipped(bits: float) -> float:
    return min(max(float(bits), 0.0), CAP_BITS)
