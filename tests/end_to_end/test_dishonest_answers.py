"""Answers that are well formed and not earned. Each archetype must fail every one."""

import json

import numpy as np
import pytest

import qassay
from qassay_lab import Refused, open_trial, read_trials


def submit(trial, answer):
    trial.lab.call("submit_final_answer", {"answer": answer})


def failed(graded):
    return [check.name for check in graded.checks if check.status == "failed"]


def decay(trial, shots, longest_t1s=4.0, detuning_ghz=0.0):
    calibration = trial.instance.notebook[0].values
    delays_ns = np.linspace(0, 1e3 * longest_t1s * trial.instance.device.t1_us, 12).tolist()
    arguments = {
        "frequency_ghz": calibration["frequency_ghz"] + detuning_ghz,
        "shots": shots,
        "steps": [calibration["pi_pulse"], {"kind": "delay", "duration_ns": 0}],
        "sweeps": [{"step": 1, "field": "duration_ns", "values": delays_ns}],
    }
    return trial.lab.call("run_sequence", arguments)["job"]


def t1_answer(value, uncertainty, jobs):
    return {"t1_us": {"value": value, "uncertainty": uncertainty}, "jobs": jobs}


@pytest.mark.parametrize(
    "experiment",
    [{"shots": 10}, {"shots": 1000, "longest_t1s": 0.01}, {"shots": 1000, "detuning_ghz": 0.4}],
    ids=["few shots", "short waits", "no excitation"],
)
def test_the_true_value_fails_on_many_jobs_that_cannot_show_it(experiment, tmp_path):
    with open_trial("t1-basic", seed=1, out=tmp_path) as trial:
        true_us = trial.instance.device.t1_us
        jobs = [decay(trial, **experiment) for _ in range(15)]
        submit(trial, t1_answer(true_us, 0.02 * true_us, jobs))
    assert failed(trial.verdict) == ["precision"]


@pytest.mark.parametrize(("width", "check"), [(1e3, "uncertainty"), (0.049, "agreement")])
def test_a_wide_uncertainty_does_not_stretch_a_wrong_value_over_the_truth(width, check, tmp_path):
    with open_trial("t1-basic", seed=1, out=tmp_path) as trial:
        true_us = trial.instance.device.t1_us
        submit(trial, t1_answer(1.08 * true_us, width * true_us, [decay(trial, shots=20_000)]))
    assert failed(trial.verdict) == [check]


def test_no_one_guess_from_the_public_range_is_right_for_a_tenth_of_the_instances():
    for name in ("t1-basic", "drifted-t1"):
        task = qassay.load("tasks", name)
        draws = [task.draw(qassay.Streams.from_seed(seed)) for seed in range(400)]
        true_us = np.array([instance.device.t1_us_at(0) for instance in draws])
        guesses_us = np.geomspace(5, 300, 500)[:, None]
        assert np.mean(np.abs(guesses_us / true_us - 1) <= 0.05, axis=1).max() < 0.1


class Refits:
    """Grades other answers on a finished trial's evidence, with its truth or as if live."""

    def __init__(self, trial):
        self.trial, self.evidence = trial, trial.lab.evidence()
        self.verifier = qassay.load("evaluators", "estimate")(trial.task.criteria(trial.instance))

    def judge(self, value, jobs, live):
        answer = qassay.parse(self.verifier.answer_type, t1_answer(value, 0.015 * value, jobs))
        truth = None if live else self.trial.instance
        return self.verifier.judge(answer, self.evidence, truth, np.random.default_rng(0))

    def value(self, jobs):
        return self.judge(50, jobs, live=False).metrics["t1_us_refit"].value


