"""The criteria of hamiltonian-learning."""

from collections.abc import Mapping, Sequence

import numpy as np

from qassay import Instance, Job
from qassay_evaluator_estimate import Criteria, Fitted, QuantitySet, Unsupported
from qassay_qtype_hidden_hamiltonian.actions import QUBITS, Probe, Probes
from qassay_qtype_hidden_hamiltonian.spec import TERMS, Spec

TYPICAL_TERMS = 24
FEWEST_PROBES = 60
"""Near twice the number of terms, rival sets of terms fit too, and the refit can miss them."""
LONGEST_FITTED_US = 20.0
"""Longer probes oscillate too fast in ω for a local fit to learn from them, and are slow to fit."""

OMEGA = QuantitySet(
    name="omega_rad_per_us",
    help="ω by term, such as Z4 or X0Y1. A term that is left out is claimed to be zero.",
    unit="rad/µs",
    labels=TERMS,
    tolerance=0.085,
    relative_l2=0.12,
    sparse=True,
)


def criteria(instance: Instance) -> Criteria:
    return Criteria(
        quantities=(OMEGA,), evidence=evidence, refit=refit, truth=truth, blind=[_half_the_chain()]
    )


def evidence(spec: Spec, jobs: Sequence[Job]) -> str:
    times_us = [probe.time_us for job in jobs for probe in job.action.probes]
    fitted_us = [time_us for time_us in times_us if time_us <= LONGEST_FITTED_US]
    held = f"{len(fitted_us)} probes of up to {LONGEST_FITTED_US:g} µs"
    if len(fitted_us) < FEWEST_PROBES:
        raise Unsupported(f"the cited jobs hold {held}, and at least {FEWEST_PROBES} are required")
    return f"{held}, {sum(fitted_us):.4g} µs in all"


def refit(
    spec: Spec, jobs: Sequence[Job], claimed: Mapping[str, Mapping[str, float]]
) -> Mapping[str, Mapping[str, Fitted]]:
    # Imported here because it loads SciPy, which listing the tasks should not wait for.
    from qassay_qtype_hidden_hamiltonian.tasks.hamiltonian_learning.fit import Records, fit

    best = fit(Records(spec, jobs), np.array([claimed[OMEGA.name][term] for term in TERMS]))
    return {OMEGA.name: dict(zip(TERMS, map(Fitted, best.omega, best.errors), strict=True))}


def truth(instance: Instance, jobs: Sequence[Job]) -> Mapping[str, Mapping[str, float]]:
    return {OMEGA.name: dict(zip(TERMS, instance.device.coefficients.tolist(), strict=True))}


def _half_the_chain() -> Probes:
    """Good probes, which never look past qubit 4."""
    rng = np.random.default_rng(0)
    probes = [
        Probe(
            state="".join(rng.choice(list("01+-rl"), QUBITS)),
            time_us=1.0,
            observable=f"{'XYZ'[index % 3]}{index % 5}",
        )
        for index in range(220)
    ]
    return Probes(probes=tuple(probes))
