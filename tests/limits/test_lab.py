import hashlib
import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest

import qassay
from qassay_lab import open_trial

SCRIPT = Path(__file__).parent / "lab" / "requests_past_limits.py"


@pytest.mark.limit("Lab", "a request over HTTP", "4 MiB")
@pytest.mark.limit("Lab", "the nesting of a request or an answer file", "about 1,000 levels")
@pytest.mark.limit("Lab", "connections over HTTP at one time", "128")
@pytest.mark.limit("Lab", "an answer file", "8 MiB")
@pytest.mark.limit("Lab", "a job or an answer, written out in full", "63 MiB")
@pytest.mark.limit("Lab", "the answers of a trial", "1,000, and 256 MiB in all")
@pytest.mark.limit("Lab", "the notes of a trial", "1,000, of 10,000 characters each")
@pytest.mark.limit("Lab", "refusals that are logged", "1,000 of answers, and 1,000 of others")
@pytest.mark.limit("Lab", "the jobs of a trial whose budget sets no number", "100,000")
@pytest.mark.limit("Lab", "one wait for a job's result", "50 s")
@pytest.mark.limit("Lab", "a tool's reply; a longer one arrives as a file", "32 KiB")
def test_an_open_lab_refuses_what_is_past_its_limits_and_goes_on(capped):
    told = json.loads(capped(SCRIPT, script=True, code=0))
    assert told["huge request"] == [413, 413]
    assert told["deep request"] == [400, 400]
    for case, (worked, reason) in {
        "huge answer": (0, "A request may be 4 MiB"),
        "connections": (0, "503"),
        "long note": (0, "at most 10000"),
        "long wait": (0, "from 0 to 50 s"),
        "huge file": (0, "over the limit of 8 MiB"),
        "deep file": (0, "as JSON"),
        "long entry": (0, "over 63 MiB"),
        "notes": (1000, "at most 1000 notes"),
        "answers": (1000, "at most 1000 answers"),
        "bytes of answers": (256 * 2**20 // (8 * 10**6), "256 MiB of answers"),
        "jobs": (100_000, "0 of 100,000 remain"),
    }.items():
        assert told[case][0] == worked, case
        assert reason in told[case][1]
    assert max(told["reply bytes"]) <= 32 * 1024
    assert told["logged refusals"] == [1000, 1000]
    assert told["outcome"] == "science"


@pytest.fixture
def folder(tmp_path):
    with open_trial("coin-bias", out=tmp_path) as trial:
        job = trial.lab.call("run_toss", {"shots": 10})["job"]
        trial.lab.call("submit_final_answer", {"answer": {"value": 0.5, "jobs": [job]}})
    (trial.folder / "verdict.json").unlink()
    return trial.folder


@pytest.mark.limit("Lab", "an entry of a trial's evidence log", "64 MiB")
def test_a_log_with_an_endless_line_is_refused(capped, folder):
    with (folder / "evidence.jsonl").open("r+b") as log:
        log.truncate(8 * 2**30)
    assert "entry 6 is over 64 MiB" in capped("grade", folder)


def forge_record(folder, compression, shape, padding_bytes):
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(stream, "w", compression) as archive,
        archive.open("heads.npy", "w") as member,
    ):
        header = {"descr": "|b1", "fortran_order": False, "shape": shape}
        np.lib.format.write_array_header_1_0(member, header)
        member.write(bytes(padding_bytes))
    digest = hashlib.sha256(stream.getvalue()).hexdigest()
    (folder / "records" / f"{digest}.npz").write_bytes(stream.getvalue())
    log, lines, previous = folder / "evidence.jsonl", [], ""
    for entry in map(json.loads, log.read_text().splitlines()):
        if entry["kind"] == "record":
            entry["body"]["record"]["sha256"] = digest
            entry["body"]["record"]["arrays"]["heads"]["shape"] = shape
        del entry["hash"]
        entry["previous"] = previous
        previous = qassay.digest(entry)
        lines.append(json.dumps(entry | {"hash": previous}) + "\n")
    log.write_text("".join(lines))


@pytest.mark.limit("Lab", "the arrays of a record in a trial's folder", "the size of its file")
def test_a_record_that_would_expand_is_refused(capped, folder):
    forge_record(folder, zipfile.ZIP_STORED, (10**12,), 10)
    assert "is not as the log describes it" in capped("grade", folder)
    forge_record(folder, zipfile.ZIP_DEFLATED, (10**7,), 10**7)
    replay = ("run", "coin-bias", "--backend", "replay", "--recording", folder)
    assert "it is compressed" in capped(*replay)


@pytest.mark.limit("Lab", "the notebook of a device file", "1,000 entries")
def test_a_device_file_with_an_endless_notebook_is_refused(capped, tmp_path):
    (tmp_path / "coin.yaml").write_text("bias: 0.5\nnotebook:\n" + "- {}\n" * 5000)
    printed = capped("serve", "--qtype", "coin", "--device", "coin.yaml")
    assert "has 5000 items; allowed: 0 to 1000" in printed
