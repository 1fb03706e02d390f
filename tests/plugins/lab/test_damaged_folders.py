"""A folder from elsewhere, whose hashes were all made good again, is read with no crash."""

import contextlib
import hashlib
import io
import json
import os
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import qassay
from qassay import InputError, QassayError
from qassay_lab import Refused, TrialFolder, grade, open_trial, read_trials

REMOVED = object()
VALUES = st.sampled_from(
    [
        *(REMOVED, None, True, -1, 1.5, 10**400, "", "x", "\ud800", "a\0/..", "a" * 5000),
        *([], [1], [[]], {}, {"x": 1}, {"x": {}}),
        *("job", "record", "opened", "closed", "resumed", "job-0002", "coin-sum", "transmon"),
    ]
)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    out = tmp_path_factory.mktemp("trials")
    with open_trial("coin-bias", backend="bench-top", out=out) as trial:
        trial.lab.call("add_notebook_entry", {"text": "first"})
        trial.lab.record(trial.lab.call("run_toss", {"shots": 100})["job"])
        with pytest.raises(Refused):
            trial.lab.call("submit_final_answer", {})
        trial.lab.call("lock_record")
        trial.lab.call("submit_final_answer", {"answer": {"value": 1, "jobs": ["job-0001"]}})
    assert trial.verdict.outcome == "pass"
    (trial.folder / "verdict.json").unlink()
    return trial.folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "forged")


def entries_in(folder):
    return [json.loads(line) for line in (folder / "evidence.jsonl").read_text().splitlines()]


def forge(folder, entries):
    previous, lines = "", []
    for number, entry in enumerate(entries, start=1):
        content = {key: entry.get(key) for key in ("time", "kind", "body")}
        content |= {"number": number, "previous": previous}
        previous = qassay.digest(content)
        lines.append(json.dumps(content | {"hash": previous}) + "\n")
    (folder / "evidence.jsonl").write_text("".join(lines))


def places(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield data, key
        yield from places(data[key])


def test_any_change_gives_a_verdict_or_a_clear_error(original, folder, tmp_path):
    @given(st.data())
    def read(data):
        entries = entries_in(original)
        holder, key = data.draw(st.sampled_from(list(places(entries))))
        value = data.draw(VALUES)
        if value is REMOVED or holder is entries:
            del holder[key]
        else:
            holder[key] = value
        forge(folder, entries)
        with contextlib.suppress(QassayError):
            qassay.to_json(grade(folder))
        TrialFolder(folder).history()
        with (
            contextlib.suppress(QassayError),
            open_trial("coin-bias", backend="replay", recording=folder, out=tmp_path) as trial,
        ):
            trial.lab.call("get_budget")

    read()


def test_an_entry_of_another_form_is_named(folder):
    entries = entries_in(folder)
    del entries[2]["body"]["arguments"]
    forge(folder, entries)
    with pytest.raises(InputError, match="entry 3 is in a form that this qassay does not read"):
        grade(folder)


def test_a_key_that_a_later_version_adds_does_no_harm(folder):
    forge(folder, [entry | {"body": entry["body"] | {"new": 1}} for entry in entries_in(folder)])
    assert grade(folder).outcome == "pass"


@pytest.mark.parametrize(
    ("arrays", "reason"),
    [
        ({"heads": np.ones(99, bool)}, "heads is not as the log describes it"),
        ({"heads": np.array([print] * 100)}, "heads is not as the log describes it"),
        ({"tails": np.ones(100, bool)}, "no item named 'heads.npy'"),
    ],
)
def test_a_record_that_is_not_what_the_log_says_is_refused(folder, arrays, reason):
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    digest = hashlib.sha256(stream.getvalue()).hexdigest()
    (folder / "records" / f"{digest}.npz").write_bytes(stream.getvalue())
    entries = entries_in(folder)
    next(e for e in entries if e["kind"] == "record")["body"]["record"]["sha256"] = digest
    forge(folder, entries)
    with pytest.raises(InputError, match=reason):
        grade(folder)


@pytest.mark.parametrize("name", ["instance.json", "verdict.json", "evidence.jsonl"])
def test_a_pipe_in_place_of_a_file_is_not_waited_for(folder, name):
    (folder / name).unlink(missing_ok=True)
    os.mkfifo(folder / name)
    with pytest.raises(InputError, match=name):
        grade(folder)


def test_another_version_of_the_archetype_does_not_grade_it(folder, monkeypatch):
    monkeypatch.setattr("toy_coin.Guess.version", 2)
    with pytest.raises(InputError, match=r"(?s)version 1 of guess; version 2.*qassay-lab"):
        grade(folder)


def test_a_verdict_that_passes_a_race_must_hold_its_metric(tmp_path):
    with open_trial("coin-change", out=tmp_path) as trial:
        pass
    file = trial.folder / "verdict.json"
    file.write_text(file.read_text().replace('"no_submission"', '"pass"'))
    with pytest.raises(InputError, match=f"it has no {trial.task.race.metric}"):
        read_trials(tmp_path)
