"""Public: what may be asked of the pair, and the records that come back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting, within
from qassay_kit_devices import (
    MOST_POINTS,
    BaseSweep,
    Swept,
    field_setting,
    shots_setting,
    sweeps_setting,
)

__all__ = ["Delay", "Play", "Pulse", "Rotation", "Sequence", "Sweep", "Waveform"]

if TYPE_CHECKING:
    from qassay_qtype_cross_resonance.spec import Spec

SAMPLE_NS = 1.0
MOST_SAMPLES = 4000
LINES = ("control", "target")
FULL_SCALE = 1 + 1e-9
"""The largest |u|, with room for rounding."""


def _samples_setting(text: str) -> Any:
    return setting(text, default=(), min=-1, max=1, items=(0, MOST_SAMPLES))


def _phase_setting(text: str) -> Any:
    return setting(text, default=0.0, unit="rad", min=-1e6, max=1e6)


def _frequency_setting(text: str) -> Any:
    return setting(text, default=None, unit="GHz", min=1, max=20)


CARRIER = "Both lines' carrier. Leave it out for the target's nominal f01 in the spec."


@attrs.frozen(kw_only=True)
class Waveform:
    """The envelopes u = i + 1j·q of both lines, with |u| at most 1. Each sample is held for 1 ns.

    The lists that are given have one length, and the others are taken as zeros.
    """

    control_i: tuple[float, ...] = _samples_setting("The real part, on the control's line.")
    control_q: tuple[float, ...] = _samples_setting("The imaginary part.")
    target_i: tuple[float, ...] = _samples_setting("The real part, on the target's line.")
    target_q: tuple[float, ...] = _samples_setting("The imaginary part.")

    def __attrs_post_init__(self) -> None:
        for name, part in self._parts.items():
            if len(part) not in (0, self.length):
                raise Invalid(f"has {len(part)} samples, and the longest has {self.length}", name)
        for line, peak in zip(LINES, self.peaks, strict=True):
            if peak > FULL_SCALE:
                raise Invalid(f"with {line}_q, reaches |u| = {peak:.6g}; allowed: 1", f"{line}_i")

    @property
    def length(self) -> int:
        return max(len(part) for part in self._parts.values())

    @property
    def samples(self) -> NDArray[np.complex128]:
        """As (line, sample), the control's line first."""
        parts = np.array([part or np.zeros(self.length) for part in self._parts.values()])
        return np.asarray(parts[::2] + 1j * parts[1::2])

    @property
    def peaks(self) -> NDArray[np.float64]:
        return np.asarray(np.abs(self.samples).max(axis=1, initial=0))

    @property
    def _parts(self) -> dict[str, tuple[float, ...]]:
        return {field.name: getattr(self, field.name) for field in attrs.fields(Waveform)}


@attrs.frozen(kw_only=True)
class Rotation:
    """An ideal, instant rotation between two levels of one qubit, in the idle eigenbasis.

    It is exp(-i·angle·(X cos φ + Y sin φ)/2) in the frame that turns at `frequency_ghz` from the
    start of the shot. In that frame a level that lies higher by δf gains the phase -2π·δf·t.
    """

    kind: Literal["rotation"] = "rotation"
    qubit: Literal["control", "target"] = setting("The one that is turned.")
    transition: Literal["ge", "ef"] = setting("Levels 0 and 1, or 1 and 2.", default="ge")
    angle_rad: float = setting("π swaps the levels.", unit="rad", min=-1e3, max=1e3)
    phase_rad: float = _phase_setting("φ.")
    frequency_ghz: float | None = _frequency_setting(
        "Its frame. Leave it out for the transition's nominal frequency in the spec."
    )


@attrs.frozen(kw_only=True)
class Delay:
    """Wait with both lines off."""

    kind: Literal["delay"] = "delay"
    duration_ns: float = setting("How long.", unit="ns", min=0, max=1e6)


@attrs.frozen(kw_only=True)
class Pulse:
    """A flat-topped pulse on both lines, with u = amplitude·exp(1j·phase) on its top.

    It rises in n = `rise_ns` samples of 1 ns, of which the kth is sin²(π·(k + ½)/(2n)) of the top,
    stays for `duration_ns`, and falls as it rose.
    """

    kind: Literal["pulse"] = "pulse"
    duration_ns: float = setting("Of the top alone.", unit="ns", min=0, max=1e5)
    rise_ns: int = setting("Of each edge.", default=20, unit="ns", min=0, max=1000)
    control_amplitude: float = setting("A fraction of full scale.", default=0.0, min=-1, max=1)
    control_phase_rad: float = _phase_setting("On the control's line.")
    target_amplitude: float = setting("A fraction of full scale.", default=0.0, min=-1, max=1)
    target_phase_rad: float = _phase_setting("On the target's line.")
    frequency_ghz: float | None = _frequency_setting(CARRIER)


@attrs.frozen(kw_only=True)
class Play:
    """Play one of the job's waveforms, with each line's u multiplied by amplitude·exp(1j·phase)."""

    kind: Literal["play"] = "play"
    waveform: int = setting("The index in `waveforms`, from 0.", default=0, min=0, max=MOST_POINTS)
    control_amplitude: float = setting("A factor.", default=1.0, min=-100, max=100)
    control_phase_rad: float = _phase_setting("On the control's line.")
    target_amplitude: float = setting("A factor.", default=1.0, min=-100, max=100)
    target_phase_rad: float = _phase_setting("On the target's line.")
    frequency_ghz: float | None = _frequency_setting(CARRIER)


