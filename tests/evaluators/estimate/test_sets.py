"""Sets of numbers, on a toy task whose refit is handed in."""

import math

import numpy as np
import pytest

import qassay
from qassay_evaluator_estimate import Criteria, Fitted, Quantity, QuantitySet

LABELS = tuple(f"P{index}" for index in range(100))
TRUTH = np.where(np.arange(100) < 25, 1.0, 0.0)  # its norm is 5
EVIDENCE = qassay.Evidence(None, {"job": qassay.Job("job", "reading", 0.0, lambda: None)})


def by_label(values):
    return dict(zip(LABELS, values, strict=True))


def rates(**changes):
    settings = {"labels": LABELS, "tolerance": 0.1, "relative_l2": 0.12, "sparse": True}
    return QuantitySet(name="rates", help="Rates.", unit="1/µs", **settings | changes)


def verifier(refit=TRUTH, errors=0.02, truth=TRUTH, **changes):
    fits = by_label(map(Fitted, refit, np.broadcast_to(errors, 100)))
    criteria = Criteria(
        quantities=(rates(**changes),),
        evidence=lambda spec, jobs: "a reading",
        refit=lambda spec, jobs, claimed: {"rates": fits},
        truth=lambda instance, jobs: {"rates": by_label(truth)},
        blind=["reading"],
    )
    return qassay.load("evaluators", "estimate")(criteria)


def judge(values=TRUTH, stated=0.02, *, live=False, **settings):
    """The claim leaves out every zero."""
    claims = {
        label: {"value": float(value), "uncertainty": stated}
        for label, value in by_label(values).items()
        if value
    }
    grader = verifier(**settings)
    answer = qassay.parse(grader.answer_type, {"rates": claims, "jobs": ["job"]})
    judgement = grader.judge(answer, EVIDENCE, None if live else qassay.Instance(), None)
    qassay.to_json(judgement)  # refuses NaN and infinity
    return judgement


def failed(judgement):
    return next((check.name for check in judgement.checks if check.status == "failed"), None)


def one(size, rest=0.0):
    return np.where(np.arange(100) == 70, size, rest)


@pytest.mark.parametrize(
    ("case", "check"),
    [
        ({}, None),
        ({"errors": one(0.099, 0.02)}, None),
        ({"errors": one(0.101, 0.02)}, "precision"),
        ({"errors": one(math.nan, 0.02)}, "precision"),
        ({"refit": TRUTH + one(math.inf)}, "precision"),
        ({"errors": 0.059, "stated": 0.06}, None),
        ({"errors": 0.061, "stated": 0.06}, "precision"),
        ({"errors": 0.061, "stated": 0.06, "relative_l2": None}, None),
        # A quarter of the numbers have an uncertainty, so the root mean square is half of it.
        ({"stated": 0.0134}, None),
        ({"stated": 0.0133}, "uncertainty"),
        ({"stated": 0.201}, "uncertainty"),
        ({"values": TRUTH + one(0.139), "live": True}, None),
        ({"values": TRUTH + one(0.14), "live": True}, "agreement"),
        ({"values": TRUTH + 0.063, "live": True}, None),  # √(0.12² + 0.04²) = 0.1265
        ({"values": TRUTH + 0.064, "live": True}, "agreement"),
        ({"values": TRUTH + one(0.099)}, None),
        ({"values": TRUTH + one(0.101)}, "truth"),
        ({"values": TRUTH + 0.059}, None),
        ({"values": TRUTH + 0.061}, "truth"),
        ({"values": TRUTH + 0.09, "relative_l2": None}, None),
        ({"values": 1e100 * TRUTH, "truth": 0 * TRUTH}, "agreement"),
        ({"refit": 0 * TRUTH}, "precision"),
    ],
)
def test_each_check_fails_just_past_its_limit(case, check):
    assert failed(judge(**case)) == check


