"""Write tasks for the Harbor framework."""

import shlex
from pathlib import Path
from typing import Literal

import click

import qassay
from qassay import hookimpl
from qassay.terminal import json_option, say, show_json
from qassay_harbor._folders import check_room, write
from qassay_harbor._task_files import Terms, files_of


@click.command()
@click.argument("tasks", metavar="TASK...", nargs=-1)
@click.option("--all", "every", is_flag=True, help="Export every installed task.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="harbor-tasks",
    show_default=True,
    help="The folder in which each task gets a folder of its name.",
)
@click.option("--seed", type=int, help="Give every trial this seed's instance, not a fresh one.")
@click.option(
    "--minutes",
    type=click.IntRange(1, 10_000),
    default=180,
    show_default=True,
    help="The agent's time limit.",
)
@click.option(
    "--network",
    type=click.Choice(["limited", "open"], case_sensitive=False),
    default="limited",
    show_default=True,
    help="Whether the agent reaches only the lab and its model, or everything.",
)
@click.option("--replace", is_flag=True, help="Discard an earlier export that differs.")
@json_option
def harbor(
    tasks: tuple[str, ...],
    every: bool,
    out: Path,
    seed: int | None,
    minutes: int,
    network: Literal["limited", "open"],
    replace: bool,
    as_json: bool,
) -> None:
    """Write each TASK as a Harbor task, with the lab as a sidecar and a verifier of its own."""
    if every == bool(tasks):
        raise click.UsageError("Either name tasks, which `qassay tasks` lists, or give --all.")
    plugins = [qassay.find("tasks", name) for name in tasks] or qassay.installed("tasks")
    terms = Terms(seed=seed, minutes=minutes, network=network)
    exports = {plugin.name: files_of(plugin.name, terms) for plugin in plugins}
    for name, files in exports.items():
        check_room(out / name, files, replace)
    for name, files in exports.items():
        write(out / name, files)

    if as_json:
        written = [{"task": name, "directory": out / name} for name in exports]
        show_json({"directory": out, "seed": seed, "tasks": written})
        return
    for name in exports:
        say(f"Wrote {out / name}")
    if seed is not None:
        say(f"Every trial gets the instance of seed {seed}, which anyone can draw again.")
    say(f"Run the worked solutions: harbor run --path {shlex.quote(str(out))} --agent oracle")


@hookimpl
def qassay_exporter() -> click.Command:
    return harbor
