"""Entries and results, for the terminal and as JSON."""

import shlex
from pathlib import Path
from typing import Any

import click

import qassay
from qassay.terminal import say
from qassay_conjectures._archive import FRONTIER
from qassay_conjectures._markdown import one_line, origin
from qassay_conjectures._records import Entry, Result

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
_COLOURS = {"supported": "green", "refuted": "red", "inconclusive": "yellow"}


def typed(path: Path) -> str:
    return shlex.quote(str(path))


def show_entry(entry: Entry) -> None:
    _show_claim(entry)
    say(f"  review: {entry.status}; {one_line(origin(entry))}")
    if standing := entry.standing:
        say(f"  {standing.summary}", colour=_COLOURS[standing.verdict])
    say()


def show_result(folder: Path, entry: Entry, result: Result) -> None:
    _show_claim(entry)
    say(f"  {result.summary}", colour=_COLOURS[result.verdict], bold=True)
    telling = {"supported": "met", "refuted": "violated", "inconclusive": "undecided"}
    for each in result.evidence:
        if each.outcome == telling[result.verdict]:
            say(f"  For example, in draw {each.draw} {each.reason}.")
            break
    for note in result.notes:
        say(f"  {note}")
    if (standing := entry.standing) and standing.verdict == "refuted" != result.verdict:
        say(f"  It was refuted with seed {standing.seed}, and that stands.", colour="red")
    if result.counterexamples:
        program = folder / result.counterexamples[0]
        config = typed(program.with_suffix(".json"))
        say(f"  Counterexample: {program}")
        options = f"--evaluator {FRONTIER} --config {config}"
        say(f"  To score it: qassay evaluate {typed(program)} {options}")
    say()


def entry_json(entry: Entry) -> dict[str, Any]:
    standing = entry.standing
    fields = {name: value for name, value in qassay.to_plain(entry).items() if name != "results"}
    return fields | {
        "statement": entry.conjecture.statement,
        "claim": entry.conjecture.claim,
        "verdict": standing and standing.verdict,
        "summary": standing and standing.summary,
    }


def result_json(folder: Path, entry: Entry, result: Result) -> dict[str, Any]:
    """With no time in it, so that one seed gives one document."""
    return {
        "statement": entry.conjecture.statement,
        "verdict": result.verdict,
        "circuits": len(result.evidence),
        "claim": entry.conjecture.claim,
        "standing_verdict": (entry.standing or result).verdict,
        "directory": folder,
        "counterexamples": [folder / name for name in result.counterexamples],
        **{name: value for name, value in qassay.to_plain(result).items() if name != "time"},
    }


def _show_claim(entry: Entry) -> None:
    say(f"{entry.id}  {one_line(entry.conjecture.statement)}", bold=True)
    say(f"  claim: {one_line(entry.conjecture.claim)}")