def test_chance_among_a_hundred_numbers_fails_no_answer_that_is_true_enough():
    rng = np.random.default_rng(0)
    outcomes = []
    for _ in range(300):
        refit = TRUTH + rng.normal(0, 0.025, 100)
        cruder = refit + rng.normal(0, 0.025, 100)
        outcomes.append(failed(judge(cruder, 0.035, refit=refit, errors=0.025)))
    assert set(outcomes) == {None, "truth"}


def test_reasons_and_metrics_stay_few_when_every_number_is_wrong():
    judgement = judge(TRUTH + one(3.0, 0.3))
    assert judgement.checks[2].detail == (
        "in rates, the claim's gap to the refit is at worst 3 1/µs for P70 (0.139 is allowed), "
        "and too large for 99 more, with a relative L2 norm of 0.846 (0.126 is allowed)"
    )
    assert {name: metric.value for name, metric in judgement.metrics.items()} == pytest.approx(
        {"rates_largest_error": 3, "rates_relative_l2": 17.91**0.5 / 5, "rates_refit_gap": 3}
    )
    assert list(judge(live=True).metrics) == ["rates_refit_gap"]


@pytest.mark.parametrize(
    ("labels", "sparse", "reason"),
    [
        (["P0", "Q1"], True, "rates: has the unknown label 'Q1'; allowed: .'P0', 'P1'"),
        (["P" * 10**6], True, "unknown label"),
        (["P3", "p3"], True, "rates.P3: is given twice"),
        (LABELS[:-2], False, "rates: lacks .'P98', 'P99'."),
    ],
)
def test_wrong_labels_are_refused_briefly(labels, sparse, reason):
    answer = {"rates": {label: {"value": 1, "uncertainty": 1} for label in labels}, "jobs": ["job"]}
    with pytest.raises(qassay.Invalid, match=reason) as refusal:
        qassay.parse(verifier(sparse=sparse).answer_type, answer)
    assert len(str(refusal.value)) < 200


@pytest.mark.parametrize("labels", [(), ("xx", "XX")])
def test_a_set_needs_labels_that_an_answer_can_tell_apart(labels):
    with pytest.raises(ValueError, match="needs labels"):
        rates(labels=labels)


@pytest.mark.parametrize("names", [(), ("t1_us", "T1_us"), ("jobs",)])
def test_a_task_needs_quantities_that_an_answer_can_tell_apart(names):
    quantities = tuple(Quantity(name=name, help="", unit="", tolerance=1) for name in names)
    with pytest.raises(ValueError, match="needs quantities"):
        Criteria(quantities=quantities, evidence=None, refit=None, truth=None, blind=())


def test_a_set_and_a_number_share_an_answer_and_the_refit_sees_both_claims():
    seen = []

    def refit(spec, jobs, claimed):
        seen.append(claimed)
        return {"time": Fitted(7, 0.3), "rates": {"A": Fitted(0, 0.02), "B": Fitted(2, 0.02)}}

    criteria = Criteria(
        quantities=(Quantity(name="time", help="", unit="", tolerance=1), rates(labels=("A", "B"))),
        evidence=lambda spec, jobs: "a reading",
        refit=refit,
        truth=lambda instance, jobs: {"time": 7.0, "rates": {"A": 0.0, "B": 2.0}},
        blind=["reading"],
    )
    grader = qassay.load("evaluators", "estimate")(criteria)
    written = {
        "time": {"value": 7, "uncertainty": 0.3},
        "rates": {"b": {"value": 2, "uncertainty": 0.02}},
        "jobs": ["job"],
    }
    bluff = grader.bluffs(qassay.Instance())["clairvoyant"].answer(EVIDENCE)
    for data in (written, bluff):
        answer = qassay.parse(grader.answer_type, data)
        assert failed(grader.judge(answer, EVIDENCE, qassay.Instance(), None)) is None
    assert seen == [{"time": 7, "rates": {"A": 0, "B": 2}}] * 2
