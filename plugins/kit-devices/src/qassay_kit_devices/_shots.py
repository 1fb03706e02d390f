"""From probabilities to the raw shots that a record holds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qassay import Record


def sample(chances: ArrayLike, shots: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """From (point, outcome) to the outcome of each (point, shot). Rounding errors are forgiven."""
    totals = np.asarray(chances, float).clip(min=0).cumsum(axis=1)
    if not (np.isfinite(totals).all() and (np.abs(totals[:, -1] - 1) < 1e-3).all()):
        raise ValueError("the chances of a point do not add up to 1")
    draws = (rng.random(shots) for _ in totals)
    rows = zip(totals / totals[:, -1:], draws, strict=True)
    return np.array([row.searchsorted(draw, side="right") for row, draw in rows])


def bits_of(outcomes: ArrayLike, qubits: int) -> NDArray[np.uint8]:
    """Add an axis of qubits. Qubit 0 is the highest bit: the first factor of `np.kron`."""
    whole = np.asarray(outcomes)
    shifts = range(qubits - 1, -1, -1)
    return np.stack([(whole >> shift & 1).astype(np.uint8) for shift in shifts], axis=-1)


def misread(
    bits: ArrayLike, zero_as_one: ArrayLike, one_as_zero: ArrayLike, rng: np.random.Generator
) -> NDArray[np.uint8]:
    """Flip each bit independently. A chance is one number, or one for each of the last axis."""
    true = np.asarray(bits, bool)
    flips = rng.random(true.shape) < np.where(true, one_as_zero, zero_as_one)
    return np.asarray(true ^ flips, np.uint8)


def iq_points(
    levels: NDArray[np.int64],
    centres: ArrayLike,
    rng: np.random.Generator,
    *,
    noise: float,
    lifetime: float,
) -> NDArray[np.complex128]:
    """I + iQ of a dispersive readout: each level's centre, averaged over the window, plus noise.

    The qubit may fall while it is read. `lifetime` is that of level 1, in windows; level n falls n
    times as fast. `noise` is the standard deviation of I and of Q.
    """
    places = np.asarray(centres, complex)
    signal = np.zeros(levels.shape, complex)
    arrives = np.zeros(levels.shape)
    for level in range(len(places) - 1, 0, -1):
        stays = (levels >= level) * rng.exponential(lifetime / level, levels.shape)
        leaves = np.minimum(arrives + stays, 1)
        signal += (leaves - arrives) * places[level]
        arrives = leaves
    signal += (1 - arrives) * places[0]
    kicks = rng.standard_normal(levels.shape) + 1j * rng.standard_normal(levels.shape)
    return np.asarray(signal + noise * kicks)


def record_of(*axes: str, **arrays: NDArray[Any]) -> Record:
    """A record whose arrays all have these axes, as in `record_of("point", "shot", i=i, q=q)`."""
    return Record(arrays, dict.fromkeys(arrays, axes))
