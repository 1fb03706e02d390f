"""The gateway, as met by a command that calls its model with no harness."""

import json
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from toy_harness_model import KEY, Fail

from qassay_agent_cli._gateway import wire
from qassay_kit_llm import Price
from qassay_lab import run_trial

PRICE = {"input": 2, "output": 10, "cache_read": 0.5}
DOLLARS_A_CALL = (300 * 2 + 700 * 0.5 + 50 * 10) / 1e6


def ask(path, *changes):
    """Makes a call for each change to the usual request, and prints each status."""
    import json
    import os
    import urllib.error
    import urllib.request

    prefix = "ANTHROPIC" if path == "/v1/messages" else "OPENAI"
    url = os.environ[f"{prefix}_BASE_URL"].removesuffix("/v1") + path
    for change in changes:
        body = {"model": "m", "messages": [], "input": [], "user": "agent"} | change
        key = body.pop("key", os.environ[f"{prefix}_API_KEY"])
        headers = {"Authorization": f"Bearer {key}"}
        try:
            reply = urllib.request.urlopen(
                urllib.request.Request(url, json.dumps(body).encode(), headers)
            )
        except urllib.error.HTTPError as error:
            reply = error
        print(reply.status, json.dumps(reply.read().decode()))


@pytest.fixture
def calls(trial, as_command, model):
    def make(*changes, path="/v1/messages", then="true", **options):
        provider = "anthropic" if path == "/v1/messages" else "openai"
        options = {"provider": provider, "model": "m", "base_url": model.url} | options
        return trial(f"{as_command(ask, path, *changes)}; {then}", **options)

    return make


def statuses(printed):
    return [int(line[:3]) for line in printed.splitlines()]


def reason(verdict):
    return " ".join(check.detail for check in verdict.checks)


@pytest.mark.parametrize("path", ["/v1/messages", "/v1/responses", "/v1/chat/completions"])
def test_cost_is_counted_from_the_replies_and_the_key_stays_outside(calls, stored, model, path):
    verdict, printed = calls({}, {}, path=path, price=PRICE, then="env")
    usage = verdict.usage
    assert (usage.calls, usage.input_tokens, usage.output_tokens) == (2, 2000, 100)
    assert usage.dollars == pytest.approx(2 * DOLLARS_A_CALL)
    assert (verdict.outcome, verdict.model, len(model.asked)) == ("no_submission", "m", 2)
    assert "_API_KEY=" in printed
    assert KEY.encode() not in stored(verdict.directory)


def test_the_agent_gets_its_own_model_and_no_web_through_it(calls, model):
    search = {"tools": [{"type": "web_search_20250305"}]}
    _, printed = calls({"key": "guess"}, {"model": "stronger"}, search, {})
    assert statuses(printed) == [401, 400, 400, 200]
    assert len(model.asked) == 1
    assert statuses(calls(search, terms={"network": "open"})[1]) == [200]


@pytest.mark.parametrize(
    ("part", "refused"),
    [
        ({"type": "document", "source": {"type": "url", "url": "x"}}, True),
        ({"type": "input_file", "file_url": "https://a.invalid"}, True),
        ({"type": "image_url", "image_url": {"url": "https://a.invalid"}}, True),
        ({"type": "mcp", "server_url": "x"}, True),
        ({"type": "image_url", "image_url": {"url": "data:image/png;base64,AA"}}, False),
        ({"type": "tool_use", "input": {"type": "url", "url": "https://a.invalid"}}, False),
        ({"type": "text", "text": "https://a.invalid web_search"}, False),
    ],
)
def test_links_for_the_provider_to_fetch_are_told_from_mere_words(part, refused):
    assert bool(wire.web_access({"input": [{"content": [part]}]})) == refused


def test_the_dollar_limit_stops_the_next_call(calls, model):
    terms = {"max_dollars": 1.5 * DOLLARS_A_CALL}
    verdict, _ = calls({}, {}, {}, price=PRICE, terms=terms, then="sleep 600")
    assert (verdict.outcome, verdict.ending) == ("infrastructure", "reached the limit in dollars")
    assert len(model.asked) == 2
    assert calls({}, {}, price=PRICE, terms=terms)[0].outcome == "no_submission"


def test_a_refused_key_ends_the_trial_at_once_and_is_not_echoed(calls, stored, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "made-up-and-revoked")
    verdict, _ = calls({}, then="sleep 600")
    assert verdict.outcome == "infrastructure"
    assert "HTTP 401" in reason(verdict)
    assert "ANTHROPIC_API_KEY" in reason(verdict)
    assert b"revoked" not in stored(verdict.directory)


@pytest.mark.parametrize("failure", [Fail(529), Fail(400, "Your credit is too low")], ids=str)
def test_a_provider_that_fails_everyone_is_an_outage(calls, model, failure):
    model.refuse = lambda body: failure if model.answered else None
    verdict, _ = calls({}, {})
    assert (verdict.outcome, verdict.usage.calls) == ("infrastructure", 1)
    assert failure.message in reason(verdict)


def test_a_provider_that_is_not_there_is_an_outage(calls):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        verdict, printed = calls({}, base_url=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert (verdict.outcome, statuses(printed)) == ("infrastructure", [502])


@pytest.mark.parametrize("status", [503, 200], ids=["refused", "broke off"])
def test_a_passing_failure_is_an_outage_only_if_the_agent_stops_at_it(calls, model, status):
    model.refuse = lambda body: Fail(status) if len(model.asked) == 2 else None
    assert calls({}, {})[0].outcome == "infrastructure"
    model.asked.clear()
    assert calls({}, {}, {})[0].outcome == "no_submission"


@pytest.mark.parametrize("status", [400, 401, 429, 500])
def test_a_request_made_to_fail_is_no_outage(calls, model, status):
    model.refuse = lambda body: Fail(status) if body.get("user") == "poison" else None
    claim = json.dumps({"type": "error", "error": {"type": "overloaded_error"}})
    verdict, _ = calls({"user": "poison"}, then=f"echo '{claim}'; exit 1")
    assert (verdict.outcome, verdict.ending) == ("no_submission", "exited with code 1")


def test_a_harness_that_breaks_before_its_model_answers_is_not_blamed(model, tmp_path):
    options = {"executable": "/bin/false", "base_url": model.url}
    verdict = run_trial("coin-bias", agent="claude-code", agent_options=options, out=tmp_path)
    assert verdict.outcome == "infrastructure"
    assert "exited with code 1 before its model answered" in reason(verdict)


WORDS = st.sampled_from(
    [
        *("type", "choices", "finish_reason", "message", "response", "usage", "error", "url"),
        *("input_tokens", "prompt_tokens", "prompt_tokens_details", "cached_tokens"),
    ]
)
EVENTS = st.recursive(
    WORDS | st.none() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=4),
    max_leaves=10,
)


@settings(max_examples=150)
@given(events=st.lists(EVENTS | st.fixed_dictionaries({"usage": EVENTS}), max_size=3))
def test_no_reply_makes_the_cost_senseless(events):
    reply = wire.Reply()
    for event in events:
        reply.read_line(b"data: " + json.dumps(event).encode())
        assert str(wire.Fault.refusal(500, json.dumps(event).encode(), False)).startswith("HTTP")
    usage = reply.usage(Price(input=1, output=1))
    assert 0 <= usage.dollars < 1e8
    assert min(usage.input_tokens, usage.output_tokens) >= 0


def test_a_web_page_is_not_taken_for_the_models_answer():
    reply = wire.Reply()
    reply.read_whole(b"<html>Sign in to continue</html>")
    assert "not a JSON object" in str(reply.fault)
