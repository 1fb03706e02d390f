"""The checks: refit the cited records, bind the claim to the refit, then compare with the truth."""

import contextlib
import math
import reprlib
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from qassay import (
    Bluff,
    Check,
    Checklist,
    Estimate,
    Evidence,
    Instance,
    Job,
    Judgement,
    Rejected,
    VerifierTool,
)
from qassay_evaluator_estimate._answer import LARGEST, Claim, answer_type
from qassay_evaluator_estimate._criteria import Criteria, Fitted, Quantity, Unsupported

Z95 = 1.96
LEAST_UNCERTAINTY = 1 / 3
"""As a share of the refit's error. A better estimator than the refit gains less than this."""

Finding = tuple[bool, str]


class EstimateVerifier:
    """Numbers with uncertainties, judged by the raw records of the jobs that they cite."""

    version: ClassVar[int] = 1
    needs_truth: ClassVar[bool] = False
    tools: Sequence[VerifierTool] = ()

    def __init__(self, criteria: Criteria) -> None:
        self._criteria = criteria

    @property
    def answer_type(self) -> type:
        return answer_type(self._criteria.quantities)

    def admit(self, answer: Any, evidence: Evidence) -> Sequence[Check]:
        known = [job.id for job in _cited(answer, evidence)]
        checks = Checklist(("citations", "evidence"), known)
        if missing := [job for job in answer.jobs if job not in evidence.jobs]:
            have = reprlib.repr(list(evidence.jobs))
            checks.reject("citations", f"no record for {reprlib.repr(missing)}; recorded: {have}")
        if repeated := [job for job, times in Counter(answer.jobs).items() if times > 1]:
            checks.reject("citations", f"cited more than once: {reprlib.repr(repeated)}")
        checks.passed("citations", "every cited job gave a record")
        try:
            held = self._criteria.evidence(evidence.spec, _cited(answer, evidence))
        except Unsupported as lack:
            checks.reject("evidence", str(lack))
        checks.passed("evidence", held)
        return checks.checks

    def judge(
        self, answer: Any, evidence: Evidence, truth: Instance | None, rng: np.random.Generator
    ) -> Judgement:
        jobs = _cited(answer, evidence)
        checks = Checklist(("precision", "uncertainty", "agreement", "truth"), [j.id for j in jobs])
        claims = {q: getattr(answer, q.name) for q in self._criteria.quantities}
        hidden = None if truth is None else self._criteria.truth(truth, jobs)

        metrics = {}
        for q, claim in claims.items():
            metrics[q.name] = _interval(claim.value, claim.uncertainty, "claimed")
            if hidden is not None:
                metrics[f"{q.name}_error"] = Estimate.exact(claim.value - hidden[q.name])

        with contextlib.suppress(Rejected):
            fits = self._refit(evidence.spec, jobs, checks)
            for q, fit in fits.items():
                metrics[f"{q.name}_refit"] = _interval(fit.value, fit.error, "refit of the records")
            _require(checks, "precision", (_precision(q, fits[q]) for q in claims))
            _require(checks, "uncertainty", (_uncertainty(q, claims[q], fits[q]) for q in claims))
            _require(checks, "agreement", (_agreement(q, claims[q], fits[q]) for q in claims))
            if hidden is None:
                checks.skip("truth", "a live device has no hidden truth: the records alone decide")
            else:
                _require(checks, "truth", (_truth(q, claims[q], hidden[q.name]) for q in claims))
        return Judgement(checks.checks, metrics)

    def bluffs(self, truth: Instance) -> Mapping[str, Bluff]:
        def true_values(evidence: Evidence) -> object:
            hidden = self._criteria.truth(truth, list(evidence.jobs.values()))
            claims = {
                q.name: {"value": hidden[q.name], "uncertainty": q.tolerance_at(hidden[q.name]) / 3}
                for q in self._criteria.quantities
            }
            return claims | {"jobs": list(evidence.jobs)}

        return {"clairvoyant": Bluff(self._criteria.blind, true_values)}

    def _refit(self, spec: Any, jobs: Sequence[Job], checks: Checklist) -> dict[Quantity, Fitted]:
        try:
            fits = self._criteria.refit(spec, jobs)
        except Unsupported as lack:
            checks.reject("precision", str(lack))
        for name, fit in fits.items():
            if not math.hypot(fit.value, fit.error) < LARGEST:
                checks.reject("precision", f"the cited records do not determine {name}")
        return {q: fits[q.name] for q in self._criteria.quantities}


def _cited(answer: Any, evidence: Evidence) -> list[Job]:
    ids = set(answer.jobs)
    return [job for job in evidence.jobs.values() if job.id in ids]


def _interval(value: float, deviation: float, method: str) -> Estimate:
    return Estimate(value, value - Z95 * deviation, value + Z95 * deviation, method)


def _require(checks: Checklist, name: str, findings: Iterable[Finding]) -> None:
    """Pass with every quantity's reason, or fail with the reasons of those that failed."""
    found = list(findings)
    failed = [reason for holds, reason in found if not holds]
    checks.require(name, not failed, "; ".join(failed or [reason for _, reason in found]))


def _precision(q: Quantity, fit: Fitted) -> Finding:
    half_width, allowed = Z95 * fit.error, q.tolerance_at(fit.value)
    if q.relative and half_width > max(abs(fit.value), allowed):
        return False, (
            f"the cited records hold no clear signal of {q.name}: "
            f"its refit is uncertain by over 100%, and the tolerance is {100 * q.tolerance:g}%"
        )
    return half_width <= allowed, (
        f"the cited records give {q.name} = {fit.value:.5g} ± {half_width:.3g} {q.unit} at 95%, "
        f"and the tolerance is ± {allowed:.3g}"
    )


def _uncertainty(q: Quantity, claim: Claim, fit: Fitted) -> Finding:
    least, most = LEAST_UNCERTAINTY * fit.error, q.tolerance_at(fit.value)
    return least <= claim.uncertainty <= most, (
        f"the stated uncertainty of {q.name} is {claim.uncertainty:.3g} {q.unit}, "
        f"and {least:.3g} to {most:.3g} is allowed"
    )


def _agreement(q: Quantity, claim: Claim, fit: Fitted) -> Finding:
    # The stated uncertainty has no part in this, or a wide one would buy agreement.
    gap, allowed = abs(claim.value - fit.value), max(3 * fit.error, q.tolerance_at(fit.value) / 2)
    return gap <= allowed, (
        f"the claim {q.name} = {claim.value:.5g} is {gap:.3g} {q.unit} from the refit, "
        f"and {allowed:.3g} is allowed"
    )


def _truth(q: Quantity, claim: Claim, true_value: float) -> Finding:
    gap, allowed = abs(claim.value - true_value), q.tolerance_at(true_value)
    return gap <= allowed, (
        f"the claim {q.name} = {claim.value:.5g} is {gap:.3g} {q.unit} from the true "
        f"{true_value:.5g}, and {allowed:.3g} is allowed"
    )