Step = Rotation | Delay | Pulse | Play


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal[
        "angle_rad",
        "phase_rad",
        "duration_ns",
        "waveform",
        "control_amplitude",
        "control_phase_rad",
        "target_amplitude",
        "target_phase_rad",
        "detuning_mhz",
    ] = field_setting()


@attrs.frozen(kw_only=True)
class Sequence(Swept):
    """Start in |00⟩, take the steps back to back, then read both qubits.

    H/h = Σ (f·n + (α/2)·n(n - 1) + ½·(Ω·exp(-2πi·carrier·t)·a† + h.c.)) + J·(a†b + ab†), summed
    over the control (four levels) and the target (three), with t from the start of the shot. Each
    Ω is linear in the envelopes u of the two lines, as the spec says. On resonance, a real and
    positive Ω turns its qubit about +X at that Rabi frequency, and an imaginary one about Y.
    Rotations and the readout act on the idle eigenstates. The record holds the level read, 0, 1 or
    2 (for 2 and above), of `control` and `target`, each with axes (point, shot). A job costs
    points × shots of the budget's `shots`.
    """

    shots: int = shots_setting()
    detuning_mhz: float = setting(
        "Added to the frequency of every step, rotations too, so that it can be swept.",
        default=0.0,
        unit="MHz",
        min=-1000,
        max=1000,
    )
    waveforms: tuple[Waveform, ...] = setting(
        "What `play` steps choose from. Sweep that choice to give each point its own pulse.",
        default=(),
        items=(0, MOST_POINTS),
    )
    steps: tuple[Step, ...] = setting("In order of time.", items=(0, 200))
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "control_amplitude": "the largest |u| on the control's line, after any factor",
        "target_amplitude": "the largest |u| on the target's line, after any factor",
        "duration_ns": "the length of a delay, of a pulse with its edges, or of a play",
        "frequency_ghz": "a step's frequency, or else the nominal one, with the detuning",
    }
    """What an apparatus's limits of these names apply to."""

    def __attrs_post_init__(self) -> None:
        Swept.__attrs_post_init__(self)
        for index, step in enumerate(self.steps):
            if isinstance(step, Play) and self.each("waveform", index).max() >= len(self.waveforms):
                problem = f"is past the end: `waveforms` has {len(self.waveforms)}, counted from 0"
                raise Invalid(problem, "steps", index, "waveform")
        for index, peaks in self._peaks().items():
            for line, peak in zip(LINES, peaks.max(axis=1), strict=True):
                with within("steps", index):
                    if peak > FULL_SCALE:
                        raise Invalid(f"takes |u| to {peak:.6g}; allowed: 1", f"{line}_amplitude")

    def durations_ns(self, index: int) -> NDArray[np.float64]:
        """How long a step lasts at each point."""
        step = self.steps[index]
        if isinstance(step, Rotation):
            return np.zeros(self.points)
        if isinstance(step, Play):
            chosen = self.each("waveform", index).astype(int)
            return np.array([SAMPLE_NS * self.waveforms[choice].length for choice in chosen])
        edges_ns = 2 * step.rise_ns if isinstance(step, Pulse) else 0
        return np.asarray(self.each("duration_ns", index) + edges_ns)

    def frequencies_ghz(self, index: int, spec: "Spec") -> NDArray[np.float64]:
        """A step's frequency at each point. A delay has none."""
        step = self.steps[index]
        if isinstance(step, Delay):
            return np.zeros(0)
        nominal_ghz = spec.target_ghz
        if isinstance(step, Rotation):
            nominal_ghz = spec.nominal_ghz(step.qubit, step.transition)
        return (step.frequency_ghz or nominal_ghz) + 1e-3 * self.each("detuning_mhz")

    def factors(self, index: int) -> NDArray[np.complex128]:
        """amplitude·exp(1j·phase) of a pulse or a play, as (line, point)."""
        amplitudes = np.array([self.each(f"{line}_amplitude", index) for line in LINES])
        phases_rad = np.array([self.each(f"{line}_phase_rad", index) for line in LINES])
        return np.asarray(amplitudes * np.exp(1j * phases_rad))

    def outputs(self, spec: "Spec") -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all steps and points."""
        indices = range(len(self.steps))
        timed = [index for index in indices if not isinstance(self.steps[index], Rotation)]
        control, target = np.hstack([np.zeros((2, 0)), *self._peaks().values()])
        return {
            "control_amplitude": control,
            "target_amplitude": target,
            "duration_ns": np.concatenate([[], *map(self.durations_ns, timed)]),
            "frequency_ghz": np.concatenate(
                [[], *(self.frequencies_ghz(index, spec) for index in indices)]
            ),
        }

    def _peaks(self) -> dict[int, NDArray[np.float64]]:
        """The largest |u| of each step that drives, as (line, point)."""
        stored = np.array([waveform.peaks for waveform in self.waveforms])
        peaks = {}
        for index, step in enumerate(self.steps):
            if isinstance(step, Pulse | Play):
                peaks[index] = np.abs(self.factors(index))
            if isinstance(step, Play):
                peaks[index] *= stored[self.each("waveform", index).astype(int)].T
        return peaks
