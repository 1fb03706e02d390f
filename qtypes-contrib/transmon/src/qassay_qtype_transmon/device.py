"""Hidden: a transmon's parameters, and how they move on the lab's clock."""

import attrs
import numpy as np

from qassay import Invalid, Qtype, Record, hookimpl, setting
from qassay_kit_devices import record_of
from qassay_qtype_transmon.actions import Delay, Sequence
from qassay_qtype_transmon.spec import NOMINAL_WITHIN, Spec, cost


@attrs.frozen(kw_only=True)
class Drift:
    """The wander of f01: straight lines between the listed times, and flat outside them."""

    times_s: tuple[float, ...] = setting(
        "On the lab's clock, rising.", default=(0.0,), unit="s", min=-1e12, max=1e12
    )
    offsets_mhz: tuple[float, ...] = setting("One for each time.", default=(0.0,), unit="MHz")

    def __attrs_post_init__(self) -> None:
        if not self.times_s or (np.diff(self.times_s) <= 0).any():
            raise Invalid("must hold at least one time, each later than the last", "times_s")
        if len(self.offsets_mhz) != len(self.times_s):
            raise Invalid(f"needs {len(self.times_s)} items, one for each time", "offsets_mhz")

    def offset_mhz(self, clock_s: float) -> float:
        return float(np.interp(clock_s, self.times_s, self.offsets_mhz))


@attrs.frozen(kw_only=True)
class Defect:
    """A lossy two-level defect that jumps into and out of resonance with the qubit."""

    decay_per_us: float = setting(
        "What it adds to 1/T1 when resonant.", default=0.0, unit="1/µs", min=0, max=10
    )
    switch_times_s: tuple[float, ...] = setting(
        "When it jumps, on the lab's clock. The first jump is into resonance.", default=(), unit="s"
    )

    def is_resonant(self, clock_s: float) -> bool:
        return sum(time_s <= clock_s for time_s in self.switch_times_s) % 2 == 1


@attrs.frozen(kw_only=True)
class Readout:
    """Where each level's cloud lies in the IQ plane."""

    i: tuple[float, ...] = setting(
        "The centres of levels 0, 1, 2.", default=(1.0, 0.7, 0.1), items=(3, 3), min=-1e6, max=1e6
    )
    q: tuple[float, ...] = setting(
        "The same, in Q.", default=(0.0, 0.7, 1.0), items=(3, 3), min=-1e6, max=1e6
    )
    noise: float = setting("The standard deviation of I and of Q.", default=0.15, min=0, max=1e6)


@attrs.frozen(kw_only=True)
class Transmon:
    """Three levels of a fixed-frequency transmon, with one drive line and a dispersive readout."""

    spec: Spec = setting("What is public. It must be true of the rest.", default=Spec())
    frequency_ghz: float = setting("f01, before drift.", default=5.0, unit="GHz")
    anharmonicity_mhz: float = setting("α = f12 - f01.", default=-280.0, unit="MHz")
    rabi_mhz: float = setting("The Rabi frequency at full scale.", default=100.0, unit="MHz")
    t1_us: float = setting("T1, with the defect away.", default=50.0, unit="µs", min=0.1, max=1e5)
    dephasing_us: float = setting(
        "The pure dephasing time Tφ.", default=60.0, unit="µs", min=0.1, max=1e9
    )
    thermal_photons: float = setting(
        "The bath's occupation at f01, about the excited population at rest.",
        default=0.01,
        min=0,
        max=0.2,
    )
    drift: Drift = setting("How f01 wanders.", default=Drift())
    defect: Defect = setting("How T1 jumps.", default=Defect())
    readout: Readout = setting("How the levels look.", default=Readout())

    def __attrs_post_init__(self) -> None:
        """Refuse a device of which the spec would lie."""
        offset_mhz = 1e3 * (self.frequency_ghz - self.spec.nominal_frequency_ghz)
        furthest_mhz = max(abs(offset_mhz + drift) for drift in self.drift.offsets_mhz)
        if furthest_mhz > self.spec.frequency_within_mhz:
            problem = f"gets {furthest_mhz:.6g} MHz from spec.nominal_frequency_ghz"
            raise Invalid(f"{problem}, beyond spec.frequency_within_mhz", "frequency_ghz")
        for name in ("anharmonicity_mhz", "rabi_mhz"):
            if (
                abs(getattr(self, name) / getattr(self.spec, f"nominal_{name}") - 1)
                > NOMINAL_WITHIN
            ):
                raise Invalid(f"is not within {NOMINAL_WITHIN:.0%} of spec.nominal_{name}", name)

    def frequency_ghz_at(self, clock_s: float) -> float:
        return self.frequency_ghz + 1e-3 * self.drift.offset_mhz(clock_s)

    def t1_us_at(self, clock_s: float) -> float:
        return 1 / (1 / self.t1_us + self.defect.decay_per_us * self.defect.is_resonant(clock_s))

    def t2_us_at(self, clock_s: float) -> float:
        # Half the rates out of |0⟩ (n̄) and out of |1⟩ (1 + n̄ down, 2n̄ up), and pure dephasing.
        relaxation = (1 + 4 * self.thermal_photons) / (2 * self.t1_us_at(clock_s))
        return 1 / (relaxation + 1 / self.dephasing_us)


def simulate(
    device: Transmon, action: Sequence, clock_s: float, rng: np.random.Generator
) -> Record:
    # Imported here because it loads numba, which listing the tasks should not wait for.
    from qassay_qtype_transmon import physics

    populations = physics.populations(device, action, clock_s)
    signal = physics.read_out(device, populations, action.shots, clock_s, rng)
    return record_of("point", "shot", i=signal.real.copy(), q=signal.imag.copy())


def warm_up() -> None:
    """Load the compiled propagator and the graders' fitter, which take a second together."""
    import scipy.optimize  # noqa: F401

    wait = Sequence(frequency_ghz=5.0, shots=1, steps=(Delay(duration_ns=1.0),))
    simulate(Transmon(), wait, 0.0, np.random.default_rng(0))


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(
        device_type=Transmon,
        actions={"sequence": Sequence},
        cost=cost,
        simulate=simulate,
        warm_up=warm_up,
    )
