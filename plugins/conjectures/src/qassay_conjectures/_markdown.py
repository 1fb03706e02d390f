"""The ledger as a page. Whatever a model or a person wrote stays text."""

import html
import re
from collections.abc import Iterator

from qassay.terminal import inert
from qassay_conjectures._records import Entry, Ledger, Result, Round

# A dot or a colon matters only where it would start a link, and _ only at the edge of a word.
_MARKUP = re.compile(r"[\\`*\[\]#|~$@{}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", re.I)
_PREAMBLE = (
    "Written by qassay from conjectures.json; changes made here are overwritten. A supported "
    "conjecture held on the circuits and sizes that were tested, and may fail on others. What is "
    "tested is the claim, and not the wording of the statement."
)


def one_line(text: str) -> str:
    """So that no text can pass for a line of ours."""
    return inert(" ".join(text.split()))


def origin(entry: Entry) -> str:
    source = f"proposed by {entry.model}" if entry.model else "written by hand"
    return f"{source}, then edited from {entry.edited_from}" if entry.edited_from else source


def markdown(ledger: Ledger) -> str:
    blocks = ["# Conjectures", _PREAMBLE]
    for entry in ledger.entries:
        blocks += _entry(entry)
    if ledger.rounds:
        blocks += ["## Proposals", *map(_round, ledger.rounds)]
    return "\n\n".join(blocks) + "\n"


def _text(text: str) -> str:
    return html.escape(_MARKUP.sub(r"\\\g<0>", one_line(text)), quote=False)


def _entry(entry: Entry) -> Iterator[str]:
    standing = entry.standing
    yield f"## {_text(entry.id)}: {standing.verdict if standing else 'not tested'}"
    yield _facts(
        {
            "Statement": entry.conjecture.statement,
            "Claim": entry.conjecture.claim,
            "Review": f"{entry.status}; {origin(entry)}",
        }
    )
    for result in entry.results:
        yield from _result(result)


def _result(result: Result) -> Iterator[str]:
    yield f"### Seed {result.seed}: {_text(result.summary)}"
    yield from map(_text, result.notes)
    rows = ["| draw | outcome | because | counterexample |", "|---|---|---|---|"]
    for each in result.evidence:
        name = _text(each.counterexample or "")
        link = f"[{name}]({name})" if name else ""
        rows.append(f"| {each.draw} | {each.outcome} | {_text(each.reason)} | {link} |")
    if result.evidence:
        yield "\n".join(rows)
    draws, effort = result.draws, result.effort
    yield _facts(
        {
            "Sizes": ", ".join(map(str, result.sizes)),
            "Draws": (
                f"{draws.made}, of which {draws.outside_predicate} were outside the predicate, "
                f"{draws.repeated} were repeats, and {draws.in_archive} were among the "
                f"{result.archive_circuits} circuits of the search"
            ),
            "Limits": f"{effort.max_frontier:,} strings, and {effort.work_s:g} s of counted work",
            "Evaluator fingerprint": result.evaluator_fingerprint or "none: there was no search",
            "Tester fingerprint": result.tester_fingerprint,
            "Prompt hash": result.prompt_hash or "none: no model was asked",
            "Time": result.time,
        }
    )


def _facts(facts: dict[str, str]) -> str:
    return "\n".join(f"- {name}: {_text(value)}" for name, value in facts.items())


def _round(reply: Round) -> str:
    heading = f"{reply.time}, {reply.model}, prompt hash {reply.prompt_hash}"
    lines = [f"- {_text(heading)}: proposed {_text(', '.join(reply.proposed)) or 'nothing'}"]
    lines += [f"  - Dropped: {_text(f'{each.reason} {each.text}')}" for each in reply.dropped]
    return "\n".join(lines)
