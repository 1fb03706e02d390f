"""Public: the datasheet, and what a job costs."""

import attrs

from qassay import Cost, setting
from qassay_kit_devices import Span, limit_size
from qassay_qtype_dissipative_array.actions import SteadyState

# These keep the largest job within a few seconds and 200 MB.
MOST_POINTS = 250
MOST_SHOTS = 2_000_000


@attrs.frozen(kw_only=True)
class Spec:
    """What is known of the array before any measurement. Each site has its own values."""

    offset_mhz: Span = setting("f with no flux and no tone.", default=Span(low=-4.0, high=4.0))
    anharmonicity_mhz: Span = setting("α.", default=Span(low=190.0, high=210.0))
    t1_us: Span = setting("A transmon's lifetime.", default=Span(low=35.0, high=50.0))
    dephasing_us: Span = setting(
        "T_φ, in 1/T2 = 1/(2·T1) + 1/T_φ.", default=Span(low=60.0, high=100.0)
    )
    excited: Span = setting(
        "An undriven transmon's thermal population.", default=Span(low=0.005, high=0.02)
    )
    resonator_offset_mhz: Span = setting("r with no tone.", default=Span(low=-3.0, high=3.0))
    linewidth_mhz: Span = setting(
        "κ/2π of a resonator, whose photons are lost at the rate κ.",
        default=Span(low=1.3, high=1.8),
    )
    participation: Span = setting("φ.", default=Span(low=0.06, high=0.075))
    gain: Span = setting(
        "ξ at full scale. The two tones have different gains, even on one site.",
        default=Span(low=0.2, high=0.5),
    )
    hopping_mhz: Span = setting("J.", default=Span(low=5.5, high=7.5))
    crosstalk: Span = setting(
        "The share of ξ that reaches a neighbour. Its own resonator is too far off to respond.",
        default=Span(low=0.05, high=0.2),
    )
    cycle_us: float = setting(
        "Settling and readout of one shot, on the lab's clock.",
        default=500.0,
        unit="µs",
        min=0,
        max=1e6,
    )


def cost(spec: Spec, job: SteadyState) -> Cost:
    """Every shot is charged, and takes one cycle on the lab's clock."""
    job.require_two_sites()
    shots = job.points * len(job.bases) * job.shots
    limit_size(job.points, MOST_POINTS, "points")
    limit_size(shots, MOST_SHOTS, "points × bases × shots")
    return Cost({"shots": shots}, duration_s=shots * 1e-6 * spec.cycle_us)
