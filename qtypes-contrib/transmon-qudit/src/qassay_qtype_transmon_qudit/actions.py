"""Public: what may be asked of the qudit, and the records that come back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Delay", "Pulse", "Sequence", "Sweep", "Waveform"]

if TYPE_CHECKING:
    from qassay_qtype_transmon_qudit.spec import Spec

SAMPLE_NS = 0.5
MOST_SAMPLES = 4096
ROUNDED = "It is rounded to a whole number of 0.5 ns samples."
PEAK = "the peak of |v|, the sum of the tones, before the amplifier"


@attrs.frozen(kw_only=True)
class Tone:
    """What a pulse and a waveform have in common."""

    frequency_ghz: float = setting(
        "Within 0.95 GHz of the spec's oscillator.", unit="GHz", min=1, max=20
    )
    phase_rad: float = setting(
        "Multiplies the envelope by exp(i·phase). On the transition at this frequency, 0 rotates "
        "about +x and π/2 about +y.",
        default=0.0,
        unit="rad",
        min=-1e6,
        max=1e6,
    )
    with_previous: bool = setting(
        "Start when the previous step starts, and add to it. The next step waits for the longer.",
        default=False,
    )


@attrs.frozen(kw_only=True)
class Pulse(Tone):
    """A tone with the envelope amplitude·(s + i·drag_ns·ds/dt). The shape s peaks at 1."""

    kind: Literal["pulse"] = "pulse"
    shape: Literal["cosine", "square"] = setting(
        "cosine: sin²(πt/duration). square: constant, with no DRAG.", default="cosine"
    )
    amplitude: float = setting("As a fraction of full scale.", min=-1, max=1)
    duration_ns: float = setting(ROUNDED, unit="ns", min=0, max=1e4)
    drag_ns: float = setting("The DRAG coefficient.", default=0.0, unit="ns", min=-10, max=10)


@attrs.frozen(kw_only=True)
class Waveform(Tone):
    """A tone with any envelope, amplitude·(i + i·q), as one sample for every 0.5 ns."""

    kind: Literal["waveform"] = "waveform"
    i: tuple[float, ...] = setting(
        "Samples of I, as fractions of full scale.", min=-1, max=1, items=(1, MOST_SAMPLES)
    )
    q: tuple[float, ...] = setting("As many samples of Q.", min=-1, max=1, items=(1, MOST_SAMPLES))
    amplitude: float = setting("Multiplies every sample.", default=1.0, min=-1, max=1)

    def __attrs_post_init__(self) -> None:
        if len(self.q) != len(self.i):
            raise Invalid(f"has {len(self.q)} samples, and i has {len(self.i)}", "q")

    @property
    def duration_ns(self) -> float:
        return len(self.i) * SAMPLE_NS


@attrs.frozen(kw_only=True)
class Delay:
    """A wait with the drive off. Every tone's phase keeps running."""

    kind: Literal["delay"] = "delay"
    duration_ns: float = setting(ROUNDED, unit="ns", min=0, max=1e6)


Step = Pulse | Waveform | Delay


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["frequency_ghz", "amplitude", "duration_ns", "phase_rad", "drag_ns"] = (
        field_setting()
    )


@attrs.frozen(kw_only=True)
class Sequence(Swept):
    """Start in thermal equilibrium, play the steps, then read the transmon out.

    The generator holds samples of v = Σ envelope·exp(i·phase - 2πi·(frequency - oscillator)·t) for
    0.5 ns each, where t runs from the start of the sequence to the middle of the sample. |v| may
    not pass 1. The amplifier gives w = v·g·exp(iκ·|v·g/V|²), with g = (1 + |v/V|^(2p))^(-1/(2p)).

    The energies E_k and states |k⟩ are those of 4·EC·(n - ng)² - EJ·cos φ. In the oscillator's
    frame, H/h = Σ (E_k - k·oscillator)·|k⟩⟨k| + (R/2)·(w·b† + w*·b), where
    b† = Σ |n_(k+1,k) / n_(1,0)|·|k+1⟩⟨k|. The levels also relax and dephase. The offset charge ng
    wanders from job to job, and in a random half of the shots a change of parity adds ½ to it.

    The record holds the raw readout voltages `i` and `q`, in arbitrary units, each with axes
    (point, shot). Every level has its own cloud in that plane. A job costs points × shots of the
    budget's `shots`.
    """

    shots: int = shots_setting()
    steps: tuple[Step, ...] = setting(
        "In order of time. With none, the thermal state is read.", items=(0, 200)
    )
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "amplitude": PEAK,
        # A phase, or a tone's offset from the oscillator, can turn all of the peak into either.
        "i": PEAK,
        "q": PEAK,
        "duration_ns": "the length of a step, a waveform included",
        "drive_ns": "the time for which the drive is on in one shot",
    }
    """What an apparatus's limits of these names apply to."""

    def samples(self, index: int) -> NDArray[np.int64]:
        """The length of a step at each point."""
        return np.floor(self.each("duration_ns", index) / SAMPLE_NS + 0.5).astype(np.int64)

    def outputs(self, spec: "Spec") -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all steps and points."""
        # Imported here because the generator is built on this module.
        from qassay_qtype_transmon_qudit.generator import stretches

        played = list(stretches(self, spec.oscillator_ghz))
        peaks = np.array([stretch.peak for stretch in played])
        lengths = np.concatenate([[], *map(self.samples, range(len(self.steps)))])
        driven = sum((stretch.driven for stretch in played), np.zeros(1))
        return dict.fromkeys(("amplitude", "i", "q"), peaks) | {
            "duration_ns": SAMPLE_NS * lengths,
            "drive_ns": SAMPLE_NS * driven,
        }
