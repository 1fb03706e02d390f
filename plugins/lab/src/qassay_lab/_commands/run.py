"""Let an agent work on a task, and grade it."""

import gc
from pathlib import Path
from typing import Any, Literal, Unpack

import click

from qassay import InputError, hookimpl
from qassay.terminal import assignments, json_option, say
from qassay_lab._commands.shared import (
    minutes_option,
    out_option,
    report,
    rig_options,
    seed_option,
)
from qassay_lab._grading import Verdict
from qassay_lab._rig import RigOptions
from qassay_lab._trial import run_trial


@click.command()
@click.argument("task")
@click.option("--agent", default="reference", show_default=True, help="See: qassay plugins agents")
@click.option("--model", help="The agent's model.")
@click.option("--effort", help="How hard the model thinks, such as low or high.")
@click.option("--command", metavar="TEXT", help="The shell command of the agent `command`.")
@click.option(
    "--option",
    "settings",
    multiple=True,
    callback=assignments,
    metavar="KEY=VALUE",
    help="Any option of the agent, with a dotted key and a YAML value. May be repeated.",
)
@click.option(
    "--network",
    type=click.Choice(["limited", "open"], case_sensitive=False),
    default="limited",
    show_default=True,
    help="`limited` is the lab and the agent's model alone.",
)
@click.option("--max-dollars", type=float, help="Stop the agent once it has spent this.")
@rig_options
@seed_option
@out_option
@minutes_option
@json_option
def run(
    task: str,
    agent: str,
    model: str | None,
    effort: str | None,
    command: str | None,
    settings: dict[str, Any],
    network: Literal["limited", "open"],
    max_dollars: float | None,
    seed: int | None,
    out: Path,
    minutes: float,
    as_json: bool,
    **rig: Unpack[RigOptions],
) -> None:
    """Run one trial of TASK on a newly drawn instance. The exit code is 0 if it passes."""
    gc.set_threshold(50_000)  # or loading numba and SciPy sets off 0.2 s of collections
    flags = {"model": model, "effort": effort, "command": command}
    verdict = run_trial(
        task,
        agent=agent,
        agent_options=_options(flags, settings),
        seed=seed,
        out=out,
        minutes=minutes,
        network=network,
        max_dollars=max_dollars,
        **rig,
    )
    _describe_agent(verdict, network)
    if rig["live"] and not verdict.live:
        say(f"Nothing ran live: the backend was {verdict.backend}.", colour="yellow", err=True)
    report(verdict, as_json)


def _describe_agent(verdict: Verdict, network: str) -> None:
    if (usage := verdict.usage).calls:
        tokens = f"{usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"
        cost = f"${usage.dollars:,.4f}" if usage.dollars else "no known cost"
        say(f"{verdict.model or 'Model'}: {usage.calls:,} calls, {tokens}, {cost}", err=True)
    if verdict.outcome == "infrastructure":
        return
    if verdict.isolation == "none":
        say("The agent ran with no sandbox. See: qassay doctor", colour="yellow", err=True)
    elif network == "limited" and verdict.network != network:
        limit = "limited by port alone" if verdict.network == "ports" else "open"
        say(f"The agent's network was {limit}. See: qassay doctor", colour="yellow", err=True)


def _options(flags: dict[str, str | None], settings: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value is not None}
    if twice := sorted(given.keys() & map(str.lower, settings)):
        raise InputError(f"{twice[0]} is given twice: by --{twice[0]} and by --option.")
    return given | settings


@hookimpl
def qassay_command() -> click.Command:
    return run
