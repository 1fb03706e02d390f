"""What each release stored must open, whole, in this one.

`stored/VERSION` was written by that release's commands, less the agents' work folders. Never edit
it: to change a format, migrate on reading, and add a folder for the new release.
"""

import base64
import gzip
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from qiskit import qasm2
from qiskit.quantum_info import Statevector

import qassay
from qassay_conjectures import read_ledger
from qassay_discovery import RunFolder, resume
from qassay_lab import TrialFolder, grade, read_trials

RELEASES = sorted((Path(__file__).parent / "stored").iterdir())
pytestmark = pytest.mark.usefixtures("warm_workers")


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def stored(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "stored")


def content(file):
    document = json.loads(file.read_bytes())
    about_the_file = {"format", "format_version", "directory"}
    return {key: document[key] for key in document.keys() - about_the_file}


def holds(opened, written):
    """Whether nothing that was written has been lost or changed. New fields are welcome."""
    if isinstance(written, dict):
        return all(key in opened and holds(opened[key], written[key]) for key in written)
    if isinstance(written, list):
        return len(opened) == len(written) and all(map(holds, opened, written))
    return opened == written


def assert_whole(opened, file):
    assert holds(qassay.to_plain(opened), content(file)), file


def test_every_trial_opens_whole_and_earns_its_verdict_again(stored):
    files = sorted(stored.rglob("verdict.json"))
    assert len(files) == len(read_trials(stored)) == 5
    for file in files:
        folder, written = TrialFolder(file.parent), content(file)
        assert_whole(folder.stored().verdict, file)
        history = folder.history()
        assert history.problems == []
        assert len([folder.record(job) for job in history.jobs.values()]) == written["spent"].get(
            "jobs", 0
        )
        again = grade(file.parent)
        assert (again.outcome, again.evidence_head) == (
            written["outcome"],
            written["evidence_head"],
        )
        for name, metric in written["metrics"].items():
            assert again.metrics[name].value == pytest.approx(metric["value"], rel=1e-6)


def test_a_review_still_stands(stored):
    trial = TrialFolder(stored / "trial").stored()
    assert (trial.verdict.outcome, trial.outcome) == ("pass", "infrastructure")
    assert_whole({"reviews": trial.reviews}, stored / "trial/reviews.json")


def test_a_trial_can_be_replayed(stored, quick_cli):
    replay = ("--backend", "replay", "--recording", stored / "trial")
    assert quick_cli.json("run", "bell-basic", *replay)["outcome"] == "pass"


def test_a_campaign_is_ranked_and_runs_only_what_it_lacks(stored, quick_cli):
    ranking = quick_cli.json("rank", stored / "campaign")
    assert {agent["name"]: agent["value"] for agent in ranking["agents"]} == {
        "reference": 1,
        "naive": 0,
    }
    lost = stored / "campaign/trials/naive/standard/bell-basic"
    [before] = read_trials(lost)
    shutil.rmtree(lost)
    assert "4 of 4 trials are done; 1 ran now" in quick_cli("bench", stored / "campaign").stdout
    [after] = read_trials(lost)
    assert after.verdict.instance == before.verdict.instance


@pytest.mark.parametrize("name", ["search", "red-queen"])
def test_a_search_opens_whole_and_goes_on(stored, name):
    folder, path = RunFolder(stored / name), stored / name
    assert_whole(folder.run, path / "run.json")
    files = sorted(path.glob("candidates/*"))
    for candidate, file in zip(folder.candidates(), files, strict=True):
        assert_whole(candidate, file)
    findings = [*path.glob("audits/*"), *path.glob("exploits/*")]
    assert findings
    for file in findings:
        assert_whole((folder.audit if name == "search" else folder.exploit)(file.stem), file)

    before, written = folder.run, [file.read_bytes() for file in files]
    after = resume(path, settings=[f"search.generations={before.generation + 1}"]).run
    assert (after.status, after.generation) == ("completed", before.generation + 1)
    assert after.champion.evaluation.fitness >= before.champion.evaluation.fitness - 1e-9
    assert [file.read_bytes() for file in files] == written
    if name == "search":
        [target] = map(np.load, path.glob("inputs/*.npy"))
        state = Statevector(qasm2.load(path / "champion.qasm"))
        assert abs(np.vdot(target, state.data)) == pytest.approx(1)


def test_a_ledger_opens_whole(stored):
    assert_whole(read_ledger(stored / "conjectures"), stored / "conjectures/conjectures.json")


def test_the_viewer_shows_them_all(stored, quick_cli):
    quick_cli("report", stored, "--out", "all.html")
    packed = re.search(
        r'<script id="pages"[^>]*>([^<]*)', (quick_cli.folder / "all.html").read_text("utf-8")
    )[1]
    page = "".join(json.loads(gzip.decompress(base64.b64decode(packed))).values())
    for text in ("An example of a review.", "resource-estimate-race", "state-search", "all_digits"):
        assert text in page
