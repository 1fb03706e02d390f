"""The grader's own fit of the full dynamics to the cited records. It knows nothing hidden."""

import math
from collections.abc import Sequence

import attrs
import numpy as np

from qassay import Job
from qassay_evaluator_estimate import Unsupported
from qassay_qtype_hidden_hamiltonian.actions import Probe
from qassay_qtype_hidden_hamiltonian.physics import Real, expectations, expectations_and_jacobian
from qassay_qtype_hidden_hamiltonian.spec import TERMS, Spec
from qassay_qtype_hidden_hamiltonian.tasks.hamiltonian_learning.criteria import (
    LONGEST_FITTED_US,
    OMEGA,
    TYPICAL_TERMS,
)
from qassay_qtype_hidden_hamiltonian.tasks.hamiltonian_learning.posterior import sparse_posterior

MOST_STEPS = 12
LONGEST_STEP_RAD_PER_US = 0.25
LINEAR_WITHIN_RAD_PER_US = 0.04
"""How far from the point of linearisation the errors must hold: about half the tolerance."""
RIVAL_CHI_SQUARED = 9.0
"""Another solution fits about as well if its χ² is higher by less than this."""


@attrs.frozen(eq=False)
class Solution:
    omega: Real
    errors: Real
    chi_squared: float


class Records:
    """The mean outcome of every probe, and its noise."""

    def __init__(self, spec: Spec, jobs: Sequence[Job]) -> None:
        probes: list[Probe] = [probe for job in jobs for probe in job.action.probes]
        means = np.concatenate([job.load()["outcome"].mean(axis=1) for job in jobs])
        times_us = np.array([probe.time_us for probe in probes])
        fitted = times_us <= LONGEST_FITTED_US
        self.probes = [probe for probe, keep in zip(probes, fitted, strict=True) if keep]
        self.means, self.times_us = means[fitted], times_us[fitted]
        self._largest = spec.largest_rad_per_us

        # The added shots keep a probe whose outcomes were all alike from counting as exact.
        shot_variance = (1 - self.means**2 + 4 / spec.shots) / spec.shots
        # A long probe oscillates as ω changes. Counting its curvature as noise keeps it from
        # trapping the fit, and from promising a precision that holds only within one fringe.
        curvature = (LINEAR_WITHIN_RAD_PER_US * self.times_us) ** 2 / 2
        self.noise = np.sqrt(shot_variance + curvature**2)

    def fit_from(self, start: Real) -> Solution:
        """Gauss-Newton steps, each to the mean of the sparse posterior of the linearised model."""
        omega = start.clip(-self._largest, self._largest)
        for _ in range(MOST_STEPS):
            means, jacobian = expectations_and_jacobian(omega, self.probes)
            target, errors = sparse_posterior(
                design=jacobian / self.noise[:, None],
                data=(self.means - means + jacobian @ omega) / self.noise,
                guess=np.abs(omega) > OMEGA.tolerance,
                share=TYPICAL_TERMS / len(TERMS),
                width=self._largest / math.sqrt(3),
            )
            step = target - omega
            if (np.abs(step) < errors + LINEAR_WITHIN_RAD_PER_US / 2).all():
                break
            omega = omega + step.clip(-LONGEST_STEP_RAD_PER_US, LONGEST_STEP_RAD_PER_US)
            omega = omega.clip(-self._largest, self._largest)
        else:
            return Solution(target, errors, math.inf)
        residuals = (self.means - expectations(target, self.probes)) / self.noise
        return Solution(target, errors, float(residuals @ residuals))

    def without_slope(self) -> Real:
        """1 for each term that no probe feels at first order in time, else 0."""
        _, slopes = expectations_and_jacobian(np.zeros(len(TERMS)), self.probes)
        return np.asarray(np.linalg.norm(slopes / self.noise[:, None], axis=0) < 1, float)


def fit(records: Records, claim: Real) -> Solution:
    best = records.fit_from(claim)
    count = len(records.probes)
    most = count + 6 * math.sqrt(2 * count)
    if best.chi_squared > most:
        found = f"ends at χ² = {best.chi_squared:.4g} for {count} probes ({most:.4g} is allowed)"
        found = found if math.isfinite(best.chi_squared) else "does not settle"
        raise Unsupported(
            f"a fit of the cited records that starts from the claim {found}: "
            "they leave the terms open, or the claim is far from them"
        )

    # A symmetry of all the probes, such as time reversal when states and observables are real,
    # hides the signs of the terms that it flips. Those have no slope, and a local fit cannot tell.
    mirrored = best.omega * (1 - 2 * records.without_slope())
    if np.abs(mirrored - best.omega).max() > OMEGA.tolerance:
        rival = records.fit_from(mirrored)
        if rival.chi_squared < best.chi_squared + RIVAL_CHI_SQUARED:
            errors = np.maximum(best.errors, np.abs(rival.omega - best.omega) / 2)
            return attrs.evolve(best, errors=errors)
    return best
