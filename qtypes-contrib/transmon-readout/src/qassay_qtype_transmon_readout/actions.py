"""Public: what may be asked of the qubit and its resonator, and the records that come back."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Delay", "Rotation", "Sequence", "Sweep", "Tone", "Waveform"]

SAMPLE_NS = 4.0
MOST_SAMPLES = 1000
PHASE = "Multiplies I + iQ by exp(i·phase)."
BINS = "The step is cut into this many equal bins, and each one's mean signal is recorded."
PEAK = "the peak of |I + iQ|, with a waveform's samples times its amplitude"


@attrs.frozen(kw_only=True)
class Rotation:
    """An instant pulse on the qubit. Its phase is random in every shot.

    So it exchanges two levels with chance sin²(angle/2), less a small error, and keeps no phase.
    """

    kind: Literal["rotation"] = "rotation"
    angle_rad: float = setting("π exchanges the levels.", unit="rad", min=-100, max=100)
    transition: Literal["01", "12"] = setting("The two levels.", default="01")


@attrs.frozen(kw_only=True)
class Tone:
    """A constant drive on the resonator. With amplitude 0 it only listens."""

    kind: Literal["tone"] = "tone"
    amplitude: float = setting("I, as a fraction of full scale.", min=-1, max=1)
    duration_ns: float = setting("From start to end.", unit="ns", min=1, max=10_000)
    phase_rad: float = setting(PHASE, default=0.0, unit="rad", min=-1e6, max=1e6)
    bins: int = setting(BINS, default=1, min=0, max=MOST_SAMPLES)


@attrs.frozen(kw_only=True)
class Waveform:
    """Any drive on the resonator, as samples of I and Q. Each is held for 4 ns."""

    kind: Literal["waveform"] = "waveform"
    i: tuple[float, ...] = setting(
        "Samples of I, as fractions of full scale.", min=-1, max=1, items=(1, MOST_SAMPLES)
    )
    q: tuple[float, ...] = setting("As many samples of Q.", min=-1, max=1, items=(1, MOST_SAMPLES))
    amplitude: float = setting("Multiplies every sample.", default=1.0, min=-1, max=1)
    phase_rad: float = setting(PHASE, default=0.0, unit="rad", min=-1e6, max=1e6)
    bins: int = setting(
        f"{BINS} It is 0, or divides the number of samples.", default=1, min=0, max=MOST_SAMPLES
    )

    def __attrs_post_init__(self) -> None:
        if len(self.q) != len(self.i):
            raise Invalid(f"has {len(self.q)} samples, and i has {len(self.i)}", "q")
        if self.bins and len(self.i) % self.bins:
            raise Invalid(f"must be 0, or divide the {len(self.i)} samples", "bins")

    @property
    def samples(self) -> NDArray[np.complex128]:
        return np.array(list(map(complex, self.i, self.q)))

    @property
    def duration_ns(self) -> float:
        return len(self.i) * SAMPLE_NS


@attrs.frozen(kw_only=True)
class Delay:
    """A wait with the drive off, in which nothing is recorded."""

    kind: Literal["delay"] = "delay"
    duration_ns: float = setting("The wait (1 µs is 1000 ns).", unit="ns", min=0, max=1e7)


Step = Rotation | Tone | Waveform | Delay


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["frequency_ghz", "amplitude", "duration_ns", "phase_rad", "angle_rad"] = (
        field_setting()
    )


@attrs.frozen(kw_only=True)
class Sequence(Swept):
    """Start with a thermal qubit and an empty resonator, and play the steps back to back.

    While the transmon is in level k the resonator is at f_k, and its field α (|α|² photons) obeys
    dα/dt = -(κ/2 + 2πi·(f_k - frequency))·α + (κ/2)·√N·(I + iQ), where κ/2π is the linewidth and N
    the spec's photons at full scale. The transmon jumps between levels: it relaxes, it is heated,
    and enough photons throw it to a high level, from which it relaxes in turn.

    The signal is α times a fixed complex gain, plus white noise. The record holds its real and
    imaginary parts `i` and `q`, in arbitrary units, with axes (point, shot, bin): the bins of all
    steps, in order of time. A job costs points × shots of the budget's `shots`.
    """

    frequency_ghz: float = setting(
        "Of the resonator's drive, and of the demodulation.", unit="GHz", min=1, max=20
    )
    shots: int = shots_setting()
    steps: tuple[Step, ...] = setting(
        "In order of time. At least one must record a bin.",
        items=(1, 200),
        examples=[[{"kind": "tone", "amplitude": 0.1, "duration_ns": 200, "bins": 10}]],
    )
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "amplitude": PEAK,
        # A phase can turn all of the peak into either.
        "i": PEAK,
        "q": PEAK,
        "duration_ns": "the length of a step, a waveform included",
    }
    """What an apparatus's limits of these names apply to."""

    @property
    def bins(self) -> int:
        return sum(step.bins for step in self.steps if isinstance(step, Tone | Waveform))

    def durations_ns(self) -> list[NDArray[np.float64]]:
        """The values that the length of each step takes."""
        return [
            np.zeros(1) if isinstance(step, Rotation) else self.values("duration_ns", index)
            for index, step in enumerate(self.steps)
        ]

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all steps and points."""
        peaks = [np.zeros(0)]
        for index, step in enumerate(self.steps):
            if isinstance(step, Tone | Waveform):
                height = np.abs(step.samples).max() if isinstance(step, Waveform) else 1.0
                peaks.append(height * np.abs(self.values("amplitude", index)))
        drives = dict.fromkeys(("amplitude", "i", "q"), np.concatenate(peaks))
        return drives | {"duration_ns": np.concatenate(self.durations_ns())}
