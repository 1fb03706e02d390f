"""Check a score with an independent audit."""

import shlex
import sys
from pathlib import Path

import click

from qassay import hookimpl
from qassay.terminal import json_option, say, show_json
from qassay_discovery._audits import audit, audit_candidate
from qassay_discovery._commands.findings import show_audit
from qassay_discovery._commands.shared import config_document, config_option, refuse_other_formats
from qassay_discovery._store import RunFolder


@click.command("audit")
@click.argument("subject", metavar="PROGRAM|DIR", type=click.Path(exists=True, path_type=Path))
@click.option("--evaluator", metavar="KIND", help="An installed evaluator, or a local .py file.")
@config_option
@click.option("--entry", help="The function to call.  [default: build]")
@click.option("--seed", type=click.IntRange(0), help="Fixes the audit.  [default: 0]")
@click.option("--candidate", metavar="ID", help="In a run's folder.  [default: the champion]")
@json_option
def command(
    subject: Path,
    evaluator: str | None,
    config: str | None,
    entry: str | None,
    seed: int | None,
    candidate: str | None,
    as_json: bool,
) -> None:
    """Score PROGRAM and audit that score, or audit a candidate of the run in DIR.

    The exit code is 1 for an exploit, or if there is no score to audit.
    """
    if subject.is_dir():
        if (evaluator, config, entry, seed) != (None,) * 4:
            raise click.UsageError("A run has its own evaluator, config, entry and seed.")
        champion = RunFolder(subject).run.champion
        candidate = candidate or (champion.id if champion else None)
        result = audit_candidate(subject, candidate)
    elif evaluator is None or candidate is not None:
        raise click.UsageError("A program needs --evaluator; --candidate is for a run's folder.")
    else:
        refuse_other_formats(subject)
        document = config_document(config)
        result = audit(subject, evaluator, document, entry=entry or "build", seed=seed or 0)
    if as_json:
        show_json(result)
    else:
        show_audit(result)
        if candidate and result.verdict == "exploit":
            say(f"{candidate} is saved in {subject / 'exploits'}, and cannot be the champion.")
            say(f"Keep it as a test: qassay export fixture {shlex.quote(str(subject))} {candidate}")
    sys.exit(1 if result.verdict == "exploit" or result.claimed_fitness is None else 0)


@hookimpl
def qassay_command() -> click.Command:
    return command
