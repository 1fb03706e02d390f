"""Wheels, single plugins, `uv tool install`, and everything at once on the newest Python."""

import json
import sys

import pytest

pytestmark = [pytest.mark.install, pytest.mark.timeout(1200)]
SHORT_SEARCH = ("--set", "mutator.llm_share=0", "--set", "search.target_fitness=8.9")


def test_the_core_installs_and_runs_alone(install, run, tmp_path):
    programs = install(tmp_path / "env", "qassay-core")
    qassay = programs / "qassay"
    plugins = json.loads(run(qassay, "plugins", "--json").stdout)
    assert {plugin["distribution"] for plugin in plugins} == {"qassay-core"}
    run(qassay, "doctor")
    run(programs / "python", "-c", "from qassay import *")
    assert "qassay-lab" in run(qassay, "run", "t1-basic", code=3).stderr


def test_each_missing_plugin_is_named_until_a_trial_runs(install, run, tmp_path):
    trial = (tmp_path / "env/bin/qassay", "run", "ion-heating", "--seed", 1, "--json")
    install(tmp_path / "env", "qassay-core")
    for missing in ("qassay-lab", "qassay-qtype-ion-chain", "qassay-backend-simulator"):
        assert missing in run(*trial, cwd=tmp_path, code=3).stderr
        install(tmp_path / "env", missing)
    assert json.loads(run(*trial, cwd=tmp_path).stdout)["outcome"] == "pass"


def test_the_search_runs_with_one_evaluator_and_one_mutator(install, run, tmp_path):
    few = ("qassay-discovery", "qassay-evaluator-qec-memory", "qassay-mutator-ast")
    qassay = install(tmp_path / "env", *few) / "qassay"
    short = ("--mutator", "ast", "--set", "budget.max_evaluations=4")
    search = run(qassay, "discover", "repetition-code", *short, "--json", cwd=tmp_path)
    assert json.loads(search.stdout)["champion"]["evaluation"]["status"] == "scored"


def test_uv_installs_it_as_a_tool(uv, run, repository, pins, tmp_path):
    places = {"UV_TOOL_DIR": str(tmp_path / "my tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin")}
    options = ("--python", sys.executable, "--constraints", pins.with_name("constraints.txt"))
    uv("tool", "install", *options, f"git+{repository.as_uri()}", cwd=tmp_path, **places)
    trial = run(tmp_path / "bin/qassay", "run", "t1-basic", "--seed", 1, "--json", cwd=tmp_path)
    assert json.loads(trial.stdout)["outcome"] == "pass"


def test_every_plugin_loads_and_both_jobs_run_on_python_3_13(install, run, repository, tmp_path):
    programs = install(tmp_path / "env", "qassay[all]", python="3.13")
    assert run(programs / "python", "--version").stdout.startswith("Python 3.13")
    qassay = programs / "qassay"
    checks = json.loads(run(qassay, "doctor", "--json", cwd=tmp_path).stdout)["checks"]
    assert [check["status"] for check in checks if check["name"] == "plugins"] == ["passed"]
    trial = run(qassay, "run", "logical-memory", "--seed", 1, "--json", cwd=tmp_path)
    assert json.loads(trial.stdout)["outcome"] == "pass"
    search = run(qassay, "discover", "w-state", *SHORT_SEARCH, "--json", cwd=tmp_path)
    champion = json.loads(search.stdout)["champion"]
    assert champion["evaluation"]["descriptors"]["two_qubit_gates"] < 12
    run(programs / "python", repository / "tools/record_interface.py", "--check")
