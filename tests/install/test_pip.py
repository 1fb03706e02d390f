"""pip knows nothing of the workspace, so a build hook tells it where the members are."""

import json
import sys

import pytest

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]


@pytest.fixture
def pip_install(run, repository, tmp_path):
    def pip_install(requirement):
        run(sys.executable, "-m", "venv", tmp_path / "my env")
        programs = tmp_path / "my env/bin"
        pins = ("--constraint", repository / "constraints.txt")
        run(programs / "pip", "install", "--no-compile", *pins, requirement, cwd=repository)
        return programs / "qassay"

    return pip_install


def test_pip_installs_from_a_git_url_and_both_jobs_run(pip_install, run, repository, tmp_path):
    qassay = pip_install(f"git+{repository.as_uri()}")
    trial = run(qassay, "run", "drifted-t1", "--seed", 1, "--json", cwd=tmp_path)
    assert json.loads(trial.stdout)["outcome"] == "pass"
    keyless = ("--set", "mutator.llm_share=0", "--set", "search.target_fitness=8.9")
    search = run(qassay, "discover", "w-state", *keyless, "--json", cwd=tmp_path)
    champion = json.loads(search.stdout)["champion"]
    assert champion["evaluation"]["descriptors"]["two_qubit_gates"] < 12


def test_pip_installs_from_a_path_with_an_extra(pip_install, run, tmp_path):
    qassay = pip_install(".[vendors]")
    trial = run(qassay, "run", "bell-basic", "--seed", 1, "--json", cwd=tmp_path)
    assert json.loads(trial.stdout)["outcome"] == "pass"
