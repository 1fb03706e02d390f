"""A seed fixes a run, however it is interrupted and however many workers it has."""

import errno
import itertools
import json
import os
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor, wait

import attrs
import psutil
import pytest

import qassay
from qassay import InputError
from qassay_discovery import RunFolder, discover, resume

pytestmark = pytest.mark.usefixtures("warm_workers")

SETTINGS = [
    "evaluator.config={target: 60, noise: 0.5}",
    "search.generations=1000",
    "budget.max_evaluations=70",
]
FLAGS = [word for setting in SETTINGS for word in ("--set", setting)]


def essence(folder):
    """All but the timings and the number of workers."""

    def untimed(value):
        keep = attrs.filters.exclude("timings", "wall_s", "config")
        return attrs.asdict(value, filter=keep)

    return untimed(folder.run), [untimed(candidate) for candidate in folder.candidates()]


@pytest.fixture(scope="module")
def unbroken(write_run_file, tmp_path_factory):
    return essence(discover(write_run_file(tmp_path_factory.mktemp("unbroken")), settings=SETTINGS))


def reaching(process, parent, number):
    """Wait until the search has written a candidate, and return its folder."""
    while not (found := list(parent.glob(f"*/candidates/c-{number:04d}.json"))):
        assert process.poll() is None, process.communicate()
        time.sleep(0.002)
    return found[0].parent.parent


def test_one_worker_gives_the_same_run(run_file, unbroken):
    alone = discover(run_file, settings=[*SETTINGS, "budget.max_concurrent_evaluations=1"])
    assert essence(alone) == unbroken
    assert alone.run.evaluations == 70


def test_another_seed_gives_another_run(run_file, unbroken):
    other = discover(run_file, settings=[*SETTINGS, "seed=8", "search.generations=1"])
    assert essence(other)[1][1:5] != unbroken[1][1:5]


@pytest.mark.parametrize("failing", [3, 17, 18])
def test_a_write_that_fails_ends_the_run_where_it_can_be_resumed(
    run_file, unbroken, monkeypatch, failing
):
    """The disk has room again at once, so a later write would leave a gap."""
    write, writes = qassay.Format.write, itertools.count(1)

    def briefly_full(*arguments):
        if next(writes) == failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        write(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(qassay.Format, "write", briefly_full)
        with pytest.raises(OSError, match="No space"):
            discover(run_file, settings=SETTINGS, out=run_file.parent / "runs")
    assert next(writes) == failing + 1
    (folder,) = (run_file.parent / "runs").iterdir()
    assert essence(resume(folder)) == unbroken


def test_a_child_that_takes_long_is_stored_as_pending_meanwhile(scripted, tmp_path):
    seen = set()

    def watch():
        for file in tmp_path.rglob("c-0001.json"):
            seen.add(json.loads(file.read_text())["status"])

    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(scripted, ["import time; time.sleep(3); numbers = [20]"])
        while wait([running], 0.05).not_done:
            watch()
    assert running.result().candidate("c-0001").status == "scored"
    assert "pending" in seen


def test_kill_9_then_resume_ends_as_an_unbroken_run_and_leaves_no_process(run_file, cli, unbroken):
    arguments = [run_file, *FLAGS, "--out", "runs"]
    for number in (1, 9, 40):
        with cli.start("discover", *arguments) as process:
            folder = reaching(process, cli.folder / "runs", number)
            descendants = psutil.Process(process.pid).children(recursive=True)
            process.kill()
            process.communicate(timeout=60)
        while any(_is_running(child) for child in descendants):
            time.sleep(0.05)
        arguments = ["--resume", folder]
    assert RunFolder(folder).run.status == "running"
    assert essence(resume(folder)) == unbroken


def _is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_ctrl_c_saves_the_run(run_file, cli, unbroken):
    with cli.start("discover", run_file, *FLAGS, "--out", "runs", "--json") as process:
        folder = reaching(process, cli.folder / "runs", 20)
        for _ in range(2):  # the second must not cut the saving short
            os.killpg(process.pid, signal.SIGINT)
            time.sleep(0.005)
        output, errors = process.communicate()
    assert (process.returncode, json.loads(output)["status"]) == (130, "interrupted")
    assert "Traceback" not in errors
    assert (folder / "champion.py").exists()
    assert essence(resume(folder)) == unbroken


def test_a_run_has_one_writer_and_can_be_paused(run_file, cli, quick_cli):
    endless = ["--set", "search.generations=1000000", "--set", "budget.max_evaluations=1000000"]
    with cli.start("discover", run_file, *endless, "--out", "runs", "--json") as process:
        folder = reaching(process, cli.folder / "runs", 10)
        assert "Another qassay process" in quick_cli("discover", "--resume", folder, code=2).stderr
        assert quick_cli.json("pause", folder)["pausing"]
        output, _ = process.communicate()
    assert (process.returncode, json.loads(output)["status"]) == (0, "paused")
    assert not quick_cli.json("pause", folder)["pausing"]
    further = RunFolder(folder).run.generation + 2
    run = resume(folder, settings=[f"search.generations={further}"]).run
    assert (run.status, run.generation) == ("completed", further)


def test_a_finished_run_changes_only_when_its_limits_are_raised(run_file, tmp_path):
    folder = discover(run_file, settings=["budget.max_evaluations=5"])
    before = (folder.path / "run.json").read_bytes()
    resume(folder.path)
    assert (folder.path / "run.json").read_bytes() == before
    for setting, message in (
        ("seed=2", "already begun"),
        ("budget.max_evaluations=2", "only rise"),
    ):
        with pytest.raises(InputError, match=message):
            resume(folder.path, settings=[setting])
    damaged = shutil.copytree(folder.path, tmp_path / "damaged")
    (damaged / "candidates/c-0002.json").unlink()
    with pytest.raises(InputError, match=r"c-0002\.json"):
        resume(damaged, settings=["budget.max_evaluations=9"])
    assert resume(folder.path, settings=["budget.max_evaluations=9"]).run.evaluations == 9
