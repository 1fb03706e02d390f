"""Whole searches on a toy evaluator, through the real workers and sandbox."""

import shutil
from pathlib import Path

import pytest
import toy_numbers

import qassay
from qassay import InputError
from qassay_discovery import Evaluated, confirm, discover, evaluate, promote, resume

pytestmark = pytest.mark.usefixtures("warm_workers")


def statuses(folder):
    return [candidate.status for candidate in folder.candidates()][1:]


def test_a_bad_candidate_costs_one_evaluation_and_the_search_goes_on(scripted, tmp_path):
    canary = tmp_path / "canary"
    bad = {
        "raise SystemExit(0)": "failed",
        "import os; os._exit(0)": "failed",
        "input()": "failed",
        "numbers = bytearray(2**36)": "failed",
        "numbers = [float('nan')]": "failed",
        "numbers = object()": "failed",
        "numbers = 'rubbish'": "rejected",
        "numbers = [1] * 13": "rejected",
        f"open({str(canary)!r}, 'w')": "failed",
        "numbers = [": "failed",
        "numbers = 1 / 0": "failed",
        "numbers = []": "failed",  # the evaluator's fitness is NaN
        "numbers = ['a']": "failed",  # the evaluator raises
        "numbers = 'kill the worker'": "failed",
        "print('{\"fitness\": 99}'); numbers = [10, 9]": "scored",
    }
    folder = scripted(list(bad), "budget.max_concurrent_evaluations=2")
    assert statuses(folder) == list(bad.values())
    assert folder.run.evaluations == len(bad) + 1
    assert folder.run.champion.evaluation.fitness == -1
    assert not canary.exists()
    division = folder.candidate("c-0011").evaluation
    assert division.line == 4
    assert "ZeroDivisionError" in division.reason
    rejected = folder.candidate("c-0007").evaluation
    assert [check.status for check in rejected.checks] == ["failed", "skipped"]
    assert "a fault in the evaluator" in folder.candidate("c-0013").reason


def test_a_candidate_that_loops_or_sleeps_is_ended_and_the_next_is_unharmed(scripted):
    # The loop winds its own CPU timer on, so as not to burn the whole allowance.
    loop = "import signal; signal.setitimer(signal.ITIMER_PROF, 0.1)\n    while True: pass"
    bodies = ["import time; time.sleep(600)", loop, "numbers = [20]"]
    folder = scripted(bodies, "budget.max_concurrent_evaluations=2")
    assert statuses(folder) == ["failed", "failed", "scored"]
    assert all(folder.candidate(name).evaluation.clock_limited for name in ("c-0001", "c-0002"))


