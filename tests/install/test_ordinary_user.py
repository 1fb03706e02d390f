"""A shared machine: wheels in a folder that the user cannot write to, and no bubblewrap."""

import json
import os
import shutil
import subprocess
import sys

import pytest

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]
NOBODY = 65534
IS_ROOT = os.geteuid() == 0


@pytest.fixture(scope="module")
def programs(install, public_folder):
    # Root's own Python may lie in root's home, which no one else can enter.
    python = shutil.which("python3", path=os.defpath) if IS_ROOT else sys.executable
    programs = install(public_folder / "shared env", "qassay[frontier]", python=python)
    for folder, _, _ in os.walk(programs.parent):
        os.chmod(folder, 0o555)  # noqa: PTH101
    return programs


@pytest.fixture
def qassay(programs, public_folder, request):
    folder = public_folder / request.node.name
    folder.mkdir()
    folder.chmod(0o777)

    def qassay(*arguments, home=folder, code=0):
        done = subprocess.run(
            [programs / "qassay", *map(str, arguments), "--json"],
            cwd=folder,
            env={"HOME": str(home), "PATH": str(programs)},
            capture_output=True,
            text=True,
            **({"user": NOBODY, "group": NOBODY, "extra_groups": []} if IS_ROOT else {}),
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return json.loads(done.stdout) if done.stdout else done.stderr

    qassay.home = folder
    return qassay


def test_a_trial_runs_and_its_compiled_code_is_kept_in_the_home_folder(qassay):
    assert qassay("run", "drag-gate", "--seed", 1)["outcome"] == "pass"
    assert list(qassay.home.glob(".cache/numba/**/*.nbi"))


def test_a_search_runs_without_bubblewrap_or_a_home_to_write_to(qassay, programs):
    short = ("--set", "mutator.llm_share=0", "--set", "search.target_fitness=8.9")
    champion = qassay("discover", "w-state", *short, home=programs)["champion"]
    assert champion["evaluation"]["descriptors"]["two_qubit_gates"] < 12
    assert "bwrap" not in json.dumps(champion["evaluation"]["isolation"])


def test_the_other_compiled_code_runs_without_a_home_to_write_to(qassay, programs):
    assert qassay("run", "drag-gate", "--seed", 1, home=programs)["outcome"] == "pass"
    one = ("--mutator", "ast", "--set", "budget.max_evaluations=1")
    assert qassay("discover", "frontier", *one, home=programs)["evaluations"] == 1


@pytest.mark.parametrize("command", ["run t1-basic", "new qtype spin", "new campaign first"])
def test_a_folder_that_cannot_be_written_to_is_named(qassay, programs, command):
    message = qassay(*command.split(), "--out", programs, code=2)
    assert str(programs) in message
    assert "Permission denied" in message
