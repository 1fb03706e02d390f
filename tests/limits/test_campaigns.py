import json
from pathlib import Path

import pytest

import qassay
from qassay_lab import read_trials

SCRIPTS = Path(__file__).with_name("campaigns")


def check_refusals(printed, reasons):
    for line, reason in zip(printed.splitlines(), reasons, strict=True):
        assert line.startswith("2 Error")
        assert reason in line


@pytest.mark.limit("Campaigns", "the trials of a campaign", "1,000,000")
@pytest.mark.limit("Campaigns", "agents × conditions", "500")
@pytest.mark.limit("Campaigns", "the name of a campaign, agent or condition", "80 characters")
def test_a_huge_campaign_is_refused(capped, tmp_path):
    names = [f"n{number}" for number in range(400)]
    for keys, reason in [
        ({"agents": names, "repeats": 10_000}, "more than 1,000,000 trials"),
        ({"agents": names, "conditions": dict.fromkeys(names)}, "at most 500"),
        ({"agents": ["a" * 100_000]}, "up to 80 letters"),
    ]:
        (tmp_path / "huge.yaml").write_text(json.dumps(keys))
        assert reason in capped("bench", "huge.yaml")
    assert not (tmp_path / "campaigns").exists()


@pytest.mark.limit("Rankings", "a line of a CSV file", "100,000 characters")
@pytest.mark.limit("Rankings", "a CSV file", "128 MiB and 1,048,576 lines")
@pytest.mark.limit("Rankings", "the lines above a CSV file's header", "50")
@pytest.mark.limit("Rankings", "a cell in a column that is read", "200 characters")
def test_a_huge_table_is_refused(capped):
    printed = capped(SCRIPTS / "tables.py", "files", script=True, code=0)
    reasons = ["100,000 characters", "1,048,576 lines", "128 MiB", "50 lines", "200 characters"]
    check_refusals(printed, reasons)


@pytest.mark.limit("Rankings", "the agents in a ranking", "500")
@pytest.mark.limit("Rankings", "agents × (trials + 10 × agents), over all races", "25,000,000")
@pytest.mark.limit("Rankings", "the table that `--by` prints", "100,000 cells")
def test_a_huge_ranking_is_refused(capped):
    printed = capped(SCRIPTS / "tables.py", "rankings", script=True, code=0)
    check_refusals(printed, ["at most 500", "at most 500", "25,000,000", "100,000 cells"])


@pytest.mark.limit("Agents", "a transcript, whose middle is left out beyond this", "32 MiB")
@pytest.mark.limit("Agents", "the `usage_file` of a command", "64 KiB")
def test_an_agents_flood_of_output_is_cut(capped, tmp_path):
    flood = "echo first; head -c 500M /dev/zero; truncate -s 8G usage; echo; echo last"
    options = ["--command", flood, "--option", "usage_file=usage"]
    assert "usage was not read" in capped("run", "coin-bias", "--agent=command", *options, code=1)
    (transcript,) = (file.read_bytes() for file in tmp_path.glob("trials/*/transcript.txt"))
    assert len(transcript) < 32 * 2**20 + 100
    assert (transcript[:5], transcript[-5:]) == (b"first", b"last\n")


@pytest.mark.limit("Agents", "a request to a model, its reply, or one event of a stream", "32 MiB")
@pytest.mark.limit("Agents", "calls to a model at one time; more wait", "16")
@pytest.mark.limit("Agents", "connections relayed to one address; more wait", "64")
@pytest.mark.limit("Agents", "the head of a request to a limited network's proxy", "64 KiB")
@pytest.mark.limit("Agents", "what `copy` puts in the work folder", "10,000 files and 1 GiB")
@pytest.mark.limit("Campaigns", "an agent's files that a worker sends back", "512 MiB, 16 deep")
def test_floods_through_the_gateway_the_relay_and_the_work_folder_are_held(capped):
    seen = json.loads(capped(SCRIPTS / "agents.py", script=True, code=0))
    assert (seen["requests"], seen["replies"]) == ([413, 413], [0, 0])
    assert (seen["calls"], seen["connections"]) == ([16, 60], 64)
    assert seen["head"] < 2**26  # the kernel's buffers take some
    assert seen["sent back"] == ["trial/work/small"]
    assert "10,000 files and 1 GiB" in seen["many"]
    assert "10,000 files and 1 GiB" in seen["trial/work/huge"]


@pytest.mark.limit("Vendors", "a vendor's error, as it is quoted", "600 characters")
@pytest.mark.limit("Vendors", "the pause that a vendor may ask for", "1 hour")
@pytest.mark.limit("Vendors", "senseless answers in a row about one job", "8")
def test_a_babbling_vendor_is_given_up(capped):
    seen = json.loads(capped(SCRIPTS / "vendor.py", script=True, code=0))
    assert (seen["polls"], seen["hours"]) == (8, 7)
    assert 500 < seen["told"] <= 600


def test_a_full_disk_spoils_no_campaign_or_review(capped, tmp_path):
    keys = {"agents": ["tosser"], "tasks": "coin-bias", "repeats": 1}
    (tmp_path / "study.yaml").write_text(qassay.to_yaml(keys))
    capped("bench", "study.yaml", code=0)
    folder = tmp_path / "campaigns/study"
    before = {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}
    for command in (
        ["bench", "study.yaml", "--set", "repeats=2"],
        ["review", folder, "--outcome", "science", "--why", "long " * 100],
    ):
        assert "too large" in capped(SCRIPTS / "full_disk.py", 300, *command, script=True, code=2)
    assert {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()} == before
    assert [trial.outcome for trial in read_trials(folder)] == ["pass"]
