"""Evaluate a run's champion again, on fresh seeds."""

import sys
from pathlib import Path
from typing import Any

import click

from qassay import hookimpl
from qassay.terminal import executor_options, json_option
from qassay_discovery._champion import confirm
from qassay_discovery._commands.progress import ProgressDisplay
from qassay_discovery._commands.report import show_run
from qassay_discovery._commands.shared import run_argument
from qassay_discovery._store import RunFolder


@click.command("confirm")
@run_argument
@click.option("--seeds", type=click.IntRange(1, 100), help="How many; by default as in the run.")
@executor_options
@json_option
def command(folder: Path, seeds: int | None, as_json: bool, **executor: Any) -> None:
    """Evaluate the champion of DIR on seeds that it has never met, beside the seed program.

    The exit code is 0 if it is feasible on all of them.
    """
    with ProgressDisplay() as display:
        champion = confirm(folder, seeds=seeds, observers=[display], **executor).champion
    show_run(RunFolder(folder), as_json)
    confirmed = champion.confirmed if champion else None
    sys.exit(0 if confirmed and confirmed.feasible == confirmed.seeds else 1)


@hookimpl
def qassay_command() -> click.Command:
    return command
