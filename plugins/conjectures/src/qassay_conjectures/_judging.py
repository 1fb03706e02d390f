"""One circuit's scaling study, and what it says of a prediction."""

import math
from typing import get_args

from qassay import Estimate
from qassay_conjectures._circuits import Member
from qassay_conjectures._conjecture import Conjecture, Prediction
from qassay_conjectures._features import Features, FeatureSizes
from qassay_conjectures._predicate import ORDERINGS, Feature
from qassay_conjectures._records import Effort, Evidence, Outcome
from qassay_kit_pauli import (
    WORK_PER_SECOND,
    Ansatz,
    Landscape,
    Limits,
    Point,
    Study,
    fit_scaling,
    observable_at,
)

LEAST_EXPONENTIAL_FALL_BITS = 1.0
"""Over the whole range. Less than this can come from which axes happened to be drawn."""
ROUNDING = 1e-12


def examine(
    conjecture: Conjecture, sizes: FeatureSizes, effort: Effort, drawn: tuple[int, Member]
) -> Evidence:
    """Workers run this."""
    draw, member = drawn
    study = fit_scaling(_point(member, n, conjecture, effort) for n in conjecture.sizes)
    features = Features(member, sizes, conjecture.n_range[0])
    outcome, observed, reason = judge(conjecture.prediction, study, features.log2_dla_dimension)
    return Evidence(
        draw=draw,
        axes=member.axes,
        features={name: features(name) for name in get_args(Feature)},
        study=study,
        observed=observed,
        outcome=outcome,
        reason=reason,
    )


def _point(member: Member, n_qubits: int, conjecture: Conjecture, effort: Effort) -> Point:
    # A larger size has more terms or longer ones, and so gets more of the work.
    work = effort.work_s * WORK_PER_SECOND * n_qubits / sum(conjecture.sizes)
    limits = Limits(max_strings=effort.max_frontier, max_work=max(int(work), 1))
    observable = observable_at(member.family.observable, n_qubits)
    return Point.of(Landscape(Ansatz(member.circuit(n_qubits)), observable, limits=limits))


def judge(
    prediction: Prediction, study: Study, log2_dla_dimension: float
) -> tuple[Outcome, Estimate | None, str]:
    """The outcome, the number that it rests on, and the reason in words."""
    if prediction.quantity == "log2_dla_dimension":
        return _against(prediction, "log2 of the dimension", Estimate.exact(log2_dla_dimension))
    if prediction.quantity == "variance_at_max_n":
        last = study.points[-1]
        name = "the variance" if last.exact else "the variance, which is only bounded,"
        return _against(prediction, name, last.gradient_variance)
    if bounded := [point.n_qubits for point in study.points if not point.exact]:
        return "undecided", None, f"the variance is only bounded at n = {bounded}"
    if study.method != "fit" or study.beta is None:
        flat = [point.n_qubits for point in study.points if not point.informative]
        return "undecided", None, f"the fit is undefined: every gradient is zero at n = {flat}"
    if prediction.quantity == "beta_upper95":
        return _against(prediction, "β", study.beta, floor=ROUNDING)
    if study.verdict == "inconclusive":
        return "undecided", None, "the fit prefers neither law"
    fall_bits = study.beta.value * (study.points[-1].n_qubits - study.points[0].n_qubits)
    if study.verdict == "exponential" and fall_bits < LEAST_EXPONENTIAL_FALL_BITS:
        return "undecided", None, "the variance falls by less than half, too little to show a law"
    met = (study.verdict == prediction.value) == (prediction.op == "==")
    return "met" if met else "violated", None, f"the fit prefers the {study.verdict} law"


def _against(
    prediction: Prediction, name: str, observed: Estimate, floor: float = 0.0
) -> tuple[Outcome, Estimate, str]:
    """An end that differs from the threshold only by rounding counts as equal to it."""
    threshold = float(prediction.value)
    low, high = (
        threshold if math.isclose(end, threshold, rel_tol=ROUNDING, abs_tol=floor) else end
        for end in (observed.low, observed.high)
    )
    if prediction.op == "==":
        everywhere, somewhere = low == threshold == high, low <= threshold <= high
    else:
        ends = [ORDERINGS[prediction.op](end, threshold) for end in (low, high)]
        everywhere, somewhere = all(ends), any(ends)
    reason = f"{name} is {observed}"
    if somewhere and not everywhere:
        return "undecided", observed, f"{reason}, and the interval holds the threshold"
    return "met" if everywhere else "violated", observed, reason
