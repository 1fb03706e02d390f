"""Public: what may be asked of the two atoms, and the records that come back."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Pulse", "Rotation", "Sequence", "Sweep", "Waveform"]

MOST_SAMPLES = 1000
MOST_DETUNING_MHZ = 40
LONGEST_NS = 10_000
"""The traps are off during a sequence, and the atoms would not be caught again after longer."""
DETUNING = "Δ: the laser's frequency less the nominal resonance of |1⟩ with |r⟩."


@attrs.frozen(kw_only=True)
class Rotation:
    """An exact, instant rotation of one qubit: exp(-i·(angle/2)·(X cos phase + Y sin phase)).

    It acts on |0⟩ and |1⟩, where Z|0⟩ = |0⟩, and leaves |r⟩ alone.
    """

    kind: Literal["rotation"] = "rotation"
    atom: int = setting("Which one.", min=0, max=1)
    angle_rad: float = setting("π takes |0⟩ to |1⟩.", unit="rad", min=-1e3, max=1e3)
    phase_rad: float = setting("The axis.", default=0.0, unit="rad", min=-1e6, max=1e6)


@attrs.frozen(kw_only=True)
class Pulse:
    """A square pulse of the Rydberg laser, on both atoms. With no amplitude it is a wait."""

    kind: Literal["pulse"] = "pulse"
    amplitude: float = setting("a, as a fraction of full scale.", default=1.0, min=0, max=1)
    duration_ns: float = setting("From start to end.", unit="ns", min=0, max=LONGEST_NS)
    phase_rad: float = setting("φ.", default=0.0, unit="rad", min=-1e6, max=1e6)
    detuning_mhz: float = setting(
        DETUNING, default=0.0, unit="MHz", min=-MOST_DETUNING_MHZ, max=MOST_DETUNING_MHZ
    )


@attrs.frozen(kw_only=True)
class Waveform:
    """Any pulse of the Rydberg laser, on both atoms. Each sample is held for `sample_ns`."""

    kind: Literal["waveform"] = "waveform"
    amplitudes: tuple[float, ...] = setting(
        "Samples of a, as fractions of full scale.",
        min=0,
        max=1,
        items=(1, MOST_SAMPLES),
        examples=[[1.0, 0.5]],
    )
    phases_rad: tuple[float, ...] = setting(
        "As many samples of φ.",
        unit="rad",
        min=-1e6,
        max=1e6,
        items=(1, MOST_SAMPLES),
        examples=[[0.0, 1.5]],
    )
    sample_ns: float = setting("The length of a sample.", unit="ns", min=1, max=1000)
    detuning_mhz: float = setting(
        DETUNING, default=0.0, unit="MHz", min=-MOST_DETUNING_MHZ, max=MOST_DETUNING_MHZ
    )
    amplitude: float = setting("Multiplies every sample of a.", default=1.0, min=0, max=1)
    phase_rad: float = setting(
        "Is added to every sample of φ.", default=0.0, unit="rad", min=-1e6, max=1e6
    )

    def __attrs_post_init__(self) -> None:
        if len(self.phases_rad) != len(self.amplitudes):
            problem = f"has {len(self.phases_rad)} samples"
            raise Invalid(f"{problem}, and amplitudes has {len(self.amplitudes)}", "phases_rad")


Step = Rotation | Pulse | Waveform


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal[
        "angle_rad", "phase_rad", "amplitude", "duration_ns", "detuning_mhz", "sample_ns"
    ] = field_setting()


@attrs.frozen(kw_only=True)
class Sequence(Swept):
    """Pump both atoms to |0⟩, play the steps back to back with the traps off, then take an image.

    Each atom k has the qubit states |0⟩ and |1⟩, and a Rydberg state |r⟩. In the laser's frame,
    H/h = Σ_k [(a·Ω_k/2)·(e^{iφ}|1⟩⟨r| + h.c.) + (δ + s·a² + d_k - Δ)·|r⟩⟨r|] + V·|rr⟩⟨rr|.
    Ω_k is the Rabi frequency at full scale, δ the offset of the resonance, s the light shift, d_k
    a Doppler shift that is new in every shot, and V the blockade shift. The laser's phase does
    not jump when Δ does. |r⟩ decays to |0⟩ and |1⟩ alike.

    An atom that is still in its trap is bright, and one in |r⟩ is usually lost. Pumping, push-out
    and recapture are imperfect. The record holds `counts`, the photons in the image of each trap,
    with axes (point, shot, atom). A job costs points × shots of the budget's `shots`.
    """

    shots: int = shots_setting()
    steps: tuple[Step, ...] = setting("In order of time; 10 µs at most in all.", items=(0, 200))
    push_out: bool = setting(
        "Eject atoms in |1⟩ before the image, so that only |0⟩ is bright.", default=True
    )
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "amplitude": "the peak of a, with a waveform's samples times its amplitude",
        "duration_ns": "the length of a step, a waveform included",
    }
    """What an apparatus's limits of these names apply to."""

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all steps and points."""
        peaks, durations_ns = [np.zeros(0)], [np.zeros(0)]
        for index, step in enumerate(self.steps):
            if not isinstance(step, Rotation):
                highest = max(step.amplitudes) if isinstance(step, Waveform) else 1.0
                peaks.append(highest * self.values("amplitude", index))
                durations_ns.append(self.step_ns(index))
        return {"amplitude": np.concatenate(peaks), "duration_ns": np.concatenate(durations_ns)}

    def step_ns(self, index: int) -> NDArray[np.float64]:
        """A step's length at each point."""
        step = self.steps[index]
        if isinstance(step, Waveform):
            return len(step.amplitudes) * self.each("sample_ns", index)
        return self.each("duration_ns", index) if isinstance(step, Pulse) else np.zeros(self.points)

    @property
    def longest_ns(self) -> float:
        """The length of the sequence at its longest point."""
        return float(sum(map(self.step_ns, range(len(self.steps))), np.zeros(1)).max())
