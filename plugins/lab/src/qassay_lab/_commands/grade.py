"""Verify a trial's evidence and grade it again."""

from pathlib import Path

import click

from qassay import hookimpl
from qassay.terminal import json_option, say
from qassay_lab._commands.shared import report
from qassay_lab._grading import VERDICT_FILE, grade, stored_verdict


@click.command("grade")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option("--head", help="Require this evidence head, kept from the first verdict.")
@json_option
def command(folder: Path, head: str | None, as_json: bool) -> None:
    """Verify the evidence in a trial's folder, and grade it again. The folder is not changed."""
    verdict = grade(folder, head=head)
    if (folder / VERDICT_FILE).exists():
        stored = stored_verdict(folder).outcome
        if stored != verdict.outcome:
            message = f"{VERDICT_FILE} says {stored}, but the evidence gives {verdict.outcome}."
            say(f"Warning: {message}", colour="yellow", err=True)
    report(verdict, as_json, regraded=True)


@hookimpl
def qassay_command() -> click.Command:
    return command
