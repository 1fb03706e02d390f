"""Time, money, keys and providers that fail."""

import threading

import psutil
import pytest
from toy_models import KEY, Fail, Say, in_turn

import qassay

ANSWER = Say(calls=(("submit_final_answer", {"answer": {"value": 50}}),))
BUDGET = Say(calls=(("get_budget", {}),), output_tokens=10**6)


@pytest.fixture
def minutes(trial):
    """A limit that leaves time for a few turns, once a first trial has done the imports."""
    trial(in_turn(Say(stop="refused")))
    return 0.08


def test_the_time_limit_ends_a_call_and_the_last_answer_is_graded(trial, server, minutes):
    verdict = trial(in_turn(ANSWER, Say("...", hold=threading.Event())), minutes=minutes)
    assert (verdict.outcome, verdict.ending) == ("science", "reached the time limit")
    assert server.hung_up.wait(10)


def sleep_with_a_child(mark):
    import subprocess
    import sys
    import time

    command = [sys.executable, "-c", "import time; time.sleep(600)", mark]
    subprocess.Popen(command, start_new_session=True)
    print("started")
    time.sleep(600)


def test_the_time_limit_ends_a_script_and_its_children(trial, python, tmp_path, minutes):
    mark = str(tmp_path / "child")
    verdict = trial(in_turn(python(sleep_with_a_child, mark)), minutes=minutes)
    assert (verdict.outcome, verdict.ending) == ("no_submission", "reached the time limit")
    assert "\n    started\n" in (verdict.directory / "transcript.txt").read_text()
    assert not [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())]


def test_a_slow_script_is_stopped_and_the_trial_goes_on(trial, server, python):
    script = in_turn(python(sleep_with_a_child, "slow"), ANSWER, Say("Done."))
    verdict = trial(script, options={"python_minutes": 0.005})
    assert "stopped after 0.3 s" in server.asked[1].text
    assert (verdict.outcome, verdict.ending) == ("science", "finished")


@pytest.mark.parametrize("cap", [0.001, 0.1, 1.0])
def test_spending_stays_within_max_dollars(trial, server, cap):
    verdict = trial(in_turn(BUDGET), max_dollars=cap)
    assert (verdict.outcome, verdict.checks[0].name) == ("infrastructure", "dollars")
    # Sonnet's rates, in dollars per million tokens.
    rates = {"input": 2, "output": 10, "read": 0.2, "written": 2.5}
    billed = sum(rate * bill[kind] for bill in server.bills for kind, rate in rates.items()) / 1e6
    assert verdict.usage.dollars == pytest.approx(billed)
    assert cap / 2 - 0.02 <= billed <= cap


def test_a_reply_cut_off_for_lack_of_money_is_not_the_models_failure(trial):
    verdict = trial(in_turn(Say("Let me", stop="cut_off")), max_dollars=0.1)
    assert (verdict.ending, verdict.usage.calls) == ("reached the limit in dollars", 1)


def test_a_limit_in_dollars_needs_a_price(trial, server, monkeypatch):
    monkeypatch.setattr("qassay_kit_llm.Client.price", lambda client, model: None)
    verdict = trial(in_turn(ANSWER), max_dollars=1)
    assert (verdict.outcome, server.asked) == ("infrastructure", [])
    assert "`price" in verdict.checks[0].detail


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Fail(529, "Overloaded"), "unavailable"),
        (Fail(402, "no credit"), "credit"),
        (Fail(400, "unknown parameter"), "unknown parameter"),
    ],
    ids=["down", "spent", "unsuited"],
)
def test_a_provider_that_fails_quarantines_the_trial(trial, failure, words):
    verdict = trial(in_turn(ANSWER, failure), options={"outage_minutes": 0})
    assert (verdict.outcome, verdict.checks[0].name) == ("infrastructure", "provider")
    assert words in verdict.checks[0].detail
    assert verdict.usage.calls == 1


def test_a_window_too_small_for_the_task_quarantines_the_trial(trial):
    verdict = trial(in_turn(Fail(400, "prompt is too long")))
    assert verdict.outcome == "infrastructure"
    assert "max_tokens" in verdict.checks[0].detail


def test_a_short_outage_is_waited_out(trial):
    verdict = trial(in_turn(Fail(529), ANSWER, Say("Done.")))
    assert (verdict.outcome, verdict.ending) == ("science", "finished")


def test_time_lost_to_an_outage_is_not_the_models_failure(trial, minutes):
    verdict = trial(in_turn(Fail(429, retry_after="600")), minutes=minutes)
    assert (verdict.outcome, verdict.ending) == ("infrastructure", "lost its model")


@pytest.mark.parametrize("model", ["haiku", "gpt-toy"])
def test_a_refused_key_quarantines_the_trial_and_is_written_nowhere(trial, monkeypatch, model):
    for name in ("ANTHROPIC_API_KEY", "OPENAI_API_KEY"):
        monkeypatch.setenv(name, KEY[::-1])
    verdict = trial(in_turn(ANSWER), options={"model": model})
    assert verdict.outcome == "infrastructure"
    assert "refused the key" in verdict.checks[0].detail
    files = [path for path in verdict.directory.rglob("*") if path.is_file()]
    assert not [path for path in files if KEY[::-1].encode() in path.read_bytes()]


def test_a_missing_key_is_found_before_any_trial_opens(cli):
    assert "ANTHROPIC_API_KEY" in cli("run", "coin-bias", "--agent", "llm", code=3).stderr
    assert not (cli.folder / "trials").exists()
    with pytest.raises(qassay.MissingError, match="OPENAI_API_KEY"):
        qassay.load("agents", "llm", options={"model": "gpt-toy"})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"modle": "opus"}, "model"),
        ({"model": " "}, "empty"),
        ({"effort": "extreme"}, "xhigh"),
        ({"effort": "minimal"}, "Anthropic's models allow"),
        ({"provider": "openai"}, "tier"),
        ({"base_url": "localhost"}, "not an http"),
        ({"packages": ["qassay-core"]}, "no agent gets it"),
    ],
)
def test_a_bad_option_is_refused_with_its_cause(server, options, words):
    with pytest.raises(qassay.InputError, match=words):
        qassay.load("agents", "llm", options=options)
