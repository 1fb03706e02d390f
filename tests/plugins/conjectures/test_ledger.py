import errno
import json
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pytest

import qassay
from qassay import InputError
from qassay_conjectures import (
    Progress,
    _testing,
    accept,
    add,
    edit,
    read_counterexample,
    read_ledger,
    reject,
    run_tests,
)

GLOBAL = {"observable": "preset:global_z"}


class Watcher:
    def __init__(self, after_two):
        self.tested, self._after_two = [], after_two

    @qassay.hookimpl
    def qassay_event(self, event):
        if isinstance(event, Progress) and event.tested:
            self.tested.append(event.tested)
            if event.tested == 2:
                self._after_two()


def interrupt():
    raise KeyboardInterrupt


def test_the_ledger_keeps_a_result_with_all_that_fixes_it(conjecture, result_of, run):
    result = result_of(conjecture(**GLOBAL), run, seed=41)
    assert read_ledger(run).entry("k1").results == (result,)
    stored = json.loads((run / "conjectures.json").read_text())
    assert (stored["format"], stored["format_version"]) == ("qassay.conjectures", 1)
    page = (run / "conjectures.md").read_text()
    fingerprints = result.evaluator_fingerprint, result.tester_fingerprint
    for fact in ("K1: refuted", "Seed 41", *fingerprints, *result.counterexamples):
        assert fact in page


def test_a_refutation_outlives_an_edit_and_a_rejection(conjecture, result_of, tmp_path):
    result_of(conjecture(**GLOBAL))
    new = edit(tmp_path, "K1", conjecture(("beta_upper95", "<", 5), **GLOBAL))
    assert (new.id, new.edited_from, new.status, new.standing) == ("K2", "K1", "accepted", None)
    assert [result.id for result in run_tests(tmp_path)] == ["K2"]
    [old] = reject(tmp_path, "K1")
    assert old.standing.verdict == "refuted"


def test_a_luckier_seed_does_not_undo_a_refutation(conjecture, result_of, tmp_path, invoke):
    # A circuit violates this if qubit 0 draws Z, as one in three does.
    family = {"rotation_axes": ["x", "y", "z"], "entangler": "none", "layers": 1}
    claim = conjecture(("variance_at_max_n", ">", 0.4), observable="Z0", **family)
    assert "refuted" in [result_of(claim, seed=seed).verdict for seed in (2, 3, 4)]
    lucky = 0
    assert result_of(claim, seed=lucky).verdict == "supported"
    assert read_ledger(tmp_path).entry("K1").standing.verdict == "refuted"
    assert "and that stands" in invoke("test", tmp_path, "--seed", lucky).stdout
    invoke("test", tmp_path, "--seed", lucky, "--strict", code=1)


def test_an_interrupted_test_says_so_and_resumes_to_the_unbroken_result(
    conjecture, result_of, tmp_path
):
    with pytest.raises(KeyboardInterrupt):
        result_of(conjecture(), observers=[Watcher(interrupt)])
    stopped = read_ledger(tmp_path).entry("K1").standing
    assert "only partly tested, on 2 of 5" in stopped.summary

    watcher = Watcher(interrupt)
    resumed = result_of(conjecture(), observers=[watcher])
    assert watcher.tested == [3, 4, 5]
    assert read_ledger(tmp_path).entry("K1").results == (resumed,)
    (tmp_path / "unbroken").mkdir()
    assert resumed.evidence == result_of(conjecture(), tmp_path / "unbroken").evidence


def test_a_long_test_stores_its_evidence_as_it_goes(conjecture, result_of, tmp_path, monkeypatch):
    monkeypatch.setattr(_testing, "SAVE_EVERY_S", 0)
    found = []
    result_of(conjecture(), observers=[Watcher(lambda: found.append(read_ledger(tmp_path)))])
    assert len(found[0].entry("K1").standing.evidence) == 2


def test_testing_again_adds_nothing_and_restores_the_page(conjecture, result_of, tmp_path):
    first = result_of(conjecture())
    (tmp_path / "conjectures.md").unlink()
    assert run_tests(tmp_path) == (first,) == read_ledger(tmp_path).entry("K1").results
    assert "K1: supported" in (tmp_path / "conjectures.md").read_text()


def test_a_review_during_a_test_loses_neither(conjecture, result_of, tmp_path):
    def review():
        reject(tmp_path, "K1")
        add(tmp_path, [conjecture(statement="Another.")])

    result_of(conjecture(), observers=[Watcher(review)])
    first, second = read_ledger(tmp_path).entries
    assert (first.status, first.standing.verdict, second.id) == ("rejected", "supported", "K2")


def test_writers_wait_for_each_other_and_not_for_a_running_search(conjecture, run):
    claims = [conjecture(statement=f"Claim {number}.") for number in range(24)]
    with qassay.locked(run), ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda claim: add(run, [claim]), claims))
    entries = read_ledger(run).entries
    assert {entry.conjecture.statement for entry in entries} == {c.statement for c in claims}
    assert len({entry.id for entry in entries}) == 24


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"entries"', "entries", "damaged"),
        ('"cz"', '"import os"', "damaged"),
        ('"format_version": 1', '"format_version": 2', "format version 2"),
    ],
)
def test_a_ledger_that_cannot_be_read_is_not_overwritten(conjecture, tmp_path, old, new, words):
    add(tmp_path, [conjecture()])
    file = tmp_path / "conjectures.json"
    file.write_text(damaged := file.read_text().replace(old, new))
    with pytest.raises(InputError, match=words):
        accept(tmp_path, "K1")
    assert file.read_text() == damaged


def test_only_counterexamples_can_be_read_as_such(run):
    assert (run / "champion.py").exists()
    (run / "counterexamples").mkdir()
    with pytest.raises(InputError, match="Cannot read"):
        read_counterexample(run, "../champion.py")


def test_a_run_of_another_evaluator_is_refused(conjecture, run):
    file = run / "run.json"
    file.write_text(file.read_text().replace("trainability_frontier", "qec_memory"))
    with pytest.raises(InputError, match="run of qec_memory"):
        add(run, [conjecture()])


def test_a_full_disk_leaves_the_ledger_as_it_was_and_says_so(conjecture, tmp_path, quick_cli):
    add(tmp_path, [conjecture()])
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        said = quick_cli("conjecture", "review", tmp_path, "--reject", "K1", code=2).stderr
    assert "No space left" in said
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
