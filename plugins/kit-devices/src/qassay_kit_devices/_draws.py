"""Distributions for hidden parameters that NumPy lacks."""

import math

import numpy as np
from numpy.typing import ArrayLike


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    """A number whose logarithm is uniform."""
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def draw_clouds(
    rng: np.random.Generator, phases_rad: ArrayLike, *, separation: tuple[float, float]
) -> tuple[tuple[float, ...], tuple[float, ...], float]:
    """The I and the Q of each level's cloud, at those phases on a circle, and their noise.

    The radius is from 0.5 to 2. `separation` is the range of the distance between levels 0 and 1,
    in standard deviations.
    """
    centres = rng.uniform(0.5, 2) * np.exp(1j * np.asarray(phases_rad))
    noise = float(abs(centres[1] - centres[0]) / rng.uniform(*separation))
    return tuple(centres.real.tolist()), tuple(centres.imag.tolist()), noise
