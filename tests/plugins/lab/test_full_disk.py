"""A disk that fills up is never the agent's failure, and costs none of the evidence."""

import contextlib
import errno
import os

import pytest

from qassay_lab import Refused, TrialFolder, grade, open_trial


def used_bytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


@pytest.fixture
def fill_disk(tmp_path, monkeypatch):
    """From the call on, a write fails if it leaves more than `spare_bytes` newly used."""

    def fill(spare_bytes):
        capacity = used_bytes(tmp_path) + spare_bytes

        def fsync(descriptor):
            if used_bytes(tmp_path) > capacity:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)

    return fill


@pytest.mark.parametrize(
    ("spare_bytes", "tool", "arguments"),
    [
        (0, "run_toss", {"shots": 10}),
        (0, "run_toss", {"shots": -1}),
        (0, "submit_final_answer", {"answer": {"value": 0.5}}),
        (450, "run_toss", {"shots": 90_000}),
    ],
    ids=["job", "refusal", "answer", "record"],
)
def test_the_trial_is_quarantined_and_its_records_can_be_replayed(
    tmp_path, fill_disk, spare_bytes, tool, arguments
):
    with open_trial("coin-bias", out=tmp_path) as trial:
        heads = trial.lab.record(trial.lab.call("run_toss", {"shots": 1000})["job"])["heads"]
        fill_disk(spare_bytes)
        with pytest.raises(Refused):
            trial.lab.record(trial.lab.call(tool, arguments)["job"])
    assert trial.verdict.outcome == "infrastructure"
    assert "No space left on device" in trial.verdict.checks[0].detail
    assert grade(trial.folder) == trial.verdict
    assert not TrialFolder(trial.folder).history().problems
    assert {file.name for file in trial.folder.rglob(".*")} == set()

    fill_disk(10**9)
    with open_trial("coin-bias", backend="replay", recording=trial.folder, out=tmp_path) as again:
        job = again.lab.call("run_toss", {"shots": 1000})["job"]
        assert (again.lab.record(job)["heads"] == heads).all()


def test_a_fault_that_could_not_be_logged_counts_even_if_room_is_made(tmp_path, fill_disk):
    with open_trial("coin-bias", out=tmp_path) as trial:
        fill_disk(0)
        with contextlib.suppress(Refused):
            trial.lab.call("run_toss", {"shots": 100_000})
        fill_disk(10**9)
        trial.lab.call("submit_final_answer", {"answer": {"value": 99}})
    assert trial.verdict.outcome == "infrastructure"
