"""Public: what may be asked of the chain, and the records that come back."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Exchange", "Play", "Rotation", "Sequence", "Sweep", "Waveform"]

MOST_DOTS = 10
LONGEST_NS = 1e5


@attrs.frozen(kw_only=True)
class Waveform:
    """What all the barrier gates do, sample by sample."""

    barriers: tuple[tuple[float, ...], ...] = setting(
        "One row for each sample, holding v for every bond: 0 is closed, and 1 is fully open.",
        min=0,
        max=1,
        items=(1, 1000),
        examples=[[[0.9, 0.5, 0, 0, 0, 0], [0.5, 0.9, 0.5, 0, 0, 0]]],
    )

    def require_bonds(self, bonds: int) -> None:
        for index, row in enumerate(self.barriers):
            if len(row) != bonds:
                problem = f"has {len(row)} items; allowed: exactly {bonds}, one for each bond"
                raise Invalid(problem, "barriers", index)


@attrs.frozen(kw_only=True)
class Rotation:
    """An exact, instant rotation of one spin: exp(-i·(angle/2)·(X cos phase + Y sin phase)).

    Z|0⟩ = |0⟩.
    """

    kind: Literal["rotation"] = "rotation"
    dot: int = setting("Which one, from 0.", min=0, max=MOST_DOTS - 1, examples=[0])
    angle_rad: float = setting("π takes |0⟩ to |1⟩.", unit="rad", min=-1e3, max=1e3)
    phase_rad: float = setting("The axis.", default=0.0, unit="rad", min=-1e6, max=1e6)


@attrs.frozen(kw_only=True)
class Exchange:
    """A square pulse on one barrier, with the others at 0. With `barrier` at 0 it is a wait."""

    kind: Literal["exchange"] = "exchange"
    bond: int = setting("Bond k joins dots k and k + 1.", default=0, min=0, max=MOST_DOTS - 2)
    barrier: float = setting("Its v.", min=0, max=1)
    duration_ns: float = setting("From start to end.", unit="ns", min=0, max=LONGEST_NS)


@attrs.frozen(kw_only=True)
class Play:
    """Play one of the job's `waveforms`, holding each sample for `sample_ns`."""

    kind: Literal["play"] = "play"
    waveform: int = setting("Its index, from 0.", default=0, min=0, max=999)
    sample_ns: float = setting("The length of a sample.", unit="ns", min=0.5, max=LONGEST_NS)


Step = Rotation | Exchange | Play


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal[
        "dot", "angle_rad", "phase_rad", "bond", "barrier", "duration_ns", "waveform", "sample_ns"
    ] = field_setting()


@attrs.frozen(kw_only=True)
class Sequence(Swept):
    """Start with every spin in |0⟩ (down), play the steps back to back, then read every spin.

    In the frame of the rotations, H/h = Σ_k J_k·(S_k·S_{k+1} - 1/4) + Σ_k b_k·|1⟩⟨1|_k, with S a
    vector of spin-1/2 operators and b_k the offset of a dot's Zeeman frequency. The barriers v set
    the exchange: J_k = F_k·exp(g_k·(v_k - 1) + l_k·v_{k-1} + r_k·v_{k+1}), where a barrier beyond
    the end counts as 0. Slow Gaussian noise adds to each ln J_k (charge) and to each b_k (nuclei).
    It is new at every point, and after every `shots_per_noise_draw` shots of the spec.

    The record holds `bits`, with axes (point, shot, dot). Each dot has its own readout errors.
    A job costs points × shots of the budget's `shots`.
    """

    shots: int = shots_setting()
    steps: tuple[Step, ...] = setting("In order of time.", items=(0, 200))
    waveforms: tuple[Waveform, ...] = setting("For `play` steps.", default=(), items=(0, 1000))
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "barrier": "every barrier's level, in a pulse or in a waveform",
        "barriers": "the same",
        "duration_ns": "the length of a step, a waveform included",
    }
    """What an apparatus's limits of these names apply to."""

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all steps and points."""
        levels = [np.concatenate(waveform.barriers) for waveform in self.waveforms]
        steps = list(enumerate(self.steps))
        levels += [self.values("barrier", i) for i, step in steps if isinstance(step, Exchange)]
        durations_ns = [self.step_ns(i) for i, step in steps if not isinstance(step, Rotation)]
        return dict.fromkeys(("barrier", "barriers"), np.concatenate([[], *levels])) | {
            "duration_ns": np.concatenate([[], *durations_ns])
        }

    def samples(self, index: int) -> NDArray[np.int64]:
        """How many settings of the barriers a step goes through, at each point."""
        step = self.steps[index]
        if not isinstance(step, Play):
            return np.full(self.points, int(isinstance(step, Exchange)))
        lengths = np.array([len(waveform.barriers) for waveform in self.waveforms])
        return np.asarray(lengths[self.each("waveform", index).astype(int)])

    def step_ns(self, index: int) -> NDArray[np.float64]:
        """A step's length at each point."""
        step = self.steps[index]
        if isinstance(step, Rotation):
            return np.zeros(self.points)
        field = "sample_ns" if isinstance(step, Play) else "duration_ns"
        return self.samples(index) * self.each(field, index)