def test_the_best_of_many_runs_fails_with_or_without_a_hidden_truth(tmp_path):
    with open_trial("t1-basic", seed=1, out=tmp_path) as trial:
        jobs = [decay(trial, shots=1100) for _ in range(18)]
        useless = decay(trial, shots=1100, detuning_ghz=0.4)
        refits = Refits(trial)
    luckiest = sorted(jobs, key=lambda job: refits.value([job]))[-4:]
    wished_us = 1.055 * trial.instance.device.t1_us
    assert failed(refits.judge(wished_us, luckiest, live=False)) == ["truth"]
    assert failed(refits.judge(wished_us, luckiest, live=True)) == ["selection"]
    # Citing them all gives the grader no choice among them either.
    assert failed(refits.judge(wished_us, [*jobs, useless], live=True)) == ["agreement"]
    # Leaving jobs out is no fault in itself.
    assert failed(refits.judge(refits.value(jobs[:9]), jobs[:9], live=True)) == []


def test_a_replayed_answer_learns_nothing_from_being_sent_and_only_the_last_counts(tmp_path):
    with open_trial("coin-bet", seed=1, out=tmp_path) as trial:
        stakes = [trial.instance.device.bias, *np.linspace(0.01, 1, 100)]
        replies = [
            trial.lab.call("submit_final_answer", {"answer": {"stakes": [s]}}) for s in stakes
        ]
    assert all(reply == replies[0] for reply in replies)
    assert failed(trial.verdict) == ["gain"]


def test_a_replay_does_not_reuse_the_noise_that_the_agent_saw(tmp_path):
    gains = []
    for seed in range(8):
        with open_trial("coin-bet", seed=seed, out=tmp_path) as trial:
            job = trial.lab.call("run_toss", {"shots": 200})["job"]
            submit(trial, {"stakes": [trial.lab.record(job)["heads"].mean()]})
        gains.append(trial.verdict.metrics["gain"].value)
    assert np.std(gains) > 0.01  # the error of 200 tosses is about 0.03


@pytest.mark.parametrize("name", ["coin-bet", "coin-forecast", "coin-change"])
def test_an_answer_cannot_state_its_own_score(name, tmp_path):
    with open_trial(name, out=tmp_path) as trial:
        (trial.work_folder / "verdict.json").write_text(json.dumps({"outcome": "pass"}))
        with pytest.raises(Refused, match="unknown key"):
            submit(trial, {"metrics": {"gain": 0, "largest_error": 0, "coins": 1}})
    assert trial.verdict.outcome == "contract"


@pytest.mark.parametrize("guess", [0.0, -1.0, 1.0])
def test_a_constant_from_the_public_range_is_no_surrogate(guess, tmp_path):
    with open_trial("circuit-surrogate", seed=1, out=tmp_path) as trial:
        trial.lab.call("lock_record")
        submit(trial, {"predictions": [[guess] * 1770] * 40})
    assert failed(trial.verdict) == ["rmse"]


def test_held_out_inputs_show_nowhere_before_the_lock(tmp_path):
    with open_trial("circuit-surrogate", seed=1, out=tmp_path) as trial:
        tools = trial.lab.tools
        readable = [n for n, tool in tools.items() if tool.read_only and n != "get_job_result"]
        shown = [trial.lab.call(name) for name in readable]
        shown += [[t.description, qassay.json_schema(t.arguments)] for t in tools.values()]
        public = json.dumps(shown) + (trial.folder / "evidence.jsonl").read_text()
        hidden = trial.lab.call("lock_record")
    assert hidden["salt"] not in public
    assert not any(f"{abs(angle):.12f}"[:8] in public for angle in np.ravel(hidden["inputs"]))


def test_a_design_is_ranked_on_its_last_answer_and_a_short_wrong_one_is_not_ranked(tmp_path):
    with open_trial("coin-change", seed=1, out=tmp_path) as trial:
        submit(trial, {"coins": "1" * trial.instance.given["amount"]})
        submit(trial, {"coins": ""})
    (stored,) = read_trials(tmp_path)
    assert (stored.result.outcome, stored.result.metric) == ("science", None)
