"""Score one program at the full stage."""

import sys
from pathlib import Path

import click

from qassay import hookimpl
from qassay.terminal import json_option, show_json
from qassay_discovery._commands.report import show_evaluation
from qassay_discovery._commands.shared import config_document, config_option, refuse_other_formats
from qassay_discovery._evaluation import evaluate


@click.command("evaluate")
@click.argument("program", type=click.Path(path_type=Path))
@click.option(
    "--evaluator",
    metavar="KIND",
    required=True,
    help="An installed evaluator, or a local .py file.",
)
@config_option
@click.option("--entry", default="build", show_default=True, help="The function to call.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes the score."
)
@json_option
def command(
    program: Path, evaluator: str, config: str | None, entry: str, seed: int, as_json: bool
) -> None:
    """Run PROGRAM in the sandbox and score what it builds. The exit code is 0 if it is scored."""
    refuse_other_formats(program)
    evaluation = evaluate(program, evaluator, config_document(config), entry=entry, seed=seed)
    if as_json:
        show_json(evaluation)
    else:
        show_evaluation(evaluation)
    sys.exit(0 if evaluation.status == "scored" else 1)


@hookimpl
def qassay_command() -> click.Command:
    return command
