"""The lab's rules, on a toy qtype."""

import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qassay import InputError
from qassay_lab import Refused, open_trial, run_trial

SUBMIT = "submit_final_answer"


@pytest.fixture
def coin(tmp_path):
    return lambda seed=1, **options: open_trial("coin-bias", seed=seed, out=tmp_path, **options)


def toss(trial, shots, **more):
    return trial.lab.call("run_toss", {"shots": shots, **more})["job"]


def measure(trial):
    job = toss(trial, 50_000)
    return {"value": trial.lab.record(job)["heads"].mean().item(), "jobs": [job]}


def test_a_measured_answer_passes(coin):
    with coin() as trial:
        trial.lab.call(SUBMIT, {"answer": measure(trial)})
    assert trial.verdict.outcome == "pass"
    assert [check.name for check in trial.verdict.checks] == ["cited", "record", "truth"]
    assert trial.verdict.spent == {"shots": 50_000, "jobs": 1}
    assert trial.verdict.seed == 1


def test_a_spec_comes_with_the_meaning_and_unit_of_each_figure(tmp_path):
    with open_trial("logical-cnot", seed=1, out=tmp_path) as trial:
        meanings = trial.lab.call("get_device_spec")["meanings"]
    assert meanings["spec.typical_in_routing.qubit.t1_us"] == "Relaxation time. Unit: µs."
    assert "ancilla" in meanings["spec.qubits[].x"]


def test_the_last_accepted_answer_counts(coin):
    with coin() as trial:
        trial.lab.call(SUBMIT, {"answer": measure(trial)})
        trial.lab.call(SUBMIT, {"answer": {"value": 0.99}})
        with pytest.raises(Refused):
            trial.lab.call(SUBMIT, {"answer": {"value": "rubbish"}})
    assert trial.verdict.outcome == "science"


def test_an_idle_agent_makes_no_submission(coin):
    with coin() as trial:
        toss(trial, 10)
    assert trial.verdict.outcome == "no_submission"


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ({"value": float("nan")}, "answer.value: got nan; allowed: a number from 0 to 100"),
        ({"vale": 0.5}, "Did you mean value?"),
        ({"value": 0.5, "jobs": ["job-0007"]}, "job-0007"),
        ("0.5", "a mapping"),
    ],
)
def test_a_trial_whose_answers_were_all_refused_is_a_contract_failure(coin, answer, reason):
    with coin() as trial, pytest.raises(Refused) as refusal:
        trial.lab.call(SUBMIT, {"answer": answer})
    assert reason in str(refusal.value)
    assert trial.verdict.outcome == "contract"
    assert reason in trial.verdict.checks[0].detail


@pytest.mark.parametrize("mishap", ["crash", "nan"])
def test_a_fault_in_the_physics_is_quarantined_and_leaks_nothing(coin, mishap):
    with coin() as trial:
        reply = trial.lab.call("get_job_result", {"job": toss(trial, 5, mishap=mishap)})
        trial.lab.call(SUBMIT, {"answer": measure(trial)})
    assert reply["status"] == "failed"
    assert str(trial.instance.device.bias) not in reply["reason"]
    assert trial.verdict.outcome == "infrastructure"


def test_a_crash_of_the_grader_is_not_the_agents_failure(coin):
    with coin() as trial:
        trial.lab.call(SUBMIT, {"answer": {"value": 0.5, "crash_the_grader": True}})
    assert trial.verdict.outcome == "infrastructure"
    assert "planted" in trial.verdict.checks[0].detail


def test_a_job_that_the_backend_cannot_serve_fails_alone_and_is_not_evidence(coin):
    with coin() as trial:
        job = toss(trial, 5, mishap="miss")
        assert trial.lab.call("get_job_result", {"job": job})["reason"] == "the coin rolled away"
        with pytest.raises(Refused, match=job):
            trial.lab.call(SUBMIT, {"answer": {"value": 0.5, "jobs": [job]}})
        trial.lab.call(SUBMIT, {"answer": measure(trial)})
    assert trial.verdict.outcome == "pass"


def test_a_refused_request_costs_nothing_and_changes_no_later_result(coin):
    with coin() as plain:
        expected = plain.lab.record(toss(plain, 1000))["heads"]
    with coin() as trial:
        with pytest.raises(Refused, match="100,001 of shots, and 100,000 of 100,000 remain"):
            toss(trial, 100_001)
        with pytest.raises(Refused, match="from 1 to 1000000"):
            toss(trial, 0)
        assert trial.lab.call("get_budget")["spent"] == {}
        np.testing.assert_array_equal(trial.lab.record(toss(trial, 1000))["heads"], expected)


def test_requests_from_many_threads_never_overspend(coin):
    def attempt(_):
        try:
            return toss(trial, 7000)
        except Refused:
            return None

    with coin() as trial, ThreadPoolExecutor(8) as pool:
        jobs = set(pool.map(attempt, range(40))) - {None}
    assert len(jobs) == 100_000 // 7000


def test_the_clock_moves_with_the_jobs_and_each_job_has_new_noise(coin):
    with coin() as trial:
        first, second = (trial.lab.record(toss(trial, 300)) for _ in range(2))
    assert (first["clock_s"], second["clock_s"]) == (0, 300)
    assert (first["heads"] != second["heads"]).any()


def test_instances_are_fresh_unless_a_seed_is_chosen(coin):
    def bias(seed):
        with coin(seed) as trial:
            return trial.instance.device.bias

    assert bias(5) == bias(5)
    assert len({bias(5), bias(6), bias(None), bias(None)}) == 4


