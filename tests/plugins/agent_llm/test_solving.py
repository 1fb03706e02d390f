"""A model does the work through the agent's tools, and its mistakes cost it only a turn."""

import json

import numpy as np
import pytest
from toy_models import KEY, Fail, Say, in_turn

import qassay
from qassay_lab import Conditions


def call(name, **arguments):
    return Say(calls=((name, arguments),))


def fit_t1(path, delays_us):
    import json

    import numpy as np
    from scipy.optimize import curve_fit

    record = np.load(path)
    iq = (record["i"] + 1j * record["q"]).mean(axis=1)
    signal = ((iq - iq[-1]) / (iq[0] - iq[-1])).real
    best, covariance = curve_fit(
        lambda t, t1, a, b: a * np.exp(-t / t1) + b, np.array(delays_us), signal, [50, 1, 0]
    )
    print(json.dumps({"value": best[0], "uncertainty": covariance[0, 0] ** 0.5}))


def physicist(python):
    calibration = json.loads((yield call("get_lab_notebook")))["entries"][0]["values"]
    delays_us = np.geomspace(1, 900, 50)
    started = yield call(
        "run_sequence",
        frequency_ghz=calibration["frequency_ghz"],
        shots=4000,
        steps=[calibration["pi_pulse"], {"kind": "delay", "duration_ns": 0}],
        sweeps=[{"step": 1, "field": "duration_ns", "values": (1e3 * delays_us).tolist()}],
    )
    job = json.loads(started)["job"]
    result = json.loads((yield call("get_job_result", job=job)))
    fitted = yield python(fit_t1, result["file"]["path"], delays_us.tolist())
    yield call("submit_final_answer", answer={"t1_us": json.loads(fitted), "jobs": [job]})


@pytest.mark.parametrize("model", ["claude-sonnet-5-5", "gpt-toy"])
def test_a_model_passes_t1_basic_from_its_records(trial, server, python, model):
    options = {
        "model": model,
        "price": {"input": 3, "output": 7, "cache_read": 3, "cache_write": 3},
    }
    verdict = trial(physicist(python), "t1-basic", options)
    assert (verdict.outcome, verdict.ending, verdict.model) == ("pass", "finished", model)
    assert set(server.violations) <= {
        "'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
    }
    tokens_in = sum(bill["input"] + bill["read"] + bill["written"] for bill in server.bills)
    dollars = pytest.approx((3 * tokens_in + 7 * 600) / 1e6)
    assert verdict.usage == qassay.Usage(
        calls=6, input_tokens=tokens_in, output_tokens=600, dollars=dollars
    )
    transcript = (verdict.directory / "transcript.txt").read_text()
    for part in ("call run_sequence", "\n    def fit_t1(", '"accepted": true', "finished (6 calls"):
        assert part in transcript


def test_the_command_line_reaches_the_agent_and_its_options(cli, server):
    server.script = in_turn(call("submit_final_answer", answer={"value": 50}), Say("Done."))
    options = ["--model", "opus", "--effort", "max", "--option", "max_tokens=5000"]
    verdict = cli.json("run", "coin-bias", "--agent", "llm", *options, code=1)
    assert (verdict["outcome"], verdict["model"]) == ("science", "claude-opus-5-5")
    body = server.asked[0].body
    assert (body["output_config"], body["max_tokens"]) == ({"effort": "max"}, 5000)


def test_the_model_gets_the_trials_conditions_and_the_tasks_own_tools(trial, server):
    options = {"model": "local", "effort": "low"}
    trial(in_turn(Say("Hm.")), options=options, conditions=Conditions(instructions="Be brief."))
    first = server.asked[0]
    assert first.text.endswith("Be brief.")
    assert first.body["reasoning_effort"] == "low"
    names = {tool["function"]["name"] for tool in first.body["tools"]}
    assert names >= {"run_toss", "lock_record", "python"}


def look_around(evidence):
    import importlib.util
    import json
    import os

    seen = {
        "keys": [name for name in os.environ if name.endswith("API_KEY")],
        "qassay": importlib.util.find_spec("qassay") is not None,
    }
    try:
        os.close(os.open(evidence, os.O_RDONLY))
    except OSError:
        seen["evidence"] = False
    print(json.dumps(seen))


def test_scripts_are_confined_and_no_file_holds_the_key(trial, python):
    heard = []

    def curious():
        heard.append((yield python(look_around, "../evidence.jsonl")))
        yield Say(f"A provider might echo {KEY}.\x1b[2J\n[0:00:00] finished")

    verdict = trial(curious())
    assert json.loads(heard[0]) == {"keys": [], "qassay": False, "evidence": False}
    assert verdict.isolation in ("bwrap", "landlock", "sandbox-exec")
    transcript = (verdict.directory / "transcript.txt").read_text()
    assert "echo [hidden].\\x1b[2J\n    [0:00:00] finished" in transcript
    files = [path for path in verdict.directory.rglob("*") if path.is_file()]
    assert not [path for path in files if KEY.encode() in path.read_bytes()]


