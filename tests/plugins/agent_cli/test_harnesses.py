"""The real programs, each in a network namespace with only the lab and a scripted model."""

import json
import os
import subprocess
import sys
import threading
import time
import types
from pathlib import Path

import pytest
from toy_harness_model import KEY, Fail, Use, physicist

from qassay_kit_agents import _run
from qassay_lab import run_trial

pytestmark = [pytest.mark.tools, pytest.mark.timeout(900)]
PROGRAMS = Path(__file__).parents[3] / ".tools/npm/node_modules/.bin"
MODELS = {"claude-code": "sonnet", "codex": "gpt-6.2-sol", "opencode": "local-model"}
PRICE = {"input": 2, "output": 10, "cache_read": 0.5}
DOLLARS_A_CALL = (300 * 2 + 700 * 0.5 + 50 * 10) / 1e6
INSIDE = "QASSAY_TEST_HAS_NO_NETWORK"
each_harness = pytest.mark.parametrize("agent", MODELS)


@pytest.fixture
def trial(model, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}")
    # Landlock would let a harness reach other hosts on the lab's port.
    monkeypatch.setenv("QASSAY_ISOLATION", "landlock" if INSIDE in os.environ else "bwrap")
    # Harnesses look for instructions in the folders above theirs.
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    for name in ("AGENTS.md", "CLAUDE.md"):
        (tmp_path / name).write_text("the user's own instructions")

    def run(agent, **options):
        options = {"model": MODELS[agent], "base_url": model.url, "price": PRICE} | options
        out = tmp_path / "trials"
        verdict = run_trial(
            "t1-basic", agent=agent, agent_options=options, seed=1, out=out, minutes=10
        )
        print(verdict.checks, (verdict.directory / "transcript.txt").read_text()[-3000:])
        return verdict

    return run


@pytest.mark.parametrize(("agent", "name"), [*MODELS.items(), ("opencode", "claude-sonnet-5-5")])
def test_a_harness_passes_with_a_model_that_fits_its_records(trial, model, stored, agent, name):
    model.script = physicist
    verdict = trial(agent, model=name, effort="high")
    assert (verdict.outcome, verdict.ending) == ("pass", "finished")
    confinement = ("landlock", "ports") if INSIDE in os.environ else ("bwrap", "limited")
    assert (verdict.isolation, verdict.network) == confinement
    usage = verdict.usage
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (7, 7000, 350)
    assert usage.dollars == pytest.approx(7 * DOLLARS_A_CALL)
    assert 'effort": "high"' in json.dumps(model.asked[0])
    assert "own instructions" not in json.dumps(model.asked)
    assert "submit_final_answer" in (verdict.directory / "transcript.txt").read_text()
    assert KEY.encode() not in stored(verdict.directory)


def test_they_pass_under_landlock_too():
    offline = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
    again = [sys.executable, "-m", "pytest", "-q", __file__, "-k", "fits_its_records and not 5-5"]
    done = subprocess.run(
        offline + again, env=os.environ | {INSIDE: "1"}, capture_output=True, text=True
    )
    assert "3 passed" in done.stdout, done.stdout + done.stderr


@each_harness
def test_an_outage_after_work_has_begun_is_infrastructure(trial, model, agent):
    model.script = physicist
    model.refuse = lambda body: Fail(503, "down for now") if model.answered == 2 else None
    verdict = trial(agent, outage_minutes=0.01)
    assert (verdict.outcome, verdict.usage.calls) == ("infrastructure", 2)
    assert "HTTP 503: down for now" in verdict.checks[0].detail


@each_harness
def test_at_the_time_limit_the_last_answer_is_graded_and_the_cost_kept(
    trial, model, agent, monkeypatch
):
    answered = threading.Event()

    def dawdler(results):
        if len(results) < 6:
            return physicist(results)
        answered.set()
        return Use("shell", {"command": "sleep 600"})

    # The limit must fall after the answer on a machine of any speed, so the clock jumps then.
    clock = types.SimpleNamespace(monotonic=lambda: time.monotonic() + 3600 * answered.is_set())
    monkeypatch.setattr(_run, "time", clock)
    model.script = dawdler
    verdict = trial(agent)
    assert (verdict.outcome, verdict.ending) == ("pass", "reached the time limit")
    assert verdict.usage.dollars >= 5.99 * DOLLARS_A_CALL


@each_harness
def test_its_shell_reaches_the_lab_and_holds_no_key(trial, model, agent):
    probe = "env; python -c 'import qassay_lab_client as c; print(c.connect().budget())'"
    returned = []

    def script(results):
        returned.extend(results)
        return "Done." if results else Use("shell", {"command": probe})

    model.script = script
    assert trial(agent).outcome == "no_submission"
    assert "280000" in returned[0]
    assert KEY not in returned[0]
