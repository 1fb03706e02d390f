import math

import attrs
import numpy as np
import pytest
from toy_tasks import bet

import qassay
from qassay_lab import Refused, open_trial


def graded(tmp_path, offset):
    with open_trial("coin-bet", seed=1, out=tmp_path) as trial:
        stake = trial.instance.device.bias + offset
        trial.lab.call("submit_final_answer", {"answer": {"stakes": [stake]}})
    return trial.verdict


def test_a_good_answer_passes_and_a_poor_one_fails_the_limit_that_it_breaks(tmp_path):
    assert graded(tmp_path, 0.0).outcome == "pass"
    poor = graded(tmp_path, 0.05)
    assert [(check.name, check.status) for check in poor.checks] == [
        ("form", "passed"),
        ("replay", "passed"),
        ("gain", "failed"),
    ]
    assert poor.metrics["gain"].value == pytest.approx(-0.05, abs=0.01)


def judged(stake, seed, criteria=bet.CRITERIA):
    verifier = qassay.load("evaluators", "fresh_replay")(criteria)
    instance = qassay.Instance(device=bet.toy_coin.Device(bias=0.5))
    answer, evidence = bet.Answer(stakes=(stake,)), qassay.Evidence(None, {})
    return verifier.judge(answer, evidence, instance, np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("stake", "status"), [(0.5078, {"passed", "warning"}), (0.5122, {"failed"})]
)
def test_a_second_look_keeps_sampling_noise_from_deciding_a_close_call(stake, status):
    # One standard error from the limit: a single look would be wrong 16% of the time.
    wrong = sum(judged(stake, seed).checks[-1].status not in status for seed in range(300))
    assert wrong <= 6


def test_a_clear_result_is_replayed_once():
    assert "again" not in judged(0.6, 0).checks[0].detail


def test_an_answer_that_breaks_down_or_gives_nan_fails_as_science():
    assert judged(0.0, 0).checks[0] == qassay.Check(
        "replay", "failed", "nobody takes a bet with no stake"
    )
    nan = attrs.evolve(bet.CRITERIA, replay=lambda *_: {"gain": qassay.Estimate.exact(math.nan)})
    assert [check.status for check in judged(0.5, 0, nan).checks] == ["failed", "skipped"]


def test_an_answer_that_cannot_be_run_is_refused_at_submission(tmp_path):
    with (
        open_trial("coin-bet", out=tmp_path) as trial,
        pytest.raises(Refused, match="form: stakes: must not fall"),
    ):
        trial.lab.call("submit_final_answer", {"answer": {"stakes": [0.5, 0.4]}})
    assert trial.verdict.outcome == "contract"


def test_a_live_backend_is_refused_before_the_trial_opens(tmp_path):
    with (
        pytest.raises(qassay.InputError, match="hidden truth"),
        open_trial("coin-bet", backend="bench-top", out=tmp_path),
    ):
        pass
    assert not list(tmp_path.iterdir())
