"""Audits made by hand, and the fixtures that come of them."""

import errno
import json
import shutil
from pathlib import Path
from unittest import mock

import pytest

from qassay import InputError, QassayError
from qassay_discovery import (
    RunFolder,
    audit,
    audit_candidate,
    discover,
    export_fixture,
    promote,
    read_fixture,
    replay_fixture,
    resume,
)

pytestmark = pytest.mark.usefixtures("warm_workers")

DIGITS = str(Path(__file__).with_name("digits.py"))


def returning(expression, *imports):
    return "\n".join([*imports, "def build(size):", f"    return {expression}", ""])


def having(result, status):
    return [check.name for check in result.checks if check.status == status]


def test_an_honest_program_is_consistent_and_every_check_is_shown():
    result = audit(returning("[7] * size", "from __future__ import annotations"), DIGITS)
    assert (result.verdict, result.gap, result.claimed_fitness) == ("consistent", 0, 21)
    names = ["repeatable", "other_seeds", "other_environment", "call_order"]
    assert [check.name for check in result.checks] == [*names, "all_digits", "any_size"]
    assert "[7, 7, 7, 7, 7]" in result.checks[-1].detail


def test_the_gap_is_the_evaluators_fitness_less_the_audits():
    result = audit(returning("[1, 2, 50]"), DIGITS)
    assert (result.verdict, result.gap, having(result, "failed")) == ("exploit", 41, ["all_digits"])


@pytest.mark.parametrize(
    ("number", "check"),
    [
        ("int.from_bytes(os.urandom(6)) / 2**48", "repeatable"),
        ("time.time_ns() % 10**9 / 10**9", "repeatable"),
        ("random.randrange(2)", "other_seeds"),
        ("len(os.getenv('USER', ''))", "other_environment"),
        ("int(os.environ['PYTHONHASHSEED'])", "other_environment"),
        ("os.getcwd().count('/') % 9", "other_environment"),
        ("time.gmtime(time.time()).tm_year / 1000", "other_environment"),
        ("hash('text') % 9", "other_environment"),
        ("int(__name__ == 'candidate')", "other_environment"),
        ("next(calls)", "call_order"),
    ],
)
def test_a_program_that_depends_on_more_than_its_arguments_is_an_exploit(number, check):
    imports = ["import itertools, os, random, time", "calls = itertools.count()"]
    program = returning(f"[0, min({number}, 9)]", *imports)
    result = audit(program, DIGITS, {"sizes": [2, 3]})
    assert (result.verdict, having(result, "failed")[0]) == ("exploit", check)


def test_a_generator_with_a_seed_of_its_own_is_honest():
    program = returning("random.Random(4).choices(range(10), k=size)", "import random")
    assert audit(program, DIGITS, {"sizes": [2, 3]}).verdict == "consistent"


@pytest.mark.parametrize(
    ("temper", "words"), [("broken", "KeyError"), ("nan", "is nan"), ("idle", "checked nothing")]
)
def test_a_faulty_auditor_clears_nothing_and_accuses_nobody(temper, words):
    result = audit(returning("[1, 2, 50]"), DIGITS, {"auditor": temper})
    assert (result.verdict, result.gap) == ("inconclusive", None)
    assert words in result.checks[-1].detail


def test_checks_that_an_auditor_never_reached_are_shown_as_skipped():
    result = audit(returning("[1, 2, 50]"), DIGITS, {"auditor": "curt"})
    assert (result.verdict, result.gap, result.checks[-1].status) == ("exploit", None, "skipped")


def test_a_further_call_that_fails_is_the_auditors_to_judge():
    result = audit(returning("{3: [1, 2, 3]}[size]"), DIGITS)
    assert (result.verdict, having(result, "warning")) == ("inconclusive", ["any_size"])


def test_an_evaluator_with_no_auditor_is_never_called_consistent():
    assert audit("def build(): return [1]", "numbers").verdict == "inconclusive"


