import os
import sys
from pathlib import Path

import pytest

import qassay
from qassay_kit_agents import Program


def readable(*paths):
    import os

    found = []
    for path in paths:
        try:
            os.close(os.open(path, os.O_RDONLY))
            found.append(path)
        except OSError:
            pass
    return found


def importable(*names):
    from importlib.util import find_spec

    return [name for name in names if find_spec(name)]


def written(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("untouched")
    return str(path)


def test_python_has_science_and_the_client_and_nothing_else_of_qassay(agent, any_level):
    wanted = ["qassay_lab_client", "numpy", "scipy", "numba", "stim", "pymatching", "qiskit"]
    others = ["qassay", "qassay_lab", "qassay_qtype_transmon", "toy_coin", "pytest"]
    assert agent(importable, *wanted, *others) == wanted


def test_an_agent_can_fit_in_parallel_and_run_the_scripts_that_it_writes(agent, level):
    def work():
        import multiprocessing
        import pathlib
        import subprocess
        import tempfile
        from importlib.metadata import version

        import numpy as np

        with multiprocessing.get_context("fork").Pool(2) as pool:
            roots = pool.map(np.sqrt, [4, 9])
        script = pathlib.Path("hello.sh")
        script.write_text("#!/bin/sh\necho hello | tr a-z A-Z")
        script.chmod(0o755)
        tempfile.TemporaryFile().close()
        return [*roots, subprocess.check_output("./hello.sh", text=True), version("numpy")]

    import numpy as np

    assert agent(work) == [2, 3, "HELLO\n", np.__version__]
    assert (agent.assignment.work_folder / "hello.sh").exists()
    assert agent.ending.isolation == level


def test_more_packages_can_be_named_but_never_a_task_plugin(agent):
    assert agent(importable, "hypothesis", packages=("Hypothesis",)) == ["hypothesis"]
    for name in ("qassay-qtype-transmon", "toy-plugins", "qassay_kit_agents"):
        with pytest.raises(qassay.InputError, match="no agent gets it"):
            Program(command=["true"], packages=(name,))
    with pytest.raises(qassay.MissingError, match="not installed"):
        Program(command=["true"], packages=("no-such-package",))


def test_trials_and_sources_stay_hidden_inside_readable_folders(agent, any_level, tmp_path):
    task = qassay.load("tasks", "t1-basic")
    checkout = Path(__file__).parents[3]
    (tmp_path / "shortcut").symlink_to(tmp_path / "trials")
    private = [
        written(tmp_path / "trials/this/instance.json"),
        written(tmp_path / "trials/other/work/answer.json"),
        written(tmp_path / "campaign/secret.json"),
        str(tmp_path / "shortcut/this/instance.json"),
        str(task.folder / "reference.py"),
        str(checkout / "tests/toys/toy_sum.py"),
        str(checkout / "pyproject.toml"),
        pytest.__file__,
    ]
    beside = [written(tmp_path / "harness/main.py"), written(tmp_path / "notes.txt")]
    around = [tmp_path, tmp_path / "shortcut", checkout.parent, Path(sys.prefix).parent.parent]
    found = agent.but(private=(tmp_path / "campaign",))(readable, *beside, *private, read=around)
    assert found == (beside + private if any_level == "process" else beside)


def test_a_checkout_allowed_by_name_still_hides_its_tasks(agent, level):
    checkout = Path(__file__).parents[3]
    solver = str(qassay.load("tasks", "t1-basic").folder / "reference.py")
    paths = [str(checkout / "README.md"), solver, str(checkout / ".git/HEAD")]
    assert agent(readable, *paths, read=[checkout]) == paths[:1]


def test_only_the_work_folder_can_be_changed(agent, any_level, tmp_path):
    def overwrite(*paths):
        import contextlib
        import pathlib

        for path in paths:
            with contextlib.suppress(OSError):
                pathlib.Path(path).write_text("changed")

    paths = [tmp_path / name for name in ("trials/this/work/a", "trials/this/log", "harness/a")]
    agent(overwrite, *map(written, paths), read=[tmp_path / "harness"])
    outside = "changed" if any_level == "process" else "untouched"
    assert [path.read_text() for path in paths] == ["changed", outside, outside]


def test_the_work_folder_is_found_as_written_through_links_and_dots(agent, level, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "my link").symlink_to("trials")
    folder = tmp_path / "elsewhere/../my link/this/work"
    record = written(folder / "job-0001.npz")
    assert agent.but(work_folder=folder)(readable, record) == [record]


def test_no_variable_of_the_host_reaches_the_agent(agent, any_level, monkeypatch):
    def environment():
        import os

        return dict(os.environ)

    monkeypatch.setenv("SOME_API_KEY", "made-up")
    seen = agent(environment, variables={"CACHE": "{home}/cache"})
    assert "made-up" not in seen.values()
    assert "PYTHONPATH" not in seen
    assert (seen["QASSAY_LAB_TOKEN"], seen["CACHE"]) == ("token", seen["HOME"] + "/cache")
    assert not Path(seen["HOME"]).exists()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_allowing_all_of_proc_shows_no_memory_or_environment(agent, any_level):
    private = [f"/proc/{os.getpid()}/{name}" for name in ("environ", "maps", f"root{__file__}")]
    expected = private if any_level == "process" else []
    assert agent(readable, *private, read=[Path("/proc")]) == expected
