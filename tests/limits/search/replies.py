"""A loopback model that says far too much."""

import os

from outcomes import finish, note
from toy_models import KEY, ModelServer, Say, in_turn

from qassay_conjectures import _proposing
from qassay_kit_llm import Client, Message, Prompt, Reply, ToolCall
from qassay_mutator_llm._answers import TOOL, answer_in
from qassay_mutator_llm._patches import Unusable, patched

os.environ["ANTHROPIC_API_KEY"] = KEY
QUESTION = {"messages": (Message("user", "Go on."),), "tools": (TOOL,), "answer": "call"}

with ModelServer(in_turn(Say("x" * 40_000_000))) as server:
    for provider, path, model in (
        ("anthropic", "", "claude-haiku-5-5"),
        ("openai", "/v1", "local-small"),
    ):
        client, prompt = Client(provider, server.url + path), Prompt(model=model, **QUESTION)
        reply = client.ask(prompt)
        note(provider, [reply.stop, reply.text, reply.usage.output_tokens == prompt.max_tokens])
    server.script = in_turn(Say('{"a":' * 700_000))
    note("nested JSON", len(client.ask(prompt).calls))


def child(*edits, rationale=""):
    listed = [{"search": search, "replace": replace} for search, replace in edits]
    call = ToolCall("1", TOOL.name, {"edits": listed, "rationale": rationale})
    try:
        answer = answer_in(Reply(model="m", prompt_hash="", stop="finished", calls=(call,)))
        patched("#" * 500_000 + "\na = 1\n", answer.edits)
    except Unusable as problem:
        return str(problem)
    return len(answer.rationale)


note("edits", child(*[("1", "2")] * 100_000))
note("child", child(("1", "0\n" * 2_000_000)))
note("search", child(("a\n" * 2_000_000, "")))
note("brackets", child(("1", "(" * 100_000)))
note("rationale", child(("1", "2"), rationale="x" * 4_000_000))

FAMILY = {"rotation_axes": ["x", "y"], "entangler": "cz", "layers": 2}
PREDICTION = {"quantity": "beta_upper95", "op": "<", "value": 0.1}
claims = [
    {"statement": f"Claim {number}.", "prediction": PREDICTION, "test_family": FAMILY}
    for number in range(100_000)
]
call = ToolCall("1", "propose_conjectures", {"conjectures": claims})
made = _proposing._enter(".", Reply(model="m", prompt_hash="", stop="finished", calls=(call,)))
note("conjectures", [len(made.proposed), made.dropped[-1].reason])
finish()
