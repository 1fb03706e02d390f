"""Linear regression when most coefficients are zero, averaged over which ones are not."""

import math

import numpy as np
from numpy.typing import NDArray

Real = NDArray[np.float64]

WARM_UP_ROUNDS = 40
ROUNDS = 160


def sparse_posterior(
    design: Real, data: Real, guess: NDArray[np.bool_], share: float, width: float
) -> tuple[Real, Real]:
    """Each coefficient's mean and standard deviation, given data = design·ω + unit normal noise.

    Beforehand, a coefficient is present with chance `share`, and then normal with deviation
    `width`. One that the data do not touch keeps that whole spread. Gibbs sampling draws the set
    of present coefficients, starting at `guess`, from a fixed seed so that grading repeats.
    """
    size = design.shape[1]
    columns = np.column_stack([design, data])
    table = columns.T @ columns + np.eye(size + 1) / width**2
    present = guess.copy()
    for index in np.flatnonzero(present):
        _pivot(table, int(index))

    prior_log_odds = math.log(share / (1 - share))
    moments = np.zeros((size, 2))
    draws = np.random.default_rng(0).random((WARM_UP_ROUNDS + ROUNDS, size))
    for (done, index), draw in np.ndenumerate(draws):
        # What this coefficient would be if it were present, beside the others that now are.
        diagonal, last = float(table[index, index]), float(table[index, -1])
        mean, variance = (last, diagonal) if present[index] else (last / diagonal, 1 / diagonal)
        log_odds = prior_log_odds + (mean**2 / variance + math.log(variance / width**2)) / 2
        chance = (1 + math.tanh(log_odds / 2)) / 2
        if done >= WARM_UP_ROUNDS:
            moments[index] += chance * mean, chance * (mean**2 + variance)
        if (draw < chance) != present[index]:
            present[index] ^= True
            _pivot(table, index)
    means, squares = moments.T / ROUNDS
    return means, np.sqrt(squares - means**2)


def _pivot(table: Real, index: int) -> None:
    """Move a coefficient into the regression, or out of it: the sweep operator, its own inverse.

    For a coefficient that is in, the diagonal then holds its variance and the last column its mean.
    """
    pivot, row, column = table[index, index], table[index].copy(), table[:, index].copy()
    table -= np.outer(column, row / pivot)
    table[index], table[:, index] = row / pivot, -column / pivot
    table[index, index] = 1 / pivot