def test_what_is_written_for_each_candidate_does_not_grow_with_the_run(scripted, monkeypatch):
    sizes = []

    def counted(path, data):
        sizes.append(len(data))
        path.write_bytes(data)

    monkeypatch.setattr("qassay._storage.write_atomically", counted)
    scripted([f"numbers = [{10 + n / 100}]" for n in range(200)], size=10)
    early, late = sizes[len(sizes) // 4 : len(sizes) // 2], sizes[-(len(sizes) // 4) - 1 : -1]
    assert sum(late) < 1.15 * sum(early)


def test_an_evaluator_that_hangs_is_ended_by_the_clock_and_the_record_says_so(
    scripted, monkeypatch
):
    monkeypatch.setattr("qassay_kit_workers._workers.PATIENCE_S", 8)
    folder = scripted(["numbers = 'hang the worker'", "numbers = [20]"], "confirm.seeds=0")
    assert statuses(folder) == ["failed", "scored"]
    assert folder.candidate("c-0001").evaluation.clock_limited


def test_duplicates_by_program_or_by_artifact_are_free(scripted):
    bodies = ["numbers = [9]", "numbers = [9]  \r", "numbers = [4 + 5]", "numbers = [1, 2]"]
    folder = scripted(bodies)
    assert statuses(folder) == ["scored", "duplicate", "duplicate", "duplicate"]
    assert [c.duplicate_of for c in folder.candidates()][2:] == ["c-0001", "c-0001", "c-0000"]
    assert folder.run.evaluations == 2


def test_an_edit_outside_the_region_is_refused_whatever_made_it(scripted):
    folder = scripted(["numbers = [20]"], after="print()\n")
    assert statuses(folder) == ["invalid"]
    assert folder.run.champion.id == "c-0000"


def test_the_champion_is_feasible_though_a_fitter_candidate_is_not(scripted):
    folder = scripted(["numbers = [21, -1]", "numbers = [15]", "numbers = [2, 2, 2, 2]"])
    assert folder.candidate("c-0001").evaluation.fitness == 0
    assert folder.run.champion.id == "c-0002"
    assert (folder.path / "champion.txt").read_text() == "[15]"
    assert (folder.path / "champion.py").read_text() == folder.candidate("c-0002").program
    assert folder.run.champion.confirmed.improved

    with pytest.raises(InputError, match="not feasible"):
        promote(folder.path, "c-0001")
    assert promote(folder.path, "c-0003").champion.promoted
    assert (folder.path / "champion.txt").read_text() == "[2, 2, 2, 2]"
    (folder.path / "champion.txt").unlink()
    assert confirm(folder.path).champion.confirmed.fitness.value == -12
    assert (folder.path / "champion.txt").read_text() == "[2, 2, 2, 2]"
    assert resume(folder.path, settings=["confirm.seeds=2"]).run.champion.id == "c-0003"


def test_no_gain_is_claimed_for_a_champion_that_fresh_seeds_find_infeasible(scripted):
    by_chance = "import random; numbers = [20] if random.random() < 0.5 else [21, -1]"
    bodies = [f"{by_chance}  # {n}" for n in range(8)]
    confirmed = scripted(bodies, "confirm.seeds=12").run.champion.confirmed
    assert confirmed.gain.low > 0
    assert confirmed.feasible < 12
    assert not confirmed.improved


def test_with_nothing_feasible_there_is_no_champion(run_file, quick_cli):
    seed = run_file.with_name("seed.py")
    seed.write_text(seed.read_text().replace("numbers = []", "numbers = [-1]"))
    result = quick_cli.json("discover", run_file, "--set", "search.generations=1")
    assert (result["status"], result["champion"]) == ("completed", None)
    assert not list(Path(result["directory"]).glob("champion*"))


def test_a_seed_that_is_not_scored_stops_the_run_with_the_reason(run_file, quick_cli):
    run_file.with_name("seed.py").write_text("def build():\n    return 'rubbish'\n")
    done = quick_cli("discover", run_file, code=1)
    assert "numbers: must be a list" in done.stdout
    assert "no EVOLVE-BLOCK markers" in done.stderr


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("evaluation.promote_if=island_median", ["scored", "screened_out", "scored"]),
        ("evaluation.promote_if=island_best", ["scored", "screened_out", "screened_out"]),
        ("evaluation.promote_if=always", ["scored"] * 3),
        ("evaluation.cascade=false", ["scored"] * 3),
    ],
)
def test_the_cascade_promotes_what_reaches_the_bar(scripted, setting, expected):
    bodies = ["numbers = [19]", "numbers = [5]", "numbers = [14]"]
    folder = scripted(bodies, setting, "search.islands=1", "confirm.seeds=0", size=1)
    assert statuses(folder) == expected
    assert (folder.candidate("c-0001").screen is None) == ("cascade" in setting)


@pytest.mark.parametrize(
    ("setting", "reason", "evaluations"),
    [
        ("budget.max_evaluations=4", "max_evaluations", 4),
        ("budget.max_llm_calls=5", "max_llm_calls", 5),
        ("search.target_fitness=-1", "target_fitness", 3),
        ("search.early_stop_patience=2", "early_stop", 7),
        ("seed=1", "generations", 9),
    ],
)
def test_each_limit_stops_the_search_and_none_is_overshot(scripted, setting, reason, evaluations):
    bodies = [f"numbers = [{n}]" for n in range(19, 11, -1)]
    run = scripted(bodies, setting, "confirm.seeds=0", size=2, paid=True).run
    assert (run.status, run.stop_reason, run.evaluations) == ("completed", reason, evaluations)
    assert run.usage.calls == evaluations - 1


def test_the_wall_limit_cuts_a_generation_short_and_keeps_what_was_found(scripted):
    bodies = ["numbers = [20]", "import time; time.sleep(600)"]
    folder = scripted(bodies, "budget.max_wall_minutes=0.15", size=1)
    assert (folder.run.stop_reason, folder.run.champion.id) == ("max_wall_minutes", "c-0001")
    assert statuses(folder) == ["scored", "pending"]


