"""Public: what may be asked of the ring, and the records that come back."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Detune", "Program", "Rotation", "Sweep", "Tone", "Wait"]

SITES = 3


@attrs.frozen(kw_only=True)
class Rotation:
    """An instant, exact rotation of one qutrit, in the frame of its nominal frequencies."""

    kind: Literal["rotation"] = "rotation"
    site: int = setting("The qutrit.", min=0, max=SITES - 1)
    angle_rad: float = setting("π exchanges the two levels.", unit="rad", min=-100, max=100)
    phase_rad: float = setting(
        "0 rotates about +x, and π/2 about +y.", default=0.0, unit="rad", min=-1e6, max=1e6
    )
    transition: Literal["01", "12"] = setting("The two levels.", default="01")


@attrs.frozen(kw_only=True)
class Tone:
    """Set a coupler's source to bias + amplitude·cos(2π·frequency·t + phase), until set again."""

    kind: Literal["tone"] = "tone"
    coupler: int = setting("Coupler c joins sites c and c + 1, modulo 3.", min=0, max=SITES - 1)
    amplitude_mhz: float = setting("In nominal MHz of coupling.", unit="MHz", min=0, max=15)
    frequency_mhz: float = setting("Of the modulation.", unit="MHz", min=0, max=400)
    phase_rad: float = setting("At t = 0.", default=0.0, unit="rad", min=-1e6, max=1e6)
    bias_mhz: float = setting("The static part.", default=0.0, unit="MHz", min=-15, max=15)


@attrs.frozen(kw_only=True)
class Detune:
    """Shift a qutrit's frequency, until it is set again."""

    kind: Literal["detune"] = "detune"
    site: int = setting("The qutrit.", min=0, max=SITES - 1)
    shift_mhz: float = setting("From its idle frequency.", unit="MHz", min=-150, max=150)


@attrs.frozen(kw_only=True)
class Wait:
    """Let the ring evolve as it is set. No other step takes any time."""

    kind: Literal["wait"] = "wait"
    duration_ns: float = setting("How long (1 µs is 1000 ns).", unit="ns", min=0, max=1e6)


Step = Rotation | Tone | Detune | Wait


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal[
        "site",
        "angle_rad",
        "phase_rad",
        "amplitude_mhz",
        "frequency_mhz",
        "bias_mhz",
        "shift_mhz",
        "duration_ns",
    ] = field_setting()


@attrs.frozen(kw_only=True)
class Program(Swept):
    """Start with the ring empty and every source at 0, play the steps, then read all three sites.

    H/h = Σ_j [(f_j + shift_j)·n_j + (U_j/2)·n_j(n_j - 1)] + Σ_c g_c(t)·(a_c† a_{c+1} + h.c.), with
    relaxation and dephasing. t runs from the start of the shot. g_c is the output of coupler c's
    source after its line, which is linear: it has a gain, and turns a tone's phase by an amount
    that may depend on the frequency. The record holds `levels`, each 0, 1 or 2 and sometimes
    misread, with axes (point, shot, site). A job costs points × shots of the budget's `shots`.
    """

    shots: int = shots_setting()
    steps: tuple[Step, ...] = setting("In order of time.", items=(0, 200))
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "coupling_mhz": "the peak of a coupler's source: |bias| + amplitude"
    }
    """What an apparatus's limits of these names apply to."""

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all steps and points."""
        peaks = [
            np.abs(self.values("bias_mhz", index)) + self.values("amplitude_mhz", index)
            for index, step in enumerate(self.steps)
            if isinstance(step, Tone)
        ]
        return {"coupling_mhz": np.concatenate([[], *peaks])}

    @property
    def most_photons(self) -> int:
        """A rotation adds at most one photon, and nothing else adds any."""
        return min(2 * SITES, sum(isinstance(step, Rotation) for step in self.steps))
