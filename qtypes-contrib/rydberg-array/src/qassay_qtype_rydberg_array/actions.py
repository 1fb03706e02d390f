"""Public: what may be asked of the array, and the records that come back."""

from collections.abc import Mapping
from typing import ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Ramp", "Step", "Sweep"]

MOST_ATOMS = 51
MOST_STEPS = 60
LONGEST_NS = 4000


@attrs.frozen(kw_only=True)
class Step:
    """Move both settings linearly in time, from where they were to these values."""

    duration_ns: float = setting(
        "With 0, they jump.", unit="ns", min=0, max=LONGEST_NS, examples=[0, 200]
    )
    rabi_mhz: float = setting("The Rabi setting at the step's end.", unit="MHz", min=0, max=4)
    detuning_mhz: float = setting(
        "The detuning setting at the step's end.", unit="MHz", min=-40, max=40
    )


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["duration_ns", "rabi_mhz", "detuning_mhz", "spacing_um"] = field_setting()


@attrs.frozen(kw_only=True)
class Ramp(Swept):
    """Load an evenly spaced chain of atoms in |0⟩, drive them all alike, then take an image.

    With n = |1⟩⟨1| the Rydberg state, H/h = Σ_k (Ω/2·X_k - Δ·n_k) + Σ_{j<k} V/(k - j)⁶·n_j·n_k.
    Ω = gain·`rabi_mhz`, Δ = `detuning_mhz` + offset, and V = C6/`spacing_um`⁶. The spec bounds the
    gain, the offset and C6, which do not drift. Both settings start at 0, so begin with a step of
    no duration to start elsewhere. Nothing decays. The simulator leaves out pairs that are more
    than four places apart.

    The record holds `rydberg`, with axes (point, shot, atom): 1 where an atom reads as |1⟩. Each
    reading errs independently, by two chances that all atoms share. It also holds
    `discarded_weight`, with axis (point): the share of the state that the simulator dropped,
    rounded up to a power of ten from 0.001. Above 0.01, as after a long quench, distrust the point.

    A job costs points × shots of the budget's `shots`. The steps may last 4,000 ns at a point.
    Summed over a job's points, they may last about 4 µs on 21 atoms, 20 µs on 9, and 1,000 µs on 2.
    """

    shots: int = shots_setting(most=100_000)
    atoms: int = setting(
        "How many, up to the spec's `atoms`.", min=1, max=MOST_ATOMS, examples=[2, 7]
    )
    spacing_um: float = setting("Between neighbours.", default=5.7, unit="µm", min=4.5, max=30)
    steps: tuple[Step, ...] = setting("In order of time.", items=(0, MOST_STEPS))
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "rabi_mhz": "the Rabi setting at each step's end",
        "detuning_mhz": "the detuning setting at each step's end",
        "duration_ns": "the length of a step",
    }
    """What an apparatus's limits of these names apply to."""

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all steps and points."""
        return {field: self.table(field).ravel() for field in self.OUTPUTS}

    def table(self, field: str) -> NDArray[np.float64]:
        """A field of the steps, as (point, step)."""
        columns = [self.each(field, index) for index in range(len(self.steps))]
        return np.reshape(columns, (len(self.steps), self.points)).T