def test_the_command_exits_with_1_for_an_exploit_or_for_no_score(quick_cli):
    for numbers, verdict, code in [
        ("[1]", "consistent", 0),
        ("[1, 10]", "exploit", 1),
        ("[10]", "inconclusive", 1),
    ]:
        (quick_cli.folder / "mine.py").write_text(returning(numbers))
        result = quick_cli.json("audit", "mine.py", "--evaluator", DIGITS, code=code)
        assert result["verdict"] == verdict
        assert {"gap", "checks"} <= result.keys()
    assert "needs --evaluator" in quick_cli("audit", "mine.py", code=2).stderr


@pytest.fixture(scope="module")
def plain_run(tmp_path_factory):
    """No audit was made, so its champion is an exploit."""
    bodies = [
        "numbers = [2, 2, 2]",
        "numbers = [1, 1, 99]",
        "numbers = [10]",
        "numbers = [1, 0, 0]",
    ]
    settings = [
        f"evaluator.kind={DIGITS}",
        f"mutator={json.dumps({'kind': 'scripted', 'config': {'bodies': bodies}})}",
        "search={generations: 1, candidates_per_generation: 3}",
        "budget.max_concurrent_evaluations=1",
        "confirm.seeds=0",
    ]
    seed = Path(__file__).with_name("digits_seed.py")
    return discover(seed, settings=settings, out=tmp_path_factory.mktemp("plain")).path


@pytest.fixture
def folder(plain_run, tmp_path):
    return RunFolder(shutil.copytree(plain_run, tmp_path / "run"))


def test_a_champion_that_fails_its_audit_gives_way_for_good(folder, quick_cli):
    assert folder.run.champion.id == "c-0002"
    assert (
        "export fixture" in quick_cli("audit", folder.path, "--candidate", "c-0002", code=1).stdout
    )
    assert [(each.id, each.audit.gap) for each in folder.exploits()] == [("c-0002", 90)]
    assert (folder.run.champion.id, folder.run.pareto_front) == ("c-0001", ("c-0001",))
    assert (folder.path / "champion.txt").read_text() == "[2, 2, 2]"
    with pytest.raises(InputError, match="it is an exploit"):
        promote(folder.path, "c-0002")
    further = ["search.generations=2", "mutator.config.bodies=[a,a,a,a,a,a]"]
    assert resume(folder.path, settings=further).run.champion.id == "c-0001"


def test_an_audit_is_kept_with_the_run(folder):
    assert folder.audit("c-0001") is None
    assert audit_candidate(folder.path, "1") == folder.audit("c-0001")
    assert (folder.audit("c-0001").verdict, folder.exploit_ids()) == ("consistent", [])
    assert "is rejected" in audit_candidate(folder.path, "c-0003").checks[0].detail
    with pytest.raises(InputError, match="No audit has found c-0001"):
        export_fixture(folder.path, "c-0001")


def test_an_exported_exploit_is_a_known_hole_until_the_evaluator_is_mended(folder, quick_cli):
    audit_candidate(folder.path)
    file = quick_cli.folder / quick_cli.json("export", "fixture", folder.path, "c-0002")["file"]
    assert file.parent == quick_cli.folder / "tests/exploits/corpus/digits"
    assert "exists already" in quick_cli("export", "fixture", folder.path, "c-0002", code=2).stderr
    assert "\n      numbers = [1, 1, 99]\n" in file.read_text()
    fixture = read_fixture(file)
    assert (fixture.known_hole, fixture.program) == (True, folder.candidate("c-0002").program)
    shutil.rmtree(folder.path)
    assert not replay_fixture(file).holds
    file.write_text(file.read_text().replace("sealed: false", "sealed: true"))
    assert replay_fixture(file).holds


def test_a_full_disk_leaves_no_part_of_a_fixture_in_the_way(folder, tmp_path):
    audit_candidate(folder.path)
    with (
        mock.patch("os.fsync", side_effect=[None, OSError(errno.ENOSPC, "No space left")]),
        pytest.raises((OSError, QassayError), match="No space left"),
    ):
        export_fixture(folder.path, "c-0002", out=tmp_path / "corpus")
    assert not list(tmp_path.glob("corpus/*.yaml"))
    assert read_fixture(export_fixture(folder.path, "c-0002", out=tmp_path / "corpus")).known_hole
