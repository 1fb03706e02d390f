"""Refusals that every qtype needs, in the same words."""

import numpy as np
from numpy.typing import ArrayLike

from qassay import Invalid

ROUNDING = 1e-9
"""A value that is typed at a limit, or summed to it, may pass it by this much."""


def limit_size(size: float, most: float, what: str) -> None:
    """In `cost`: refuse a job that would take more than some seconds or some hundred MB."""
    if not size <= most:
        raise Invalid(f"too large for one job: {size:,.10g} {what}; allowed: at most {most:,.10g}")


def limit_duration(duration_ns: float, most_ns: float, *path: str | int) -> None:
    """In `cost` or an answer: refuse what lasts too long. `path` leads to the field to change."""
    if not duration_ns <= most_ns + ROUNDING:
        problem = f"the duration comes to {duration_ns:,.10g} ns"
        raise Invalid(f"{problem}; allowed: at most {most_ns:,.10g} ns", *path)


def require_in_band(
    frequencies: ArrayLike, centre: float, reach: float, *path: str | int, unit: str = "GHz"
) -> None:
    """In `cost` or an answer: refuse a drive that is further than `reach` from `centre`."""
    low, high = centre - reach, centre + reach
    asked = np.ravel(frequencies)
    outside = asked[~((low - ROUNDING <= asked) & (asked <= high + ROUNDING))]
    if outside.size:
        problem = f"{outside[0]:.9g} is outside the drive's band"
        raise Invalid(f"{problem}; allowed: from {low:.9g} to {high:.9g} {unit}", *path)