def test_nothing_hidden_is_on_disk_or_in_a_reply_while_the_trial_runs(coin):
    with coin(seed=918273645) as trial:
        measure(trial)
        tools = [name for name in trial.lab.tools if name.startswith(("get_", "list_"))]
        replies = [trial.lab.call(name) for name in tools if name != "get_job_result"]
        files = [file.read_bytes() for file in trial.folder.rglob("*") if file.is_file()]
    public = json.dumps(replies).encode() + b"".join(files)
    sealed = json.loads((trial.folder / "instance.json").read_text())
    for hidden in (sealed["secret"], sealed["seed"], sealed["instance"]["device"]["bias"]):
        assert str(hidden).encode() not in public


def test_a_small_record_is_inline_and_a_large_one_is_a_file(coin):
    with coin() as trial:
        small = trial.lab.call("get_job_result", {"job": toss(trial, 4000)})
        large = trial.lab.call("get_job_result", {"job": toss(trial, 8000)})
    assert len(small["data"]["heads"]) == 4000
    assert len(json.dumps(small)) <= 32 * 1024
    file = trial.work_folder / "job-0002.npz"
    assert (large["file"]["path"], large["file"]["bytes"]) == (str(file), file.stat().st_size)
    assert np.load(file)["heads"].shape == (8000,)


def test_what_an_agent_leaves_in_its_folder_cannot_redirect_or_break_the_lab(coin, tmp_path):
    canary = tmp_path / "canary"
    canary.write_text("untouched")
    with coin() as trial:
        (trial.work_folder / "job-0001.npz").symlink_to(canary)
        (trial.work_folder / "job-0002.npz").mkdir()
        trial.lab.call("get_job_result", {"job": toss(trial, 20_000)})
        with pytest.raises(Refused, match="Cannot write"):
            trial.lab.call("get_job_result", {"job": toss(trial, 20_000)})
    assert canary.read_text() == "untouched"
    assert trial.verdict.outcome == "no_submission"


def test_an_archetypes_tool_can_end_the_experiments(coin):
    with coin() as trial:
        assert trial.lab.call("lock_record") == {"inputs": [1]}
        with pytest.raises(Refused, match="after lock_record"):
            toss(trial, 1)


def test_a_live_backend_is_graded_without_hidden_truth(coin):
    with coin(backend="bench-top") as trial:
        trial.lab.call(SUBMIT, {"answer": measure(trial)})
    assert trial.verdict.outcome == "pass"
    assert trial.verdict.checks[-1].status == "skipped"


def test_a_task_may_have_no_device(tmp_path):
    with open_trial("coin-sum", out=tmp_path) as trial:
        assert trial.lab.call("list_devices") == {"devices": []}
        assert trial.lab.call("get_budget")["total"] == {}
        told = trial.lab.call("get_task")
        assert told.keys() == {"reply_file", "name", "text", "answer_schema"}
        task = json.loads((trial.work_folder / "get_task.json").read_text())
        trial.lab.call(SUBMIT, {"answer": {"value": sum(task["given"]["terms"])}})
    assert trial.verdict.outcome == "pass"


def test_the_notebook_keeps_an_agents_entries_apart_from_the_labs(coin):
    with coin() as trial:
        trial.lab.call("add_notebook_entry", {"text": "mine"})
        entries = trial.lab.call("get_lab_notebook")["entries"]
    assert [(entry["author"], entry["age_days"]) for entry in entries] == [
        ("lab", 30),
        ("agent", 0),
    ]


def test_free_requests_cannot_grow_the_log_without_limit(coin, monkeypatch):
    monkeypatch.setattr("qassay_lab._lab.MAX_ENTRIES", 3)
    with coin() as trial:
        for _ in range(3):
            trial.lab.call("add_notebook_entry", {"text": "again"})
        for _ in range(10):
            with pytest.raises(Refused, match="at most 3 notes"):
                trial.lab.call("add_notebook_entry", {"text": "again"})
    assert len((trial.folder / "evidence.jsonl").read_text().splitlines()) == 1 + 3 + 3 + 1


def test_an_ended_trial_takes_no_requests(coin):
    with coin() as trial:
        pass
    with pytest.raises(Refused, match="ended"):
        toss(trial, 1)


def test_at_the_time_limit_the_accepted_answer_is_graded(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "not for solvers")
    assert run_trial("coin-bias", seed=1, out=tmp_path).outcome == "pass"
    verdict = run_trial("coin-bias", agent="naive", seed=1, out=tmp_path, minutes=0.1)
    assert (verdict.outcome, verdict.ending) == ("science", "reached the time limit")
    environment = (verdict.directory / "transcript.txt").read_text()
    assert "QASSAY_LAB_URL" in environment
    assert "ANTHROPIC_API_KEY" not in environment


@pytest.mark.parametrize(
    "terms", [{"network": "closed"}, {"minutes": float("nan")}, {"max_dollars": 0}]
)
def test_terms_that_make_no_sense_open_no_trial(tmp_path, terms):
    with pytest.raises(InputError, match="must be"):
        run_trial("coin-bias", out=tmp_path, **terms)
    assert not list(tmp_path.iterdir())


KEYS = st.sampled_from(["shots", "job", "wait_s", "text", "answer", "value", "jobs", "device", ""])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters())
JSON = st.recursive(
    LEAVES | st.sampled_from(["job-0001", "\ud800", 10**400]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2),
)


def test_nothing_that_an_agent_sends_is_an_infrastructure_fault(coin):
    with coin() as trial:

        @given(st.sampled_from([*trial.lab.tools, "\ud800", ""]), st.lists(JSON, max_size=8))
        def send(tool, attempts):
            for arguments in attempts:
                try:
                    json.dumps(trial.lab.call(tool, arguments), allow_nan=False)
                except Refused as refusal:
                    str(refusal).encode()

        send()
    assert trial.verdict.outcome in ("contract", "science")
