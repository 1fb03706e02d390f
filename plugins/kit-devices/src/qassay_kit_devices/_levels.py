"""A ladder of levels: how it is filled at rest, and how it is misread."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def thermal_populations(photons: float, levels: int) -> NDArray[np.float64]:
    """Boltzmann's chances for evenly spaced levels, in a bath of that mean occupation."""
    boltzmann = (photons / (1 + photons)) ** np.arange(levels)
    return np.asarray(boltzmann / boltzmann.sum())


def neighbour_confusion(*, reads_lower: ArrayLike, reads_higher: ArrayLike) -> NDArray[np.float64]:
    """The chance of each reading (column) for each level (row), if only neighbours are confused.

    Item n of `reads_lower` is the chance to read n + 1 as n, and of `reads_higher` n as n + 1.
    """
    errors = np.diag(reads_lower, -1) + np.diag(reads_higher, 1)
    return np.asarray(errors + np.diag(1 - errors.sum(axis=1)))
