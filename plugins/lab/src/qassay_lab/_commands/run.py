"""Let an agent work on a task, and grade it."""

from pathlib import Path
from typing import Any, Literal

import click

from qassay import Document, InputError, hookimpl
from qassay.terminal import json_option, say
from qassay_lab._commands.shared import (
    backend_option,
    minutes_option,
    out_option,
    report,
    seed_option,
)
from qassay_lab._grading import Verdict
from qassay_lab._trial import run_trial


def _dollars(_context: click.Context, _option: click.Parameter, value: float | None) -> Any:
    if value is not None and not 0 < value < float("inf"):
        raise click.BadParameter(f"{value} is not a sum above zero.")
    return value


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
@click.option(
    "--max-dollars", type=float, callback=_dollars, help="Stop the agent once it has spent this."
)
@backend_option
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
    settings: tuple[str, ...],
    network: Literal["limited", "open"],
    max_dollars: float | None,
    backend: str,
    seed: int | None,
    out: Path,
    minutes: float,
    as_json: bool,
) -> None:
    """Run one trial of TASK on a newly drawn instance. The exit code is 0 if it passes."""
    flags = {"model": model, "effort": effort, "command": command}
    verdict = run_trial(
        task,
        agent=agent,
        agent_options=_options(flags, settings),
        backend=backend,
        seed=seed,
        out=out,
        minutes=minutes,
        network=network,
        max_dollars=max_dollars,
    )
    _describe_agent(verdict, network)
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


def _options(flags: dict[str, str | None], settings: tuple[str, ...]) -> dict[str, Any]:
    given = {name: value for name, value in flags.items() if value is not None}
    document = Document(given, {(): "--option"})
    for setting in settings:
        if (name := setting.partition("=")[0].strip().lower()) in given:
            raise InputError(f"{name} is given twice: by --{name} and by --option.")
        try:
            document = document.with_setting(setting)
        except InputError as error:
            cause = error.cause.replace("--set", "--option", 1)
            raise InputError(cause, 'For example: --option "read=[~/harness]"') from None
    return dict(document.data)


@hookimpl
def qassay_command() -> click.Command:
    return run
