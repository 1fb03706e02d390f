"""Quarantine or reclassify a trial, after reading it."""

import re
from pathlib import Path
from typing import Any, get_args

import click

from qassay import InputError, Outcome, hookimpl
from qassay.terminal import json_option, say, show_json
from qassay_lab._stored import REVIEWS_FILE, read_trials, review


def _spelt(word: str) -> str:
    return "no_submission" if re.fullmatch(r"(?i)no[ -]submission", word) else word


@click.command("review", context_settings={"token_normalize_func": _spelt})
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--outcome",
    required=True,
    type=click.Choice([*get_args(Outcome), "quarantine"], case_sensitive=False),
    help="To quarantine is to set infrastructure.",
)
@click.option("--why", required=True, help="The reason, which is kept.")
@click.option("--source", default="a person", show_default=True, help="Who or what decided.")
@json_option
def command(folder: Path, outcome: Any, why: str, source: str, as_json: bool) -> None:
    """Change the outcome with which the trial in DIR is ranked. Its verdict stays as it was.

    DIR may be any folder that holds one trial that counts, such as trials/AGENT/CONDITION/TASK/1.
    """
    folder = _the_trial_in(folder)
    trial = review(
        folder, "infrastructure" if outcome == "quarantine" else outcome, why=why, source=source
    )
    graded = trial.verdict.outcome
    if as_json:
        document = {"outcome": trial.outcome, "graded": graded, "reviews": trial.reviews}
        show_json(document | {"directory": folder})
        return
    say(f"This trial was graded {graded}, and is now ranked as {trial.outcome}.")
    say(f"Recorded in {folder / REVIEWS_FILE}")
    if trial.verdict.repeat and not trial.counts:
        say("Run its campaign again to replace it.")


def _the_trial_in(folder: Path) -> Path:
    trials = read_trials(folder)
    found = [trial.verdict.directory for trial in [t for t in trials if t.counts] or trials]
    if len(found) > 1:
        raise InputError(f"{folder} holds {len(found):,} trials.", f"Name one, such as {found[0]}")
    return found[0] if found else folder


@hookimpl
def qassay_command() -> click.Command:
    return command
