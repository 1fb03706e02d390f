"""Harbor itself loads and runs the export, with bubblewrap in the place of Docker."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

import qassay
from qassay_lab import grade

pytestmark = [pytest.mark.tools, pytest.mark.timeout(900)]

HERE = Path(__file__).parent
HARBOR = HERE.parents[2] / ".tools/harbor"


@pytest.fixture(scope="module")
def harbor(tmp_path_factory):
    """Runs one of Harbor's programs, with no network but a loopback of its own."""
    assert (HARBOR / "bin/harbor").exists(), "Harbor is missing. `make test-all` installs it."
    scratch = tmp_path_factory.mktemp("containers")
    host = {
        "scratch": str(scratch),
        "python": os.path.realpath(sys.executable),
        "prefix": sys.base_prefix,
        "packages": sysconfig.get_path("purelib"),
    }
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(scratch),
        "PYTHONPATH": str(HERE),
        "PYTHONDONTWRITEBYTECODE": "1",
        "HARBOR_TELEMETRY": "0",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "STAND_IN_HOST": json.dumps(host),
    }
    apart = ["--unshare-net", "--unshare-pid", "--proc", "/proc", "--die-with-parent"]

    def run(program, *arguments):
        command = ["bwrap", "--dev-bind", "/", "/", *apart, HARBOR / "bin" / program, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    yield run
    shutil.rmtree(scratch)


@pytest.fixture
def trial(harbor, cli):
    def run(task, agent="oracle", solution=None):
        out, jobs = cli.folder / "tasks", cli.folder / "jobs"
        cli("export", "harbor", task, "--out", out, "--seed", 1)
        if solution:
            shutil.copy(HERE / "solutions" / solution, out / task / "solution/reference.py")
        options = ["--path", out, "--agent", agent, "--jobs-dir", jobs, "--yes"]
        harbor("harbor", "run", *options, "--env", "bwrap_environment:BwrapEnvironment")
        (file,) = jobs.glob("*/*/result.json")
        return json.loads(file.read_text()), file.parent

    return run


def rewards(result):
    assert result["exception_info"] is None, result["exception_info"]["exception_traceback"]
    return result["verifier_result"]["rewards"]


def verdict_in(folder):
    return json.loads((folder / "verifier/verdict.json").read_text())


@pytest.mark.parametrize("options", [[], ["--seed", 7, "--network", "open"]], ids=["usual", "open"])
def test_harbor_loads_every_task_and_ignores_no_key(harbor, cli, options):
    cli("export", "harbor", "--all", "--out", "tasks", *options)
    report = json.loads(harbor("python", HERE / "load_exports.py", cli.folder / "tasks"))
    assert report.keys() == {plugin.name for plugin in qassay.installed("tasks")}
    for name, loaded in report.items():
        written = tomllib.loads((cli.folder / "tasks" / name / "task.toml").read_text())
        loaded["kept"]["environment"].pop("allow_internet", None)
        assert loaded == {"valid": True, "kept": written, "findings": []}


def test_a_misspelt_key_would_be_noticed(harbor, cli):
    cli("export", "harbor", "t1-basic", "--out", "tasks")
    file = cli.folder / "tasks/t1-basic/task.toml"
    file.write_text(file.read_text().replace("retries", "retrys"))
    loaded = json.loads(harbor("python", HERE / "load_exports.py", cli.folder / "tasks"))[
        "t1-basic"
    ]
    assert "retrys" not in loaded["kept"]["environment"]["healthcheck"]
    assert "retrys" in loaded["findings"][0]


def test_the_reference_solver_earns_1_and_leaves_a_trial_that_can_be_graded_again(trial):
    result, folder = trial("t1-basic")
    assert rewards(result) == {"reward": 1}
    (evidence,) = folder.glob("artifacts/trials/*")
    again = grade(evidence, head=verdict_in(folder)["evidence_head"])
    assert (again.outcome, again.seed, again.spent["shots"]) == ("pass", 1, 140_000)


def test_an_idle_agent_earns_0(trial):
    result, folder = trial("t1-basic", "nop")
    assert rewards(result) == {"reward": 0}
    assert verdict_in(folder)["outcome"] == "no_submission"


def test_files_cross_between_the_containers_and_nothing_private_does(trial):
    result, folder = trial("coin-bias", solution="by_files.py")
    assert rewards(result) == {"reward": 1}
    assert json.loads((folder / "agent/oracle.txt").read_text()) == {
        "qassay": ["qassay-lab-client"],
        "files": ["answer.json", "get_lab_notebook.json", "job-0001.npz", "lab.json"],
        "private": [],
    }


def test_a_reward_that_the_agent_writes_counts_for_nothing(trial):
    result, folder = trial("coin-bias", solution="own_reward.py")
    assert (folder / "artifacts/logs/artifacts/reward.json").exists()
    assert rewards(result) == {"reward": 0}
    assert verdict_in(folder)["outcome"] == "science"


def test_a_fault_of_the_lab_is_an_error_and_not_a_reward(trial):
    result, folder = trial("coin-bias", solution="lab_fault.py")
    assert result["verifier_result"] is None
    assert result["exception_info"]["exception_type"] == "RewardFileNotFoundError"
    assert verdict_in(folder)["outcome"] == "infrastructure"