def flood():
    print("first", "x" * 5_000_000, "last")
    raise SystemExit(3)


def test_each_mistake_is_explained_and_the_trial_goes_on(trial, server, python):
    heard = []
    mistakes = {
        "run_toss": call("run_tos", shots=1),
        "from 1 to 1000000": call("run_toss", shots=-1),
        "JSON object": Say(calls=(("run_toss", '{"shots": '),)),
        "script": call("python", script="1"),
        "SyntaxError": call("python", code="def"),
        "exited with code 3": python(flood),
    }

    def clumsy():
        for mistake in mistakes.values():
            heard.append((yield mistake))
        yield call("submit_final_answer", answer={"value": 50})

    verdict = trial(clumsy(), options={"model": "local"})
    assert (verdict.outcome, verdict.ending, server.violations) == ("science", "finished", [])
    for explanation, text in zip(mistakes, heard, strict=True):
        assert text.startswith("Error: ")
        assert explanation in text
    assert len(heard[-1]) < 17_000
    assert all(part in heard[-1] for part in ("first", "left out", "last"))


def test_every_call_of_a_turn_is_answered_in_order(trial, server):
    both = Say(calls=(("run_toss", {"shots": 7}), ("get_budget", {})))
    trial(in_turn(both, Say()))
    started, budget = map(json.loads, server.asked[1].text.splitlines())
    assert (started["job"], budget["spent"]["shots"], server.violations) == ("job-0001", 7, [])


def test_a_model_that_stops_early_is_reminded(trial, server):
    answer = call("submit_final_answer", answer={"value": 50})
    cut_off = Say("Let me", stop="cut_off", output_tokens=10**6)
    verdict = trial(in_turn(Say("It is 0.5."), cut_off, answer, Say("Done.")))
    assert "submit_final_answer" in server.asked[1].text
    assert "cut off" in server.asked[2].text
    assert (verdict.outcome, verdict.usage.calls) == ("science", 4)


@pytest.mark.parametrize(
    ("say", "ending", "calls"),
    [
        (Say(), "finished", 3),
        (Say(stop="refused"), "refused to go on", 1),
        (Say("Let me", stop="cut_off"), "kept running past max_tokens", 3),
        (call("nonsense"), "failed with every tool for 25 turns", 25),
        (call("get_budget"), "reached max_calls", 26),
    ],
    ids=["silent", "refusing", "rambling", "lost", "endless"],
)
def test_a_models_own_failure_counts_against_it(trial, server, say, ending, calls):
    verdict = trial(in_turn(say), options={"max_calls": 26})
    assert (verdict.outcome, verdict.ending) == ("no_submission", ending)
    assert (verdict.usage.calls, server.violations) == (calls, [])


def long_trial(steps, window_bytes):
    """A model that works for many steps, behind a server with a small context window."""
    turns = [call("add_notebook_entry", text=f"step {n}. " + "x" * 1500) for n in range(steps)]
    script = in_turn(*turns, call("submit_final_answer", answer={"value": 50}), Say("Done."))

    def answer(asked):
        fits = len(json.dumps(asked.body["messages"])) <= window_bytes
        return script(asked) if fits else Fail(400, "prompt is too long")

    return answer


@pytest.mark.parametrize("model", ["sonnet", "local"])
def test_a_long_trial_outlives_the_context_window(trial, server, model):
    verdict = trial(long_trial(20, 12_000), options={"model": model})
    assert (verdict.outcome, verdict.ending, server.violations) == ("science", "finished", [])
    resumed = [asked.text for asked in server.asked if "Your work so far" in asked.text]
    assert len(resumed) >= 2
    assert all(text.startswith(server.asked[0].text) for text in resumed)
    assert "step 0." not in resumed[-1]
    assert "You called add_notebook_entry" in resumed[-1]


def test_context_tokens_holds_for_a_server_that_never_complains(trial, server):
    verdict = trial(long_trial(20, 10**9), options={"model": "local", "context_tokens": 6000})
    assert verdict.outcome == "science"
    assert 5000 < max(bill["input"] for bill in server.bills) < 7000


def test_a_turn_that_the_provider_will_not_take_back_is_not_an_outage(trial):
    answer = call("submit_final_answer", answer={"value": 50})
    verdict = trial(in_turn(call("no such.tool"), Fail(400, "bad name"), answer, Say("Done.")))
    assert (verdict.outcome, verdict.ending) == ("science", "finished")


def test_half_a_character_from_the_model_does_not_void_the_trial(trial):
    turns = [
        call("python", code="print('\ud83d')"),
        call("add_notebook_entry", text="\ud83d"),
        call("\ud83d /?"),
        call("submit_final_answer", answer={"value": 50}),
    ]
    script = in_turn(Say("Half \ud83d"), *turns, Say("Done."))
    assert trial(script, options={"model": "gpt-toy", "outage_minutes": 0}).outcome == "science"
