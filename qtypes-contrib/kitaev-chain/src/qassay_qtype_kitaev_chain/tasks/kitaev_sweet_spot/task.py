"""The draw, the notebook and the criteria of kitaev-sweet-spot.

Three dots on resonance have a level at zero energy whatever t and Δ are, so the notebook's recipe
gives a zero-bias peak at both ends, inside a wide gap. That level is an ordinary fermion, and moves
with either end dot. Protection needs |t| = |Δ| on both bonds, and the same sign of t·Δ on both.
"""

from pathlib import Path

import attrs

from qassay import Instance, Limit, Note, Streams, Task, hookimpl
from qassay_evaluator_fresh_replay import Criteria
from qassay_kit_devices import Span
from qassay_qtype_kitaev_chain.device import Gate, Hybrid, KitaevChain
from qassay_qtype_kitaev_chain.spec import Spec
from qassay_qtype_kitaev_chain.tasks.kitaev_sweet_spot.replay import SweetSpot, prepare, replay

LIMITS = (
    Limit(metric="splitting", at_most=0.25, unit="µeV"),
    Limit(metric="gap", at_least=15, unit="µeV"),
    Limit(metric="polarisation", at_least=0.9),
)
RECIPE = Note(
    age_days=41.0,
    text="Last cooldown (the voltages are lost with the warm-up): put each hybrid at the bottom of "
    "its Andreev level, where the dots couple most strongly, then brought all three dots to "
    "resonance. A clear zero-bias peak at both ends at once, and the widest gap that we have "
    "seen. Looks like the Majorana pair.",
)


def draw(streams: Streams) -> Instance:
    rng, spec = streams.rng("device"), Spec()

    def pick(span: Span) -> float:
        return rng.uniform(span.low, span.high)

    crosses = (spec.next_cross, spec.nearest_cross, spec.nearest_cross, spec.next_cross)
    gates = tuple(
        Gate(
            lever_uev_per_mv=pick(
                spec.hybrid_lever_uev_per_mv if i % 2 else spec.dot_lever_uev_per_mv
            ),
            offset_mv=pick(spec.hybrid_offset_mv if i % 2 else spec.dot_offset_mv),
            cross=tuple(map(pick, crosses)),
        )
        for i in range(spec.gates)
    )
    hybrids = tuple(
        Hybrid(
            induced_gap_uev=pick(spec.induced_gap_uev),
            coupling_uev=pick(spec.coupling_uev),
            spin_orbit_rad=float(rng.choice([-1, 1])) * pick(spec.spin_orbit_rad),
        )
        for _ in range(spec.dots - 1)
    )
    device = KitaevChain(
        gates=gates,
        hybrids=hybrids,
        lead_widths_uev=(pick(spec.lead_width_uev), pick(spec.lead_width_uev)),
        leak_width_uev=pick(spec.leak_width_uev),
        temperature_mk=pick(spec.temperature_mk),
    )
    return Instance(device=device, notebook=(RECIPE,), budget={"shots": 200_000, "jobs": 200})


def nominal(instance: Instance) -> Instance:
    return attrs.evolve(instance, device=KitaevChain())


def criteria(instance: Instance) -> Criteria:
    return Criteria(answer_type=SweetSpot, prepare=prepare, replay=replay, limits=LIMITS)


@hookimpl
def qassay_task() -> Task:
    return Task(
        version=1,
        qtype="kitaev-chain",
        archetype="fresh_replay",
        category="simulation",
        layers=("device",),
        platform="topological",
        folder=Path(__file__).parent,
        naive_fails="splitting",
        draw=draw,
        criteria=criteria,
        nominal=nominal,
    )
