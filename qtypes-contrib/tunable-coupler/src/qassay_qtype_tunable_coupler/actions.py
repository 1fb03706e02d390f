"""Public: what may be asked of the pair, and the records that come back."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, Literal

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

__all__ = ["Hold", "Play", "Rotation", "Sequence", "Sweep", "Waveform"]

if TYPE_CHECKING:
    from qassay_qtype_tunable_coupler.spec import Spec

SAMPLE_NS = 0.4
DAC_BITS = 16
MOST_SAMPLES = 5000
BIAS = "A steady level added to the {} line, in the DAC's full scales."
LEVEL = "the {} line's bias, its DAC's output after any gain, and their sum"


@attrs.frozen(kw_only=True)
class Waveform:
    """Samples for the two flux lines, as fractions of full scale. Each is held for 0.4 ns."""

    upper: tuple[float, ...] = setting(
        "For the upper qubit's line. With none, it stays at 0.",
        default=(),
        min=-1,
        max=1,
        items=(0, MOST_SAMPLES),
    )
    coupler: tuple[float, ...] = setting(
        "As many for the coupler's line. With none, it stays at 0.",
        default=(),
        min=-1,
        max=1,
        items=(0, MOST_SAMPLES),
    )

    def __attrs_post_init__(self) -> None:
        if self.upper and self.coupler and len(self.upper) != len(self.coupler):
            problem = f"has {len(self.coupler)} samples, and upper has {len(self.upper)}"
            raise Invalid(problem, "coupler")

    @property
    def length(self) -> int:
        return max(len(self.upper), len(self.coupler))

    @property
    def samples(self) -> NDArray[np.float64]:
        """As (line, sample), the upper qubit's line first."""
        return np.array([line or np.zeros(self.length) for line in (self.upper, self.coupler)])


@attrs.frozen(kw_only=True)
class Rotation:
    """An ideal, instant rotation between two levels of one qubit, in the idle eigenbasis.

    It is exp(-i·angle·(X cos φ + Y sin φ)/2) in the frame that turns at `frequency_ghz` from the
    start of the shot. In that frame a level that lies higher by δf gains the phase -2π·δf·t.
    """

    kind: Literal["rotation"] = "rotation"
    qubit: Literal["upper", "lower"] = setting("The one that is turned.")
    transition: Literal["ge", "ef"] = setting("Levels 0 and 1, or 1 and 2.", default="ge")
    angle_rad: float = setting("π swaps the levels.", unit="rad", min=-1e3, max=1e3)
    phase_rad: float = setting("φ.", default=0.0, unit="rad", min=-1e6, max=1e6)
    frequency_ghz: float | None = setting(
        "The drive's frame. Leave it out for the transition's nominal frequency in the spec.",
        default=None,
        unit="GHz",
        min=1,
        max=20,
    )


@attrs.frozen(kw_only=True)
class Hold:
    """Keep the DAC's outputs constant: a square pulse, or a delay if both are 0."""

    kind: Literal["hold"] = "hold"
    duration_ns: float = setting(
        "Rounded to a whole number of 0.4 ns samples.", unit="ns", min=0, max=1e6
    )
    upper: float = setting("A fraction of full scale.", default=0.0, min=-1, max=1)
    coupler: float = setting("A fraction of full scale.", default=0.0, min=-1, max=1)


@attrs.frozen(kw_only=True)
class Play:
    """Play one of the job's waveforms: scaled, then cut, then repeated back to back."""

    kind: Literal["play"] = "play"
    waveform: int = setting("The index in `waveforms`, from 0.", default=0, min=0, max=MOST_POINTS)
    upper_gain: float = setting("Multiplies that line's samples.", default=1.0, min=-100, max=100)
    coupler_gain: float = setting("Multiplies that line's samples.", default=1.0, min=-100, max=100)
    cut_ns: float = setting(
        "Stop after this long, rounded to whole samples, if the waveform is longer.",
        default=MOST_SAMPLES * SAMPLE_NS,
        unit="ns",
        min=0,
        max=1e6,
    )
    repeats: int = setting("How many times it is played.", default=1, min=0, max=1000)


Step = Rotation | Hold | Play


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal[
        "upper_bias",
        "coupler_bias",
        "angle_rad",
        "phase_rad",
        "duration_ns",
        "upper",
        "coupler",
        "waveform",
        "upper_gain",
        "coupler_gain",
        "cut_ns",
        "repeats",
    ] = field_setting()


