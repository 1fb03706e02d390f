"""Servers that are only nearly like the API that they claim."""

import copy

import pytest
import toy_models
from hypothesis import given
from hypothesis import strategies as st
from toy_models import Say, in_turn

import qassay
from qassay_kit_llm import Message, Prompt, Reply, Tool
from qassay_kit_llm._faults import Fault
from qassay_kit_llm._text_calls import calls_in

ODD_VALUES = [-7, [{"type": "text"}]]


def places_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places_in(value[key], (*path, key))


@pytest.fixture
def spoil(either, monkeypatch):
    """Sets one place in the stream to a value. Its `places` are those of the last stream."""
    name = f"_{either.provider}_events"
    sound = getattr(toy_models, name)

    def spoil(place=None, value=None):
        def events(*arguments):
            opening, filler, rest, error = sound(*arguments)
            stream = holder = copy.deepcopy(opening + rest)
            spoil.places = [path for path in places_in(stream) if len(path) > 1]
            if place:
                for key in place[:-1]:
                    holder = holder[key]
                holder[place[-1]] = value
            return stream, filler, [], error

        monkeypatch.setattr(toy_models, name, events)

    spoil()
    return spoil


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
@pytest.mark.parametrize("value", ODD_VALUES, ids=repr)
def test_any_one_odd_value_gives_a_reply_that_can_be_stored_or_a_message(either, spoil, value):
    either.server.script = in_turn(Say("I add.", calls=(("add", {"terms": [1, 2]}),)))
    client, messages = either.client(outage_minutes=0), []
    client.ask(either.prompt())
    for place in list(spoil.places):
        spoil(place, value)
        try:
            reply = client.ask(either.prompt())
        except qassay.MissingError as error:
            messages.append(error.cause)
        else:
            assert qassay.from_plain(qassay.to_plain(reply), Reply, str(place)) == reply
            assert min(reply.usage.input_tokens, reply.usage.output_tokens) >= 0
    assert any("not in the form of" in message for message in messages)


@given(st.text() | st.from_regex(r"Mon, \d+ Jan \d+ \d+:\d+:\d+ (GMT|\+\d+)", fullmatch=True))
def test_any_retry_after_header_is_a_wait_or_is_ignored(header):
    wait_s = Fault(429, "", headers={"retry-after": header}).retry_after_s
    assert wait_s is None or 0 <= wait_s < float("inf")


JSON_PIECES = st.sampled_from(
    [*'{}[]",:\n\\1', '{"name":', '"add"', '"input":', '{"terms":', "NaN"]
)


@given(st.lists(JSON_PIECES, max_size=20).map("".join))
def test_any_text_holds_a_call_that_can_be_stored_or_none(text):
    tool = Tool("add", "Adds.", {"properties": {"terms": {}}})
    prompt = Prompt(model="m", messages=(Message("user", "Add."),), tools=(tool,), answer="call")
    assert [call["name"] for call in qassay.to_plain(calls_in(text, prompt))] in ([], ["add"])
