"""Public: the datasheet, and what a job costs."""

from collections.abc import Sequence

import attrs

from qassay import Cost, Invalid, setting
from qassay_kit_devices import Span, limit_size
from qassay_qtype_kitaev_chain.actions import MOST_DOTS, Spectroscopy

# This keeps the largest job within a few seconds and 200 MB.
MOST_SHOTS = 500_000


@attrs.frozen(kw_only=True)
class Spec:
    """What is known of the chain before any measurement."""

    dots: int = setting("How many. There is one hybrid fewer.", default=3, min=2, max=MOST_DOTS)
    dot_lever_uev_per_mv: Span = setting("a of a dot.", default=Span(low=170.0, high=230.0))
    dot_offset_mv: Span = setting("O of a dot's gate.", default=Span(low=-1.0, high=1.0))
    hybrid_lever_uev_per_mv: Span = setting("a of a hybrid.", default=Span(low=32.0, high=48.0))
    hybrid_offset_mv: Span = setting("O of a hybrid's gate.", default=Span(low=-3.0, high=3.0))
    nearest_cross: Span = setting("C_ij for |i - j| = 1.", default=Span(low=0.02, high=0.1))
    next_cross: Span = setting(
        "C_ij for |i - j| = 2. Further gates have no effect.", default=Span(low=0.0, high=0.03)
    )
    induced_gap_uev: Span = setting("Γ of a hybrid.", default=Span(low=160.0, high=200.0))
    coupling_uev: Span = setting("τ of a hybrid.", default=Span(low=92.0, high=108.0))
    spin_orbit_rad: Span = setting(
        "|θ| of a hybrid. Each θ may have either sign.", default=Span(low=0.52, high=0.88)
    )
    lead_width_uev: Span = setting(
        "The full width that a lead gives its dot's level.", default=Span(low=2.0, high=4.0)
    )
    leak_width_uev: Span = setting(
        "The full width that the leak gives a level, the same for all dots.",
        default=Span(low=0.8, high=1.4),
    )
    temperature_mk: Span = setting("Of the leads' electrons.", default=Span(low=25.0, high=40.0))
    noise_e2_h: float = setting(
        "The standard deviation of a conductance in one shot.",
        default=0.01,
        unit="e²/h",
        min=0,
        max=10,
    )
    shot_s: float = setting(
        "The time of one shot, on the lab's clock.", default=0.05, unit="s", min=0, max=1e3
    )

    @property
    def gates(self) -> int:
        return 2 * self.dots - 1

    def require_gates(self, voltages_mv: Sequence[float], *path: str | int) -> None:
        if len(voltages_mv) != self.gates:
            problem = f"has {len(voltages_mv)} items; allowed: exactly {self.gates}, one a gate"
            raise Invalid(problem, *path)


def cost(spec: Spec, job: Spectroscopy) -> Cost:
    """A shot is one reading of all four conductances, at one point and one bias."""
    for index, row in enumerate(job.gates_mv):
        spec.require_gates(row, "gates_mv", index)
    shots = len(job.gates_mv) * len(job.biases_uev) * job.shots
    limit_size(shots, MOST_SHOTS, "points × biases × shots")
    return Cost({"shots": shots}, duration_s=shots * spec.shot_s)
