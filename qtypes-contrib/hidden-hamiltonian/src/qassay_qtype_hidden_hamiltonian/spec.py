"""Public: the terms that the Hamiltonian may have, the datasheet, and what probes cost."""

import attrs

from qassay import Cost, Invalid, setting
from qassay_kit_devices.probes import chain_terms, probe_cost
from qassay_qtype_hidden_hamiltonian.actions import QUBITS, Probes

MOST_US = 1000.0
"""In one job. It keeps the largest, under the strongest Hamiltonian, within a few seconds."""

TERMS = chain_terms(QUBITS)
"""X0, Y0, Z0, X0X1, X0Y1, ..., Z9: along the chain, whose ends do not meet."""


@attrs.frozen(kw_only=True)
class Spec:
    """Ten qubits in a line under H = ½ Σ ω_P P, where P acts on one qubit or two neighbours."""

    largest_rad_per_us: float = setting(
        "No |ω| is above this.", default=0.6, unit="rad/µs", above=0, max=2
    )
    shortest_us: float = setting(
        "The shortest time of a probe.", default=1.0, unit="µs", min=0, max=100
    )
    shots: int = setting("The repetitions of each probe.", default=1024, min=1, max=10_000)


def cost(spec: Spec, action: Probes) -> Cost:
    for index, probe in enumerate(action.probes):
        if probe.time_us < spec.shortest_us:
            problem = f"{probe.time_us!r} is too short; allowed: at least {spec.shortest_us:g} µs"
            raise Invalid(problem, "probes", index, "time_us")
    return probe_cost(action.probes, spec.shots, most_us=MOST_US)
