"""Search for a better program."""

import sys
from pathlib import Path
from typing import Any

import click

import qassay
from qassay import hookimpl
from qassay.terminal import executor_options, json_option
from qassay_discovery._commands.progress import ProgressDisplay
from qassay_discovery._commands.report import show_run
from qassay_discovery._commands.shared import (
    RUN_FOLDER,
    config_document,
    config_option,
    refuse_other_formats,
)
from qassay_discovery._runs import discover, resume
from qassay_discovery._store import RunFolder


@click.command("discover")
@click.argument("source", metavar="[FILE|TEMPLATE|PROGRAM]", required=False)
@click.option("--evaluator", metavar="KIND", help="An installed evaluator, or a local .py file.")
@config_option
@click.option("--mutator", help="See: qassay plugins mutators")
@executor_options
@click.option("--seed", type=click.IntRange(0), help="The seed that fixes the run.")
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change a key of the run file."
)
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder under which the run's folder is made.",
)
@click.option("--resume", "old", metavar="DIR", type=RUN_FOLDER, help="Take up a stopped run.")
@json_option
def command(
    source: str | None,
    evaluator: str | None,
    config: str | None,
    mutator: str | None,
    seed: int | None,
    settings: tuple[str, ...],
    out: Path | None,
    old: Path | None,
    as_json: bool,
    **executor: Any,
) -> None:
    """Evolve a seed program, from a run FILE, a TEMPLATE, or a PROGRAM with --evaluator.

    See the templates with: qassay plugins templates
    """
    if (source is None) == (old is None) or (old and (out or config)):
        raise click.UsageError("Name a run file, template or program; or give --resume alone.")
    refuse_other_formats(source or "")
    if source and source.lower().endswith(".py") and not evaluator:
        raise click.UsageError("A program needs --evaluator. See: qassay plugins evaluators")
    flags = {"evaluator.kind": evaluator, "mutator.kind": mutator, "seed": seed}
    changes = [
        f"{key}={qassay.to_json(value)}" for key, value in flags.items() if value is not None
    ]
    changes += settings
    display = ProgressDisplay()
    try:
        with display:
            if old is not None:
                folder = resume(old, settings=changes, observers=[display], **executor)
            else:
                folder = discover(
                    str(source),
                    config=config_document(config),
                    settings=changes,
                    out=out,
                    observers=[display],
                    **executor,
                )
    except KeyboardInterrupt:
        if display.directory is None:
            raise
        show_run(RunFolder(display.directory), as_json)
        sys.exit(130)
    show_run(folder, as_json)
    sys.exit(1 if folder.run.status == "failed" or folder.exploit_ids() else 0)


@hookimpl
def qassay_command() -> click.Command:
    return command
