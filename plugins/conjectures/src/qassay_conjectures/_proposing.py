"""Asks a model for conjectures. What it says is checked like any file, and awaits review."""

import itertools
import json
import textwrap
from collections.abc import Callable, Iterator
from importlib import resources, util
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import attrs

import qassay
from qassay import Invalid, MissingError
from qassay_conjectures._conjecture import Conjecture, conjecture_schema
from qassay_conjectures._digest import archive_digest
from qassay_conjectures._ledger import Draft, changing, now
from qassay_conjectures._records import Dropped, Round

if TYPE_CHECKING:
    from qassay_kit_llm import Prompt, Reply

TOOL = "propose_conjectures"
MAX_PROPOSALS = 5
MAX_LISTED = 25
QUOTED_CHARACTERS = 400


def propose(
    folder: str | Path,
    *,
    model: str = "opus",
    provider: Literal["anthropic", "openai"] = "anthropic",
    base_url: str | None = None,
    max_tokens: int = 16_000,
    notify: Callable[[str], None] = lambda text: None,
) -> tuple[Round, ...]:
    """One round, and a second with the reasons if nothing in the first could be used."""
    digest = archive_digest(folder)
    if util.find_spec("qassay_kit_llm") is None:
        raise MissingError(
            "Proposing needs the models' SDKs, which are not installed.",
            'Install qassay-kit-llm. In a checkout of qassay: pip install ".[conjectures]"',
        )
    from qassay_kit_llm import Client, Message, Prompt, Tool

    client = Client(provider, base_url, notify=notify)
    prompt = Prompt(
        model=client.model_id(model),
        system=resources.files(__package__).joinpath("prompt.md").read_text(encoding="utf-8"),
        messages=(Message("user", digest),),
        tools=(Tool(TOOL, "Submits conjectures for review.", _tool_schema()),),
        answer="call",
        thinking=True,
        max_tokens=max_tokens,
    )
    with changing(folder):
        pass  # a ledger that cannot be read or written is found before a reply is paid for
    reply = client.ask(prompt)
    first = _enter(folder, reply)
    if first.proposed or reply.stop not in ("finished", "cut_off"):
        return (first,)
    return first, _enter(folder, client.ask(_again(prompt, reply, first)))


def _tool_schema() -> dict[str, object]:
    several = {"type": "array", "items": conjecture_schema(), "maxItems": MAX_PROPOSALS}
    return {"type": "object", "properties": {"conjectures": several}, "required": ["conjectures"]}


def _again(prompt: "Prompt", reply: "Reply", first: Round) -> "Prompt":
    [asked] = prompt.messages
    reasons = "\n".join(qassay.to_json(each) for each in first.dropped)
    text = f"{asked.text}\n\nNothing in your last reply could be used:\n{reasons}\nCall {TOOL}."
    return attrs.evolve(
        prompt,
        messages=(attrs.evolve(asked, text=text),),
        # Some local models know nothing of tools, but can be held to a schema.
        answer="call" if any(call.arguments for call in reply.calls) else "json",
        thinking=reply.stop != "cut_off",
    )


def _enter(folder: str | Path, reply: "Reply") -> Round:
    with changing(folder) as draft:
        proposed: list[str] = []
        dropped: list[Dropped] = []
        offers = _offers(reply)
        for offer in itertools.islice(offers, MAX_LISTED):
            admitted = offer if isinstance(offer, Dropped) else _admit(offer, draft, len(proposed))
            if isinstance(admitted, Dropped):
                dropped.append(admitted)
            else:
                origin = {"model": reply.model, "prompt_hash": reply.prompt_hash}
                proposed.append(draft.add(admitted, "proposed", **origin).id)
        if unread := sum(1 for _ in offers):
            dropped.append(Dropped(f"{unread} more, after the first {MAX_LISTED}, were not read."))
        made = Round(
            model=reply.model,
            prompt_hash=reply.prompt_hash,
            usage=reply.usage,
            proposed=tuple(proposed),
            dropped=tuple(dropped),
            time=now(),
        )
        draft.ledger = attrs.evolve(draft.ledger, rounds=(*draft.ledger.rounds, made))
        return made


def _offers(reply: "Reply") -> Iterator[object]:
    """Each would-be conjecture, or a `Dropped` for a part of the reply that holds none."""
    if reply.stop != "finished":
        yield Dropped(f"The reply ended as {reply.stop}.", _quoted(reply.detail))
    elif not reply.calls:
        yield Dropped(f"The reply did not call {TOOL}.", _quoted(reply.text))
    for call in reply.calls:
        others = dict(call.arguments or {})
        listed = others.pop("conjectures", None)
        if call.name != TOOL:
            yield Dropped("The reply called a tool that does not exist.", _quoted(call.name))
        elif not (isinstance(listed, list) and listed):
            yield Dropped("The call has no list of conjectures.", _quoted(call.arguments))
        else:
            yield from listed
            if others:
                yield Dropped("The call has other keys than `conjectures`.", _quoted(others))


def _admit(offer: object, draft: Draft, admitted: int) -> Conjecture | Dropped:
    try:
        conjecture = qassay.parse(Conjecture, offer)
    except Invalid as error:
        cause = textwrap.shorten(error.cause, QUOTED_CHARACTERS).removesuffix(".")
        return Dropped(f"Outside the schema: {cause}.", _quoted(offer))
    if known := draft.find(conjecture):
        return Dropped(f"The same as {known.id}.", _quoted(conjecture.statement))
    if admitted == MAX_PROPOSALS:
        return Dropped(f"Over the limit of {MAX_PROPOSALS}.", _quoted(conjecture.statement))
    return conjecture


def _quoted(value: object) -> str:
    """ASCII JSON, and not the strict kind, since a model may have written NaN."""
    text = json.dumps(value) if value else ""
    return text if len(text) <= QUOTED_CHARACTERS else text[:QUOTED_CHARACTERS] + "…"
