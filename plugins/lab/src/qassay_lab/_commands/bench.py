"""Run a campaign of agents on tasks, or resume it."""

import shlex
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import attrs
import click

import qassay
from qassay import hookimpl
from qassay.terminal import executor_options, json_option, say, show_json, show_table
from qassay_lab._campaign.run import CampaignResult, bench
from qassay_lab._commands.progress import ProgressDisplay
from qassay_lab._commands.shared import caveats
from qassay_lab._stored import StoredTrial, read_trials

OUTCOMES = ("pass", "science", "contract", "no_submission")


@click.command("bench")
@click.argument("source", metavar="FILE", type=click.Path(exists=True, path_type=Path))
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="Change a key.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder under which the campaign's is made; by default campaigns/, beside FILE.",
)
@click.option(
    "--live",
    is_flag=True,
    help="Allow every trial's jobs to reach a vendor, at your cost, or your apparatus.",
)
@executor_options
@json_option
def command(source: Path, as_json: bool, **options: Any) -> None:
    """Run the trials of a campaign FILE (or folder) that have not been run yet.

    Start a file with `qassay new campaign NAME`. The exit code is 0 if no trial is missing.
    """
    try:
        with ProgressDisplay() as display:
            result = bench(source, observers=[display], **options)
    except KeyboardInterrupt as interruption:
        interruption.add_note("Finished trials are saved. The same command resumes the campaign.")
        raise
    trials = read_trials(result.directory)
    if as_json:
        show_json(attrs.asdict(result) | {"agents": _tally(trials), "notes": caveats(trials)})
    else:
        _describe(result, trials)
    sys.exit(0 if result.finished == result.planned else 1)


def _tally(trials: list[StoredTrial]) -> list[dict[str, Any]]:
    rows: dict[str, Any] = defaultdict(Counter)
    for trial in trials:
        row, usage = rows[trial.contestant], trial.verdict.usage
        row[trial.outcome if trial.counts else "not_counted"] += 1
        row["tokens"] += usage.input_tokens + usage.output_tokens
        row["dollars"] += usage.dollars
    keys = (*OUTCOMES, "not_counted", "tokens", "dollars")
    return [{"name": name} | {key: row[key] for key in keys} for name, row in rows.items()]


def _describe(result: CampaignResult, trials: list[StoredTrial]) -> None:
    complete = result.finished == result.planned
    headline = f"{result.finished:,} of {result.planned:,} trials are done; {result.ran:,} ran now."
    say(headline, colour="green" if complete else "yellow", bold=True)
    if rows := _tally(trials):
        cells = [(row | {"dollars": f"{row['dollars']:.2f}"}).values() for row in rows]
        show_table(list(rows[0]), map(list, cells))
    for note in (*caveats(trials), *result.stopped):
        say(note, colour="yellow")
    folder = shlex.quote(str(result.directory))
    say(f"Files: {result.directory}")
    say(f"Next: qassay rank {folder}" if complete else "The same command runs the missing trials.")
    if any(plugin.name == "view" for plugin in qassay.installed("commands")):
        say(f"To read the trials: qassay view {folder}")


@hookimpl
def qassay_command() -> click.Command:
    return command
