import pytest

from qassay_lab import Refused, open_trial


def graded(tmp_path, coins):
    with open_trial("coin-change", out=tmp_path) as trial:
        answer = {"coins": coins(trial.instance.given["amount"])}
        trial.lab.call("submit_final_answer", {"answer": answer})
    return trial


def test_the_metric_is_recomputed_from_a_feasible_design(tmp_path):
    trial = graded(tmp_path, lambda amount: "2" + "1" * (amount - 2))
    assert trial.verdict.outcome == "pass"
    assert trial.verdict.metrics["coins"].value == trial.instance.given["amount"] - 1


def test_an_infeasible_design_gets_no_metric_however_short_it_is(tmp_path):
    verdict = graded(tmp_path, lambda amount: "5").verdict
    assert (verdict.outcome, verdict.metrics) == ("science", {})
    assert verdict.checks[-1].detail == "they add up to 5"


def test_a_design_that_cannot_be_read_is_refused_at_submission(tmp_path):
    with (
        open_trial("coin-change", out=tmp_path) as trial,
        pytest.raises(Refused, match="form: coins: allowed: 1, 2 and 5"),
    ):
        trial.lab.call("submit_final_answer", {"answer": {"coins": "13"}})
    assert trial.verdict.outcome == "contract"
