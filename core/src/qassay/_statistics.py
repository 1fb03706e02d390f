"""Values with intervals."""

import math
import statistics
from collections.abc import Sequence

import attrs

Z95 = statistics.NormalDist().inv_cdf(0.975)


@attrs.frozen
class Estimate:
    """A value with an interval, at 95% unless the method says otherwise."""

    value: float = attrs.field(converter=float)
    low: float = attrs.field(converter=float)
    high: float = attrs.field(converter=float)
    method: str

    @classmethod
    def exact(cls, value: float) -> "Estimate":
        return cls(value, value, value, "exact")

    def __str__(self) -> str:
        if f"{self.low:.6g}" == f"{self.high:.6g}":
            return f"{self.value:.6g}"
        return f"{self.value:.6g} [{self.low:.6g}, {self.high:.6g}]"


def wilson(successes: int, trials: int, *, z: float = Z95) -> Estimate:
    """A binomial proportion with Wilson's score interval."""
    centre = (successes + z**2 / 2) / (trials + z**2)
    half = z / (trials + z**2) * math.sqrt(successes * (trials - successes) / trials + z**2 / 4)
    low = centre - half if successes > 0 else 0.0
    high = centre + half if successes < trials else 1.0
    return Estimate(successes / trials, low, high, f"Wilson, z = {z:.3g}")


def mean_interval(values: Sequence[float]) -> Estimate:
    """The mean of independent values, with Student's interval."""
    mean = statistics.mean(values)
    if len(values) == 1:
        return Estimate(mean, mean, mean, "one value, no interval")
    half = student_t95(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return Estimate(mean, mean - half, mean + half, f"Student's t, {len(values)} values")


def student_t95(degrees: int) -> float:
    """The half-width, in standard errors, of a two-sided 95% interval."""
    # With t = √ν tan θ, the density of θ is proportional to cos^(ν-1) θ, whose integral follows
    # from the usual reduction formula. The core has no SciPy to ask.
    power = degrees - 1

    def area(angle: float) -> float:
        total = math.sin(angle) if power % 2 else angle
        for k in range(2 + power % 2, power + 1, 2):
            total = (math.cos(angle) ** (k - 1) * math.sin(angle) + (k - 1) * total) / k
        return total

    low, high = 0.0, math.pi / 2
    wanted = 0.95 * area(high)
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if area(middle) < wanted else (low, middle)
    return math.sqrt(degrees) * math.tan(low)
