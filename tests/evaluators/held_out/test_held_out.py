import hashlib
import json

import attrs
import pytest

import qassay
from qassay_lab import Refused, grade, open_trial


def exact(trial, lengths):
    bias = trial.instance.device.bias
    return [[bias**length, (1 - bias) ** length] for length in lengths]


def submit(trial, predictions):
    trial.lab.call("submit_final_answer", {"answer": {"predictions": predictions}})


def test_the_revealed_inputs_match_the_hash_that_was_given_at_the_start(tmp_path):
    with open_trial("coin-forecast", out=tmp_path) as trial:
        given = trial.lab.call("get_task")["given"]
        reply = trial.lab.call("lock_record")
        submit(trial, exact(trial, reply["inputs"]))
    digest = hashlib.sha256(json.dumps(reply, sort_keys=True).encode()).hexdigest()
    assert given == {"held_out_sha256": digest}
    assert trial.verdict.outcome == grade(trial.folder).outcome == "pass"


def test_no_job_runs_after_the_lock_and_earlier_records_stay_readable(tmp_path):
    with open_trial("coin-forecast", out=tmp_path) as trial:
        job = trial.lab.call("run_toss", {"shots": 10})["job"]
        trial.lab.call("lock_record")
        with pytest.raises(Refused, match="No job can run after lock_record"):
            trial.lab.call("run_toss", {"shots": 10})
        assert trial.lab.call("get_job_result", {"job": job})["status"] == "done"
    assert trial.verdict.spent["jobs"] == 1


def test_right_predictions_are_refused_until_the_record_is_locked(tmp_path):
    with (
        open_trial("coin-forecast", out=tmp_path) as trial,
        pytest.raises(Refused, match="call lock_record first"),
    ):
        submit(trial, exact(trial, trial.instance.withheld["inputs"]))
    assert trial.verdict.outcome == "contract"


@pytest.mark.parametrize(
    ("predictions", "reason"),
    [
        ([[0.5, 0.5]] * 2, "has 2 items; allowed: exactly 3"),
        ([[0.5, 0.5], [0.5], [0.5, 0.5]], "row 1 has 1 items, and needs 2"),
        ([[0.5, 0.5], [0.5, 1.5], [0.5, 0.5]], r"predictions\[1\]\[1\]: 1.5 is out of range"),
    ],
)
def test_predictions_of_the_wrong_shape_or_range_are_refused(tmp_path, predictions, reason):
    with open_trial("coin-forecast", out=tmp_path) as trial:
        trial.lab.call("lock_record")
        with pytest.raises(Refused, match=reason):
            submit(trial, predictions)


def test_one_poor_prediction_fails(tmp_path):
    with open_trial("coin-forecast", out=tmp_path) as trial:
        predictions = exact(trial, trial.lab.call("lock_record")["inputs"])
        predictions[2][1] += 0.02
        submit(trial, predictions)
    assert trial.verdict.outcome == "science"
    assert trial.verdict.metrics["largest_error"].value == pytest.approx(0.02)


def test_a_task_that_changes_its_inputs_after_committing_cannot_be_graded():
    task = qassay.load("tasks", "coin-forecast")
    instance = task.draw(qassay.Streams.from_seed(1))
    changed = attrs.evolve(instance, withheld={**instance.withheld, "inputs": [9, 9, 9]})
    with pytest.raises(ValueError, match="committed"):
        qassay.load("evaluators", "held_out")(task.criteria(changed))
