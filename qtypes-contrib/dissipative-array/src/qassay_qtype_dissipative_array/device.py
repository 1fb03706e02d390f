"""Hidden: the parameters of the transmons, their resonators and their drive lines."""

import attrs
import numpy as np

from qassay import Qtype, Record, hookimpl, setting
from qassay_kit_devices import bits_of, misread, record_of, require_in_span, sample
from qassay_qtype_dissipative_array.actions import TRANSMONS, SteadyState
from qassay_qtype_dissipative_array.spec import Spec, cost

SPANS = {
    "offset_mhz": "offset_mhz",
    "anharmonicity_mhz": "anharmonicity_mhz",
    "t1_us": "t1_us",
    "dephasing_us": "dephasing_us",
    "excited": "excited",
    "resonator_offset_mhz": "resonator_offset_mhz",
    "linewidth_mhz": "linewidth_mhz",
    "participation": "participation",
    "pump_gain": "gain",
    "loss_gain": "gain",
    "crosstalk": "crosstalk",
}
"""The entry of the spec that bounds each field of a site."""


@attrs.frozen(kw_only=True)
class Site:
    """A transmon, with its resonator and its drive line."""

    offset_mhz: float = setting("f with no flux and no tone.", default=0.0, unit="MHz")
    anharmonicity_mhz: float = setting("α.", default=200.0, unit="MHz", min=0)
    t1_us: float = setting("Its lifetime.", default=42.5, unit="µs", min=1e-3, max=1e5)
    dephasing_us: float = setting("T_φ.", default=80.0, unit="µs", min=1e-3)
    excited: float = setting("Its thermal population.", default=0.0125, min=0, max=0.5)
    resonator_offset_mhz: float = setting("r with no tone.", default=0.0, unit="MHz")
    linewidth_mhz: float = setting("The resonator's κ/2π.", default=1.55, unit="MHz", min=1e-3)
    participation: float = setting("φ: the resonator's share of the junction.", default=0.0675)
    pump_gain: float = setting("ξ of a pump tone at full scale.", default=0.35)
    loss_gain: float = setting("ξ of a loss tone at full scale.", default=0.35)
    crosstalk: float = setting("The share of a neighbour's ξ that it gets.", default=0.125)
    zero_as_one: float = setting("The chance of misreading |0⟩.", default=0.01, min=0, max=1)
    one_as_zero: float = setting("The chance of misreading |1⟩.", default=0.03, min=0, max=1)


@attrs.frozen(kw_only=True)
class DissipativeArray:
    """A row of four transmons, whose resonators can feed them or drain them."""

    spec: Spec = setting("What is public. It must be true of the rest.", default=Spec())
    sites: tuple[Site, ...] = setting(
        "Along the row.", default=(Site(),) * TRANSMONS, items=(TRANSMONS, TRANSMONS)
    )
    hoppings_mhz: tuple[float, ...] = setting(
        "J between neighbours.", default=(6.5,) * 3, unit="MHz", items=(3, 3)
    )

    def __attrs_post_init__(self) -> None:
        """Refuse a device of which the spec would lie."""
        for k, site in enumerate(self.sites):
            for field, name in SPANS.items():
                require_in_span(getattr(site, field), self.spec, name, "sites", k, field)
        for k, hopping_mhz in enumerate(self.hoppings_mhz):
            require_in_span(hopping_mhz, self.spec, "hopping_mhz", "hoppings_mhz", k)


def simulate(
    device: DissipativeArray, job: SteadyState, clock_s: float, rng: np.random.Generator
) -> Record:
    # Imported here because it imports this module, and SciPy.
    from qassay_qtype_dissipative_array import physics

    states = np.array([physics.transmons(device, drives) for drives in job.each_point()])
    outcomes = [sample(physics.chances(states, basis), job.shots, rng) for basis in job.bases]
    errors = np.transpose([(site.zero_as_one, site.one_as_zero) for site in device.sites])
    bits = misread(bits_of(np.stack(outcomes, axis=1), TRANSMONS), errors[0], errors[1], rng)
    return record_of("point", "basis", "shot", "transmon", bits=bits)


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(
        device_type=DissipativeArray,
        actions={"steady_state": SteadyState},
        cost=cost,
        simulate=simulate,
    )
