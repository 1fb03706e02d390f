"""Rank agents by their trials, or compare two."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import click

import qassay
from qassay import Comparison, Estimate, InputError, Ranking, TrialResult, hookimpl
from qassay.terminal import assignments, json_option, say, show_json, show_table
from qassay_lab._commands.shared import caveats
from qassay_lab._stored import read_trials
from qassay_lab._table import read_table

MAX_CELLS = 100_000
"""Of the table that --by prints."""


@click.command("rank")
@click.argument("source", metavar="DIR|CSV", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--scorer", default="pass_rate", show_default=True, help="See: qassay plugins scorers"
)
@click.option("--compare", nargs=2, metavar="A B", help="The paired difference of two agents.")
@click.option("--by", metavar="PART", help="Also by task, category, layer or outcome.")
@click.option(
    "--option",
    "options",
    multiple=True,
    metavar="KEY=VALUE",
    callback=assignments,
    help="One of the scorer's, such as z=1.96.",
)
@json_option
def command(
    source: Path,
    scorer: str,
    compare: tuple[str, str] | None,
    by: str | None,
    options: dict[str, Any],
    as_json: bool,
) -> None:
    """Rank the agents of the trials in or under DIR, or of a CSV file with a row for each trial."""
    name = qassay.find("scorers", scorer).name
    judge = qassay.load("scorers", name, options=options)
    trials, notes = _trials(source)
    comparison = None
    if compare:
        if not hasattr(judge, "compare"):
            cause = f"The scorer {name} makes no paired comparison."
            raise InputError(cause, "Leave out --compare, or use --scorer pass_rate.")
        first, second = (_agent(agent, trials) for agent in compare)
        comparison = judge.compare(trials, first, second)
    ranking: Ranking = judge.rank(trials)
    if by and by.lower() not in ranking.breakdowns:
        raise InputError(f"There is no --by {by} here. Allowed: {', '.join(ranking.breakdowns)}.")
    notes = [*ranking.notes, *notes]
    if as_json:
        agents = [_entry(agent, ranking) for agent in ranking.agents]
        show_json({"scorer": name, "agents": agents, "comparison": comparison, "notes": notes})
        return
    _describe(name, ranking, by and by.lower())
    if comparison:
        _describe_comparison(first, second, comparison)
    for note in notes:
        say(note, colour="yellow")


def _trials(source: Path) -> tuple[list[TrialResult], list[str]]:
    if source.is_dir():
        stored = read_trials(source)
        trials, notes = [trial.result for trial in stored if trial.counts], caveats(stored)
    elif source.suffix.lower() in (".yaml", ".yml", ".json"):
        raise InputError(
            f"{source} is neither a folder of trials nor a CSV file.",
            "Name the campaign's folder, which `qassay bench` prints: campaigns/NAME",
        )
    else:
        rows = read_table(source)
        trials = [trial for trial in rows if trial.outcome != "infrastructure"]
        notes = []
        if left_out := len(rows) - len(trials):
            notes.append(f"Trials that ended as infrastructure, and do not count: {left_out}.")
    if not trials:
        raise InputError(f"{source} holds no finished trial that counts.", " ".join(notes))
    return trials, notes


def _agent(name: str, trials: Sequence[TrialResult]) -> str:
    known = dict.fromkeys(trial.agent for trial in trials)
    matches = [name] if name in known else [k for k in known if k.casefold() == name.casefold()]
    if len(matches) != 1:
        raise InputError(f"No agent is named {name}.", f"There are: {', '.join(list(known)[:50])}.")
    return matches[0]


def _entry(agent: str, ranking: Ranking) -> dict[str, Any]:
    parts = {f"by_{part}": table.get(agent, {}) for part, table in ranking.breakdowns.items()}
    return {
        "name": agent,
        **attrs.asdict(ranking.agents[agent]),
        **ranking.details.get(agent, {}),
        **parts,
    }


def _describe(scorer: str, ranking: Ranking, by: str | None) -> None:
    extra = list(dict.fromkeys(key for row in ranking.columns.values() for key in row))
    rows = [
        [agent, _shown(estimate), *(ranking.columns.get(agent, {}).get(key, "") for key in extra)]
        for agent, estimate in ranking.agents.items()
    ]
    show_table(["agent", scorer, *extra], rows)
    say(f"Intervals: {next(iter(ranking.agents.values())).method}.")
    if by is None:
        if ranking.breakdowns:
            say(f"More: --by {' | '.join(ranking.breakdowns)}")
        return
    table = ranking.breakdowns[by]
    parts = sorted({part for row in table.values() for part in row})
    if len(parts) * len(ranking.agents) > MAX_CELLS:
        raise InputError(f"The table by {by} would have over {MAX_CELLS:,} cells.", "Use --json.")
    say()
    show_table(
        [by, *ranking.agents],
        [[part, *(_shown(table.get(a, {}).get(part)) for a in ranking.agents)] for part in parts],
    )


def _describe_comparison(first: str, second: str, comparison: Comparison) -> None:
    gap = comparison.difference
    finding = f"{first if gap.value > 0 else second} is ahead"
    if gap.low <= 0 <= gap.high:
        finding = "these trials do not tell them apart"
    say(f"\n{first} minus {second}: {_shown(gap)}, so {finding}.", bold=True)
    say(f"From {comparison.pairs:,} pairs on {comparison.tasks:,} tasks ({gap.method}).")
    say(f"The smallest gap that they would show four times in five: {comparison.detectable:.3f}.")


def _shown(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    value, low, high = estimate.value, estimate.low, estimate.high
    digits = 0 if max(abs(low), abs(high)) >= 100 else 3
    return f"{value:.{digits}f} [{low:.{digits}f}, {high:.{digits}f}]"


@hookimpl
def qassay_command() -> click.Command:
    return command
