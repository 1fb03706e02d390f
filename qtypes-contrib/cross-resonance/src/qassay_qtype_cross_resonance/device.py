"""Hidden: the parameters of the two transmons and their drive lines."""

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Qtype, Record, hookimpl, setting
from qassay_kit_devices import neighbour_confusion, record_of, require_within
from qassay_qtype_cross_resonance.actions import LINES, Sequence
from qassay_qtype_cross_resonance.spec import Spec, cost

Real = NDArray[np.float64]
Complex = NDArray[np.complex128]


@attrs.frozen(kw_only=True)
class Transmon:
    """One transmon, the line that is meant for it, and how it is read."""

    frequency_ghz: float = setting("The bare f01.", unit="GHz")
    anharmonicity_mhz: float = setting("α = f12 - f01.", default=-340.0, unit="MHz")
    t1_us: float = setting("T1 of level 1.", default=140.0, unit="µs", min=0.1, max=1e12)
    dephasing_us: float = setting(
        "Tφ of the 0-1 transition.", default=140.0, unit="µs", min=0.1, max=1e12
    )
    full_scale_mhz: float = setting("|Ω| from u = 1 on its line.", default=140.0, unit="MHz")
    crosstalk: float = setting(
        "The |Ω| that its line gives the other qubit, over its own.", default=0.0, min=0, max=1
    )
    crosstalk_rad: float = setting(
        "The phase of that Ω, less that of its own.", default=0.0, unit="rad", min=-7, max=7
    )
    reads_lower: float = setting(
        "The chance that 1 is read as 0. That of 2 as 1 is twice this.",
        default=0.03,
        min=0,
        max=0.5,
    )
    reads_higher: float = setting(
        "The chance that 0 is read as 1, and 1 as 2.", default=0.01, min=0, max=0.5
    )

    def confusion(self, levels: int) -> Real:
        """The chance of each reading (column) for each level (row). Above 2, a level reads as 2."""
        lower, higher = [self.reads_lower, 2 * self.reads_lower], [self.reads_higher] * 2
        chances = neighbour_confusion(reads_lower=lower, reads_higher=higher)
        return np.asarray(chances[np.minimum(np.arange(levels), 2)])


@attrs.frozen(kw_only=True)
class FixedPair:
    """Two fixed-frequency transmons with a fixed exchange between them."""

    spec: Spec = setting("What is public. It must be true of the rest.", default=Spec())
    control: Transmon = setting("The first qubit.", default=Transmon(frequency_ghz=5.1))
    target: Transmon = setting("The second.", default=Transmon(frequency_ghz=5.0))
    coupling_mhz: float = setting("J.", default=2.4, unit="MHz")
    line_phase_rad: float = setting(
        "The phase that the control's line adds to u.", default=0.0, unit="rad", min=-7, max=7
    )

    def __attrs_post_init__(self) -> None:
        """Refuse a device of which the spec would lie."""
        spec = self.spec
        for name, qubit in zip(LINES, (self.control, self.target), strict=True):
            off_mhz = 1e3 * (qubit.frequency_ghz - spec.nominal_ghz(name, "ge"))
            require_within(off_mhz, spec, "frequencies_within_mhz", name, "frequency_ghz")
            off_mhz = qubit.anharmonicity_mhz - spec.anharmonicity_mhz
            require_within(off_mhz, spec, "frequencies_within_mhz", name, "anharmonicity_mhz")
            ratio = qubit.full_scale_mhz / spec.full_scale_mhz
            require_within(ratio - 1, spec, "full_scales_within", name, "full_scale_mhz")
            require_within(qubit.crosstalk, spec, "crosstalk_at_most", name, "crosstalk")
        off_mhz = self.coupling_mhz - spec.coupling_mhz
        require_within(off_mhz, spec, "coupling_within_mhz", "coupling_mhz")

    @property
    def wiring_mhz(self) -> Complex:
        """The Ω at each qubit (row) from u = 1 on each line (column)."""
        control, target = self.control, self.target
        to_target, to_control = (
            qubit.crosstalk * np.exp(1j * qubit.crosstalk_rad) for qubit in (control, target)
        )
        own_mhz = control.full_scale_mhz * np.exp(1j * self.line_phase_rad), target.full_scale_mhz
        return np.asarray(np.array([[1, to_control], [to_target, 1]]) * own_mhz)


def simulate(
    device: FixedPair, action: Sequence, clock_s: float, rng: np.random.Generator
) -> Record:
    # Imported here because it loads numba, which listing the tasks should not wait for.
    from qassay_qtype_cross_resonance import experiment

    control, target = experiment.take_shots(device, action, rng)
    return record_of("point", "shot", control=control, target=target)


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(
        device_type=FixedPair, actions={"sequence": Sequence}, cost=cost, simulate=simulate
    )
