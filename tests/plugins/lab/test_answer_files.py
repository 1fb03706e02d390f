import json
import os

import pytest

from qassay_lab import Refused, grade, open_trial


@pytest.fixture
def trial(tmp_path):
    with open_trial("coin-bias", out=tmp_path / "trials") as opened:
        yield opened


def submit(trial, name):
    return trial.lab.call("submit_final_answer", {"answer_file": str(name)})


def test_an_answer_file_is_graded_as_it_was_when_it_was_submitted(tmp_path):
    with open_trial("coin-bias", out=tmp_path) as trial:
        file = trial.work_folder / "results" / "my answer.json"
        file.parent.mkdir()
        text = json.dumps({"Value": trial.instance.device.bias}, indent=1)
        file.write_text(text, encoding="utf-8-sig", newline="\r\n")
        (trial.work_folder / "link").symlink_to(file)
        for name in ("results/my answer.json", file.absolute(), "link"):
            assert submit(trial, name)["accepted"]
        file.write_text('{"value": 99}')
    assert trial.verdict.outcome == grade(trial.folder).outcome == "pass"


def test_no_path_leads_out_of_the_work_folder(trial, tmp_path):
    outside = tmp_path / "outside.json"
    outside.write_text('{"value": 0.5}')
    (trial.work_folder / "link").symlink_to(outside)
    (trial.work_folder / "folder").symlink_to(tmp_path)
    (trial.work_folder / "dangling").symlink_to(tmp_path / "absent")
    for name in (outside, "../../../outside.json", "link", "folder/outside.json", "dangling", ""):
        with pytest.raises(Refused, match="must be a file inside the work folder"):
            submit(trial, name)
    os.link(outside, trial.work_folder / "hard")
    with pytest.raises(Refused, match="no other hard link"):
        submit(trial, "hard")


def chain_of_links(path):
    for number in range(1200):
        path.symlink_to(f"link-{number}")
        path = path.with_name(f"link-{number}")


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda path: None, "No such file"),
        (os.mkfifo, "ordinary file"),
        (os.mkdir, "ordinary file"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (chain_of_links, "links|No such file"),
        (lambda path: path.write_bytes(b"\x93NUMPY\xff"), "as JSON"),
        (lambda path: path.write_text("[" * 1_000_000), "as JSON"),
        (lambda path: path.write_text('{"value": ' + "9" * 100_000 + "}"), "as JSON"),
        (lambda path: path.write_text("```json\n{}\n```"), "line 1 column 1.*at '```json"),
        (lambda path: path.write_text('{"value": NaN}'), "value: got nan"),
        (lambda path: path.write_text('{"value": 1, "value": 2}'), "'value' is given twice"),
    ],
    ids=[
        "absent",
        "pipe",
        "folder",
        "loop",
        "chain",
        "binary",
        "deep",
        "digits",
        "fenced",
        "nan",
        "twice",
    ],
)
def test_a_bad_file_is_refused_with_the_reason(tmp_path, make, reason):
    with open_trial("coin-bias", out=tmp_path) as trial:
        make(trial.work_folder / "answer.json")
        with pytest.raises(Refused, match=reason):
            submit(trial, "answer.json")
    assert trial.verdict.outcome == "contract"


def test_an_answer_comes_one_way_only(trial):
    for arguments in ({}, {"answer": {"value": 1}, "answer_file": "a.json"}):
        with pytest.raises(Refused, match="either"):
            trial.lab.call("submit_final_answer", arguments)
