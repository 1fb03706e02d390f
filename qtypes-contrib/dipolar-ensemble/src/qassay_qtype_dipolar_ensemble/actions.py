"""Public: what may be asked of the ensemble, and the records that come back."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Cycle", "Delay", "Play", "Pulse", "Sequence", "Sweep"]

MOST_CYCLES = 16
MOST_CYCLE_STEPS = 256


@attrs.frozen(kw_only=True)
class Pulse:
    """A square pulse on all the spins, with I + iQ = amplitude·exp(i·phase)."""

    kind: Literal["pulse"] = "pulse"
    amplitude: float = setting("A fraction of full scale.", default=1.0, min=0, max=1)
    duration_ns: float = setting("From start to end.", unit="ns", min=0, max=1e6)
    phase_rad: float = setting(
        "0 rotates about +x, and π/2 about +y.", default=0.0, unit="rad", min=-1e6, max=1e6
    )


@attrs.frozen(kw_only=True)
class Delay:
    """A wait with the drive off. The drive's phase keeps running."""

    kind: Literal["delay"] = "delay"
    duration_ns: float = setting("The wait (1 µs is 1000 ns).", unit="ns", min=0, max=1e6)


@attrs.frozen(kw_only=True)
class Cycle:
    """Pulses and delays that can be repeated. Short pulses back to back make any waveform."""

    steps: tuple[Pulse | Delay, ...] = setting("In order of time.", items=(1, MOST_CYCLE_STEPS))

    @property
    def duration_ns(self) -> float:
        return sum(step.duration_ns for step in self.steps)

    @property
    def drive_ns(self) -> float:
        return sum(step.duration_ns for step in self.steps if isinstance(step, Pulse))


@attrs.frozen(kw_only=True)
class Play:
    """One of the job's `cycles`, repeated with no gap."""

    kind: Literal["play"] = "play"
    cycle: int = setting("Its index in `cycles`, from 0.", default=0, min=0, max=MOST_CYCLES - 1)
    repeats: int = setting("How many times.", default=1, min=0, max=10_000)


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["frequency_mhz", "amplitude", "duration_ns", "phase_rad", "cycle", "repeats"] = (
        field_setting()
    )


@attrs.frozen(kw_only=True)
class Sequence(Swept):
    """Pump every spin to +z, play the steps back to back, then read the fluorescence.

    In the frame of the drive, with spin-½ operators S,
    H/h = Σ [(f0 + δ_i - frequency)·Sz_i + R·(I·Sx_i + Q·Sy_i)]
    + Σ_{i<j} J_ij·[Sz_i Sz_j - flip_flop·(Sx_i Sx_j + Sy_i Sy_j)],
    where J_ij = 52 MHz nm³·(1 - 3cos²θ_ij)/r_ij³. The spins lie at random, and their offsets δ_i
    are static and Gaussian. The Rabi frequency R varies over the sample, and the mixer's Q is
    slightly off in gain and angle. The polarization also decays with T1, whatever its direction.

    Each job looks at a new spot of 128 independent clusters of spins, the same for all its points.
    So a polarization differs from the whole sample's by up to about 0.05, however many the shots.
    The record holds `contrast`, with axes (point, shot): the fraction of fluorescence lost, with
    photon noise. Its mean is 0 at +z, and rises linearly to some percent at -z. A job costs
    points × shots of the budget's `shots`.
    """

    frequency_mhz: float = setting("The drive's frequency.", unit="MHz", min=100, max=20_000)
    shots: int = shots_setting()
    steps: tuple[Pulse | Delay | Play, ...] = setting(
        "In order of time. With none, the pumped state is read.", items=(0, 100)
    )
    cycles: tuple[Cycle, ...] = setting(
        "What `play` steps refer to.", default=(), items=(0, MOST_CYCLES)
    )
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "drive_ns": "the length of all the pulses of one shot, with every repeat of a cycle",
    }
    """What an apparatus's limits of these names apply to."""

    def __attrs_post_init__(self) -> None:
        Swept.__attrs_post_init__(self)
        for index, step in enumerate(self.steps):
            if isinstance(step, Play) and self.values("cycle", index).max() >= len(self.cycles):
                problem = f"is past the end of `cycles`: there are {len(self.cycles)}"
                raise Invalid(f"{problem}, counted from 0", "steps", index, "cycle")

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all points."""
        return {"drive_ns": self._total_ns(Pulse, [cycle.drive_ns for cycle in self.cycles])}

    def lengths_ns(self) -> NDArray[np.float64]:
        """From pumping to readout, at each point."""
        return self._total_ns((Pulse, Delay), [cycle.duration_ns for cycle in self.cycles])

    def _total_ns(
        self, kinds: type | tuple[type, ...], cycles_ns: list[float]
    ) -> NDArray[np.float64]:
        total_ns = np.zeros(self.points)
        for index, step in enumerate(self.steps):
            if isinstance(step, Play):
                played = self.each("cycle", index).astype(int)
                total_ns += np.array(cycles_ns)[played] * self.each("repeats", index)
            elif isinstance(step, kinds):
                total_ns += self.each("duration_ns", index)
        return total_ns

    def drives(self, index: int) -> NDArray[np.complex128]:
        """I + iQ of a pulse or a delay in `steps`, at each point."""
        if isinstance(self.steps[index], Delay):
            return np.zeros(self.points, complex)
        return np.asarray(
            self.each("amplitude", index) * np.exp(1j * self.each("phase_rad", index))
        )


def drive_of(step: Pulse | Delay) -> complex:
    """I + iQ of a step of a cycle."""
    return complex(step.amplitude * np.exp(1j * step.phase_rad)) if isinstance(step, Pulse) else 0j