@attrs.frozen(kw_only=True)
class Sequence(Swept):
    """Start in |00⟩ with both flux lines settled, take the steps back to back, then read out.

    H/h = Σ (f·n + (α/2)·n(n - 1)) + g·(a†b + ab†), with four levels for each transmon. The upper
    one has f = (f_max - α)·(cos²πΦ + d²·sin²πΦ)^¼ + α, where d is the spec's asymmetry, and
    g = static - loop·cos(2πΦc). Each flux, in Φ0, is offset + noise + full_scale·(bias + the DAC's
    output after the line). Rotations and the readout act on the eigenstates at the biases. The
    record holds the level read, 0 to 3, of `upper` and `lower`, each with axes (point, shot). A
    job costs points × shots of the budget's `shots`.
    """

    shots: int = shots_setting()
    upper_bias: float = setting(BIAS.format("upper qubit's"), default=0.0, min=-1, max=1)
    coupler_bias: float = setting(BIAS.format("coupler's"), default=0.0, min=-1, max=1)
    waveforms: tuple[Waveform, ...] = setting(
        "What `play` steps choose from. Sweep that choice to give each point its own pulse.",
        default=(),
        items=(0, MOST_POINTS),
    )
    steps: tuple[Step, ...] = setting("In order of time.", items=(0, 200))
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "upper": LEVEL.format("upper qubit's"),
        "coupler": LEVEL.format("coupler's"),
        "duration_ns": "the length of a hold, or of a play with all its repeats",
        "frequency_ghz": "a rotation's frequency, which is the nominal one if none is given",
    }
    """What an apparatus's limits of these names apply to."""

    def __attrs_post_init__(self) -> None:
        Swept.__attrs_post_init__(self)
        peaks = np.array([np.abs(each.samples).max(axis=1, initial=0) for each in self.waveforms])
        for index, step in enumerate(self.steps):
            if isinstance(step, Play):
                with within("steps", index):
                    self._check_play(index, peaks)

    def lengths(self, step: int) -> NDArray[np.int64]:
        """How many samples a step lasts at each point."""
        if isinstance(self.steps[step], Rotation):
            return np.zeros(self.points, np.int64)
        if isinstance(self.steps[step], Hold):
            return _in_samples(self.each("duration_ns", step))
        whole = np.array([waveform.length for waveform in self.waveforms])
        chosen = whole[self.each("waveform", step).astype(int)]
        once = np.minimum(chosen, _in_samples(self.each("cut_ns", step)))
        return np.asarray(once * self.each("repeats", step), np.int64)

    def outputs(self, spec: "Spec") -> dict[str, NDArray[np.float64]]:
        """The extreme values that each of `OUTPUTS` takes, over all steps and points."""
        frequencies_ghz, durations_ns = [], []
        for index, step in enumerate(self.steps):
            if isinstance(step, Rotation):
                nominal_ghz = spec.nominal_ghz(step.qubit, step.transition)
                frequencies_ghz.append(step.frequency_ghz or nominal_ghz)
            else:
                durations_ns.append(SAMPLE_NS * self.lengths(index))
        return {
            "upper": self._levels("upper"),
            "coupler": self._levels("coupler"),
            "duration_ns": np.concatenate([[], *durations_ns]),
            "frequency_ghz": np.array(frequencies_ghz, float),
        }

    def _levels(self, line: str) -> NDArray[np.float64]:
        bias = self.each(f"{line}_bias")
        samples = [getattr(waveform, line) or (0.0,) for waveform in self.waveforms]
        extremes = np.array([(min(each), max(each)) for each in samples])
        dac = [np.zeros(self.points)]
        for index, step in enumerate(self.steps):
            if isinstance(step, Hold):
                dac.append(self.each(line, index))
            elif isinstance(step, Play):  # even samples that are cut off may be uploaded
                chosen = extremes[self.each("waveform", index).astype(int)]
                dac.extend(chosen.T * self.each(f"{line}_gain", index))
        # The two sources are not switched at one instant, so each must be safe alone as well.
        return np.concatenate([*dac, *(output + bias for output in dac)])

    def _check_play(self, step: int, peaks: NDArray[np.float64]) -> None:
        chosen = self.each("waveform", step).astype(int)
        if chosen.max() >= len(self.waveforms):
            problem = f"is past the end: `waveforms` has {len(self.waveforms)}, counted from 0"
            raise Invalid(problem, "waveform")
        for line, field in enumerate(("upper_gain", "coupler_gain")):
            peak = np.abs(self.each(field, step) * peaks[chosen, line]).max()
            if peak > 1 + 1e-9:
                raise Invalid(f"takes a sample to {peak:.6g} of full scale; allowed: 1", field)


def _in_samples(duration_ns: NDArray[np.float64]) -> NDArray[np.int64]:
    return np.rint(duration_ns / SAMPLE_NS).astype(np.int64)
