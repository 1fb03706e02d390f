"""Public: what may be asked of the transmon, and the records that come back."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Delay", "Pulse", "Sequence", "Sweep", "Waveform"]

MOST_SAMPLES = 4096
PHASE = "Multiplies I + iQ by exp(i·phase): 0 rotates about +x, and π/2 about +y."
PEAK = "the peak of |I + iQ|, with DRAG, and with a waveform's samples times its amplitude"


@attrs.frozen(kw_only=True)
class Pulse:
    """A shaped pulse, with I = amplitude·s(t) and Q = drag_ns·dI/dt. The shape s peaks at 1."""

    kind: Literal["pulse"] = "pulse"
    shape: Literal["gaussian", "cosine", "square"] = setting(
        "gaussian: σ is a quarter of the duration, lowered to start and end at 0 (mean 0.535). "
        "cosine: sin²(πt/duration) (mean 0.5). square: constant.",
        default="gaussian",
    )
    amplitude: float = setting("The peak of I, as a fraction of full scale.", min=-1, max=1)
    duration_ns: float = setting("From start to end.", unit="ns", min=0, max=1e6)
    phase_rad: float = setting(PHASE, default=0.0, unit="rad", min=-1e6, max=1e6)
    drag_ns: float = setting(
        "The DRAG coefficient. It does nothing to a square pulse.",
        default=0.0,
        unit="ns",
        min=-10,
        max=10,
    )


@attrs.frozen(kw_only=True)
class Waveform:
    """Any envelope, as samples of I and Q. Each sample is held for `sample_ns`."""

    kind: Literal["waveform"] = "waveform"
    i: tuple[float, ...] = setting(
        "Samples of I, as fractions of full scale.", min=-1, max=1, items=(1, MOST_SAMPLES)
    )
    q: tuple[float, ...] = setting("As many samples of Q.", min=-1, max=1, items=(1, MOST_SAMPLES))
    sample_ns: float = setting("The length of a sample.", default=1.0, unit="ns", min=0.25, max=100)
    amplitude: float = setting("Multiplies every sample.", default=1.0, min=-1, max=1)
    phase_rad: float = setting(PHASE, default=0.0, unit="rad", min=-1e6, max=1e6)

    def __attrs_post_init__(self) -> None:
        if len(self.q) != len(self.i):
            raise Invalid(f"has {len(self.q)} samples, and i has {len(self.i)}", "q")

    @property
    def samples(self) -> NDArray[np.complex128]:
        return np.array(list(map(complex, self.i, self.q)))

    @property
    def duration_ns(self) -> float:
        return len(self.i) * self.sample_ns


@attrs.frozen(kw_only=True)
class Delay:
    """A wait with the drive off. The drive's phase keeps running."""

    kind: Literal["delay"] = "delay"
    duration_ns: float = setting("The wait (1 µs is 1000 ns).", unit="ns", min=0, max=1e7)


Step = Pulse | Waveform | Delay


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["frequency_ghz", "amplitude", "duration_ns", "phase_rad", "drag_ns"] = (
        field_setting()
    )


@attrs.frozen(kw_only=True)
class Sequence(Swept):
    """Start in thermal equilibrium, play the steps back to back, then read the transmon out.

    In the frame of the drive, H/h = (f01 - frequency)·n + (α/2)·n(n - 1) + (R/2)·(I·X + Q·Y), where
    X = a + a†, Y = i(a† - a), and R is the Rabi frequency at full scale. The record holds the raw
    readout voltages `i` and `q`, in arbitrary units, each with axes (point, shot). Every level has
    its own cloud in that plane. A job costs points × shots of the budget's `shots`.
    """

    frequency_ghz: float = setting("The drive's frequency.", unit="GHz", min=1, max=20)
    shots: int = shots_setting()
    steps: tuple[Step, ...] = setting(
        "In order of time. With none, the thermal state is read.", items=(0, 500)
    )
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "amplitude": PEAK,
        # A phase, or the mixer's intermediate frequency, can turn all of the peak into either.
        "i": PEAK,
        "q": PEAK,
        "duration_ns": "the length of a step, a waveform included",
        "drive_ns": "the length of all the pulses and waveforms of one shot",
    }
    """What an apparatus's limits of these names apply to."""

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all steps and points."""
        steps = range(len(self.steps))
        driven = [index for index in steps if not isinstance(self.steps[index], Delay)]
        peaks = np.concatenate([[], *map(self._peaks, driven)])
        durations_ns = [self.values("duration_ns", index) for index in steps]
        return dict.fromkeys(("amplitude", "i", "q"), peaks) | {
            "duration_ns": np.concatenate([[], *durations_ns]),
            "drive_ns": sum((durations_ns[index] for index in driven), np.zeros(1)),
        }

    def _peaks(self, index: int) -> NDArray[np.float64]:
        step, scale = self.steps[index], np.abs(self.values("amplitude", index))
        if isinstance(step, Waveform):
            return np.asarray(scale * np.abs(step.samples).max())
        assert isinstance(step, Pulse)
        drag = self.values("drag_ns", index) / self.values("duration_ns", index).clip(min=1e-12)
        if step.shape == "square" or not drag.any():
            return scale
        # Imported here because it loads numba.
        from qassay_qtype_transmon.physics import SHAPES

        height, slope = SHAPES[step.shape](np.linspace(0, 1, 513))
        peak = np.hypot(height, drag[:, None] * slope).max(axis=1)
        # A peak away from the middle may lie between the grid's points, but not by this much.
        return np.asarray(scale * np.where(peak > 1, peak * (1 + 1e-4), 1))
