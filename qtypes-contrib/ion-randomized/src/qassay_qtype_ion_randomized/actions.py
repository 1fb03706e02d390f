"""Public: what may be asked of the ions, and the records that come back."""

import math

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import shots_setting

__all__ = ["Quench", "Setting"]

MOST_IONS = 10
NAMED_AXES = {"X": (math.pi / 2, 0.0), "Y": (math.pi / 2, math.pi / 2), "Z": (0.0, 0.0)}


@attrs.frozen(kw_only=True)
class Setting:
    """The axis along which each ion is measured."""

    axes: str | tuple[tuple[float, ...], ...] = setting(
        "Ion 0 first. Either a letter X, Y or Z for each ion, or a pair [θ, φ] in radians for "
        "each, meaning the axis (sin θ cos φ, sin θ sin φ, cos θ).",
        min=-1000,
        max=1000,
        items=(1, MOST_IONS),
        length=MOST_IONS,
        examples=["XYZXYZXYZX", [[0.3, 1.2]] * MOST_IONS],
    )

    def __attrs_post_init__(self) -> None:
        if isinstance(self.axes, str):
            if not set(self.axes) <= set("XYZxyz"):
                raise Invalid(f"got {self.axes!r}; allowed letters: X Y Z", "axes")
        elif any(len(pair) != 2 for pair in self.axes):
            raise Invalid("must give each ion a pair [θ, φ]", "axes")

    @property
    def angles_rad(self) -> tuple[tuple[float, ...], ...]:
        if isinstance(self.axes, str):
            return tuple(NAMED_AXES[letter] for letter in self.axes.upper())
        return self.axes


@attrs.frozen(kw_only=True)
class Quench:
    """Prepare a bit string, let it evolve, then measure every ion along an axis of its own.

    H/ħ = Σ_{i<j} J/|i - j|^α·(X_i X_j + Y_i Y_j)/2 + Σ_i B_i Z_i, and |0⟩ has Z = +1. Preparation,
    evolution and the rotations onto the axes are perfect. The readout then flips each bit
    independently, with a chance that depends only on the ion and on whether the bit is 0 or 1. The
    record holds `bits`, with axes (setting, shot, ion); 0 means spin along the axis, and 1 against
    it. A job costs its number of settings of the budget's `settings`, and settings × shots of its
    `shots`.
    """

    prepare: str = setting(
        "0 or 1 for each ion, ion 0 first.", length=MOST_IONS, examples=["0101010101"]
    )
    time_ms: float = setting("How long it evolves.", unit="ms", min=0, max=100)
    settings: tuple[Setting, ...] = setting("Each gets its own shots.", items=(1, 2000))
    shots: int = shots_setting()

    def __attrs_post_init__(self) -> None:
        if not set(self.prepare) <= set("01"):
            raise Invalid(f"got {self.prepare!r}; allowed letters: 0 1", "prepare")

    @property
    def angles_rad(self) -> NDArray[np.float64]:
        """θ and φ, each as (setting, ion)."""
        return np.moveaxis(np.array([each.angles_rad for each in self.settings], float), -1, 0)

    @property
    def directions(self) -> NDArray[np.float64]:
        """The axes as unit vectors: (setting, ion, xyz)."""
        theta, phi = self.angles_rad
        across = np.sin(theta)
        return np.stack([across * np.cos(phi), across * np.sin(phi), np.cos(theta)], axis=-1)
