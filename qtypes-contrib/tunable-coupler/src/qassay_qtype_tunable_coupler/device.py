"""Hidden: the parameters of the two transmons, their coupler and their flux lines."""

import attrs
import numpy as np
from numpy.typing import ArrayLike, NDArray

from qassay import Qtype, Record, hookimpl, setting
from qassay_kit_devices import neighbour_confusion, record_of, require_within
from qassay_qtype_tunable_coupler.actions import Sequence
from qassay_qtype_tunable_coupler.spec import Spec, cost

Real = NDArray[np.float64]
TIME_CONSTANTS_TO_SETTLE = 12


@attrs.frozen(kw_only=True)
class Transmon:
    """Four levels of one transmon, and how they are read."""

    frequency_ghz: float = setting("f01, at the sweet spot if it is tunable.", unit="GHz")
    anharmonicity_mhz: float = setting("α = f12 - f01.", unit="MHz")
    t1_us: float = setting("T1 of level 1.", default=40.0, unit="µs", min=0.1, max=1e9)
    dephasing_us: float = setting(
        "Tφ of the 0-1 transition, without flux noise.", default=50.0, unit="µs", min=0.1, max=1e9
    )
    reads_lower: tuple[float, ...] = setting(
        "The chance that level 1, 2, 3 is read as the one below.",
        default=(0.025, 0.05, 0.075),
        min=0,
        max=0.5,
        items=(3, 3),
    )
    reads_higher: tuple[float, ...] = setting(
        "The chance that level 0, 1, 2 is read as the one above.",
        default=(0.01, 0.01, 0.01),
        min=0,
        max=0.5,
        items=(3, 3),
    )

    @property
    def confusion(self) -> Real:
        """The chance of each reading (column) for each level (row)."""
        return neighbour_confusion(reads_lower=self.reads_lower, reads_higher=self.reads_higher)


@attrs.frozen(kw_only=True)
class Pole:
    """The term amplitude·exp(-t/time) of a line's step response."""

    amplitude: float = setting("Negative for a slow rise, positive for overshoot.", min=-1, max=1)
    time_ns: float = setting("Its time constant.", unit="ns", min=1)


@attrs.frozen(kw_only=True)
class FluxLine:
    """From the DAC to a loop."""

    full_scale_phi0: float = setting("The steady flux from an output of 1.", unit="Φ0")
    offset_phi0: float = setting("The flux at zero bias.", default=0.0, unit="Φ0")
    poles: tuple[Pole, ...] = setting("With none, the line is ideal.", default=(), items=(0, 6))

    def flux_at(self, bias: ArrayLike) -> Real:
        return np.asarray(self.offset_phi0 + self.full_scale_phi0 * np.asarray(bias, float))

    def bias_for(self, flux_phi0: float) -> float:
        return (flux_phi0 - self.offset_phi0) / self.full_scale_phi0


@attrs.frozen(kw_only=True)
class CoupledPair:
    """A flux-tunable transmon above a fixed one, with a flux-tunable exchange between them."""

    spec: Spec = setting("What is public. It must be true of the rest.", default=Spec())
    upper: Transmon = setting(
        "The tunable one.", default=Transmon(frequency_ghz=4.5, anharmonicity_mhz=-300.0)
    )
    lower: Transmon = setting(
        "The fixed one.", default=Transmon(frequency_ghz=4.0, anharmonicity_mhz=-330.0)
    )
    static_coupling_mhz: float = setting("The part of g that is fixed.", default=3.0, unit="MHz")
    loop_coupling_mhz: float = setting("The part that flux tunes.", default=8.0, unit="MHz")
    upper_line: FluxLine = setting("To the upper qubit.", default=FluxLine(full_scale_phi0=0.3))
    coupler_line: FluxLine = setting("To the coupler.", default=FluxLine(full_scale_phi0=0.5))

    def __attrs_post_init__(self) -> None:
        """Refuse a device of which the spec would lie."""
        spec = self.spec
        for name, qubit in (("upper", self.upper), ("lower", self.lower)):
            off_mhz = 1e3 * (qubit.frequency_ghz - getattr(spec, f"{name}_ghz"))
            require_within(off_mhz, spec, "frequencies_within_mhz", name, "frequency_ghz")
            off_mhz = qubit.anharmonicity_mhz - getattr(spec, f"{name}_anharmonicity_mhz")
            require_within(off_mhz, spec, "frequencies_within_mhz", name, "anharmonicity_mhz")
        for name in ("static_coupling_mhz", "loop_coupling_mhz"):
            require_within(
                getattr(self, name) - getattr(spec, name), spec, "couplings_within_mhz", name
            )
        for name, line in zip(("upper", "coupler"), self.lines, strict=True):
            ratio = line.full_scale_phi0 / getattr(spec, f"{name}_full_scale_phi0")
            require_within(ratio - 1, spec, "full_scales_within", f"{name}_line", "full_scale_phi0")
            require_within(
                line.offset_phi0, spec, "offsets_within_phi0", f"{name}_line", "offset_phi0"
            )
            slowest_ns = max((pole.time_ns for pole in line.poles), default=0.0)
            settling_ns = TIME_CONSTANTS_TO_SETTLE * slowest_ns
            require_within(settling_ns, spec, "settling_ns", f"{name}_line", "poles")

    @property
    def lines(self) -> tuple[FluxLine, FluxLine]:
        return self.upper_line, self.coupler_line

    def upper_ghz(self, flux_phi0: ArrayLike) -> Real:
        """f01 of a transmon with an asymmetric SQUID, whose charging energy is -α."""
        sine = np.sin(np.pi * np.asarray(flux_phi0, float))
        josephson = np.sqrt(1 - (1 - self.spec.asymmetry**2) * sine**2)
        alpha_ghz = 1e-3 * self.upper.anharmonicity_mhz
        return np.asarray((self.upper.frequency_ghz - alpha_ghz) * np.sqrt(josephson) + alpha_ghz)

    def coupling_mhz(self, flux_phi0: ArrayLike) -> Real:
        cosine = np.cos(2 * np.pi * np.asarray(flux_phi0, float))
        return np.asarray(self.static_coupling_mhz - self.loop_coupling_mhz * cosine)


def simulate(
    device: CoupledPair, action: Sequence, clock_s: float, rng: np.random.Generator
) -> Record:
    # Imported here because it loads numba, which listing the tasks should not wait for.
    from qassay_qtype_tunable_coupler import experiment

    upper, lower = experiment.take_shots(device, action, rng)
    return record_of("point", "shot", upper=upper, lower=lower)


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(
        device_type=CoupledPair, actions={"sequence": Sequence}, cost=cost, simulate=simulate
    )
