"""Short constant segments, by a Taylor series that is vectorised across the sweep."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from qassay_kit_dynamics._lanes import WIDTH, add_product, load, spread, store
from qassay_kit_dynamics._liouvillian import Real

LARGEST_ANGLE = 4.0
"""The norm of the exponent in one series. Its terms then stay below 11, so little cancels."""
MOST_TERMS = 40


class Stack(NamedTuple):
    """Sparse matrices in compressed rows: the first row of each, then the second, and so on."""

    starts: NDArray[np.uint32]
    columns: NDArray[np.uint32]
    values: Real
    norms: Real
    """The largest absolute row sum of each matrix."""


def stack(matrices: Sequence[Any]) -> Stack:
    tall = sparse.vstack(matrices, format="csr")
    norms = abs(tall).sum(axis=1).reshape(len(matrices), -1).max(axis=1)
    rows = tall[np.arange(tall.shape[0]).reshape(len(matrices), -1).T.ravel()]
    return Stack(rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32), rows.data, norms)


def by_series(matrices: Stack, vectors: Real, areas: Real, tolerance: float) -> Real:
    """Apply exp(Σ_k areas[s, k, point] M_k) to vectors[point], for each segment s in turn."""
    result = np.array(vectors, order="C")
    _propagate(*matrices, np.require(areas, float, ["C", "W"]), tolerance, result)
    return result


def _compiled(function: Callable[..., None]) -> Any:
    options: dict[str, Any] = {"fastmath": True, "nogil": True, "error_model": "numpy"}
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # nowhere to write: it is compiled in each process
        return numba.njit(**options)(function)


# Plain loops: array expressions here would take seconds longer to compile.
@_compiled
def _propagate(
    starts: NDArray[np.uint32],
    columns: NDArray[np.uint32],
    values: Real,
    norms: Real,
    areas: Real,
    tolerance: float,
    vectors: Real,
) -> None:
    """Take the points WIDTH at a time, as the lanes of one state that stays in the cache."""
    points, size = vectors.shape
    state, weights = np.empty((size, WIDTH)), np.empty((len(norms), WIDTH))
    # Two terms of the series, which take turns as the last and the next, and a row for their size.
    terms = np.empty((2 * size + 1, WIDTH))
    for first in range(0, points, WIDTH):
        lanes = min(WIDTH, points - first)
        for row in range(size):
            for lane in range(WIDTH):
                state[row, lane] = vectors[first + lane, row] if lane < lanes else 0.0
        for segment in range(len(areas)):
            angle = 0.0
            for k in range(len(norms)):
                largest = 0.0
                for lane in range(WIDTH):
                    weights[k, lane] = areas[segment, k, first + lane] if lane < lanes else 0.0
                    largest = max(largest, abs(weights[k, lane]))
                angle += largest * norms[k]
            pieces = math.ceil(angle / LARGEST_ANGLE)
            for _ in range(pieces):
                _sum_series(
                    starts,
                    columns,
                    values,
                    weights,
                    pieces,
                    angle / pieces,
                    tolerance,
                    terms,
                    state,
                )
        for row in range(size):
            for lane in range(lanes):
                vectors[first + lane, row] = state[row, lane]


@_compiled
def _sum_series(
    starts: NDArray[np.uint32],
    columns: NDArray[np.uint32],
    values: Real,
    weights: Real,
    pieces: int,
    angle: float,
    tolerance: float,
    terms: Real,
    state: Real,
) -> None:
    """Apply exp(Σ_k weights[k] M_k / pieces) to the state. `angle` bounds that exponent's norm."""
    size, zero, one = len(state), spread(0.0), np.uint64(1)
    last, following = 0, size
    for row in range(size):
        store(terms, row, load(state, row))
    for order in range(1, MOST_TERMS):
        scale, squares = spread(1.0 / (order * pieces)), zero
        # Unsigned, which spares numba a test for a negative index at every entry.
        entry = line = np.uint64(0)
        for row in range(size):
            total = zero
            for k in range(len(weights)):
                line, product = line + one, zero
                while entry < starts[line]:
                    term = load(terms, last + columns[entry])
                    product = add_product(product, spread(values[entry]), term)
                    entry += one
                total = add_product(total, load(weights, k), product)
            term = add_product(zero, scale, total)
            store(terms, following + row, term)
            store(state, row, add_product(load(state, row), scale, total))
            squares = add_product(squares, term, term)
        last, following = following, last

        store(terms, 2 * size, squares)
        square = 0.0
        for lane in range(WIDTH):
            square = max(square, terms[2 * size, lane])
        # The next term is at most this one times angle / (order + 1).
        if square * min(angle / (order + 1), 1.0) ** 2 < tolerance * tolerance:
            return