def test_a_lucky_champion_drops_on_fresh_seeds_and_no_gain_is_claimed(scripted):
    bodies = [f"numbers = [{n / 10}, {3 - n / 10}]" for n in range(11, 31)]
    folder = scripted(
        bodies, "evaluator.config.noise=1", "evaluation.cascade=false", "confirm.seeds=8"
    )
    champion = folder.run.champion
    assert champion.confirmed.fitness.low < -17 < champion.confirmed.fitness.high
    assert champion.confirmed.fitness.high < champion.evaluation.fitness
    assert not champion.confirmed.improved
    assert confirm(folder.path).champion.confirmed.fitness != champion.confirmed.fitness


def test_a_local_evaluator_and_its_data_travel_with_the_run(run_file, tmp_path):
    shutil.copy(toy_numbers.__file__, tmp_path / "mine.py")
    (tmp_path / "target.txt").write_text("4")
    settings = ["evaluator={kind: mine.py, config: {table: target.txt}}", "search.generations=1"]
    folder = discover(run_file, settings=settings)
    first = folder.candidate("c-0000").evaluation
    assert first.fitness == -1
    moved = shutil.move(folder.path, tmp_path / "moved")
    (tmp_path / "mine.py").unlink()
    (tmp_path / "target.txt").unlink()
    run = resume(moved, settings=["search.generations=6"]).run
    assert (run.generation, run.champion.evaluation.fitness) == (6, 0)
    assert (run.evaluator, run.notices) == (first.evaluator, ())


def test_an_observer_that_fails_silences_no_other(run_file):
    class Failing:
        @qassay.hookimpl
        def qassay_event(self, event):
            raise RuntimeError

    class Listening:
        @qassay.hookimpl
        def qassay_event(self, event):
            heard.append(event)

    heard = []
    folder = discover(
        run_file, settings=["search.generations=1"], observers=[Failing(), Listening(), Failing()]
    )
    evaluated = [event.candidate.id for event in heard if isinstance(event, Evaluated)]
    assert sorted(evaluated) == [candidate.id for candidate in folder.candidates()]


def test_a_users_module_with_the_name_of_pythons_own_does_no_harm(run_file, cli):
    for name in ("operator", "signal"):
        (cli.folder / f"{name}.py").write_text("raise SystemExit(9)")
    assert cli.json("discover", run_file, "--set", "search.generations=1")["status"] == "completed"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rubric = ", "rules = ", "abstract method '?rubric"),
        ("    def score(", "    calls = lambda *_: [1]\n    def score(", "TypeError"),
        ("(qassay.ProgramEvaluator)", "", "has no version and no calls"),
        ("noise: float = 0.0", "noise: list[float] = ()", "for a list, use a tuple"),
    ],
)
def test_a_mistake_in_a_local_evaluator_is_named(tmp_path, old, new, message):
    file = tmp_path / "mine.py"
    file.write_text(Path(toy_numbers.__file__).read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        evaluate("", str(file))


def test_a_config_file_finds_its_data_beside_it_under_both_commands(run_file, quick_cli):
    (quick_cli.folder / "configs").mkdir()
    (quick_cli.folder / "configs/target.txt").write_text("5")
    (quick_cli.folder / "configs/mine.yaml").write_text("table: target.txt")
    arguments = ("seed.py", "--evaluator", "numbers", "--config", "configs/mine.yaml")
    assert quick_cli.json("evaluate", *arguments)["fitness"] == -2
    searched = quick_cli.json(
        "discover", *arguments, "--mutator=ast", "--set=budget.max_evaluations=1"
    )
    assert searched["champion"]["evaluation"]["fitness"] == -2
    (quick_cli.folder / "configs/mine.yaml").write_text("\ntarget: .nan")
    assert "mine.yaml, line 2" in quick_cli("discover", *arguments, code=2).stderr


def test_an_evaluator_is_warmed_up_and_a_fault_there_costs_nothing(tmp_path):
    source = Path(__file__).with_name("digits.py").read_text()
    warmed = tmp_path / "warmed"
    hook = f"    def warm_up(self):\n        open({str(warmed)!r}, 'w').close()\n        1 / 0\n\n"
    (tmp_path / "digits.py").write_text(source.replace("    def calls", hook + "    def calls"))
    seed = shutil.copy(Path(__file__).with_name("digits_seed.py"), tmp_path)
    settings = [
        f"evaluator.kind={tmp_path / 'digits.py'}",
        "mutator.kind=ast",
        "search.generations=1",
    ]
    run = discover(seed, settings=settings, out=tmp_path).run
    assert warmed.exists()
    assert run.status == "completed"
    assert run.champion.evaluation.fitness >= 3
