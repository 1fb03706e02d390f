"""A campaign file that runs as it is, with every key explained."""

import re
import shlex
from pathlib import Path

import click

import qassay
from qassay import InputError, hookimpl
from qassay.terminal import json_option, say, show_json

QUICK_TASKS = ("drifted-t1", "hamiltonian-learning", "t-count-race")


@click.command("campaign")
@click.argument("name")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=".",
    help="The project's folder; by default this one.",
)
@json_option
def command(name: str, out: Path, as_json: bool) -> None:
    """Write NAME.campaign.yaml."""
    if not re.fullmatch(r"\w[\w.-]{0,59}", name):
        raise InputError(
            f"{name!r} cannot name a campaign.", "Use up to 60 letters, digits, - and _."
        )
    file = out / f"{name}.campaign.yaml"
    if file.exists():
        raise InputError(f"{file} would be overwritten.", "Choose another name.")
    out.mkdir(parents=True, exist_ok=True)
    text = qassay.read_text(Path(__file__).with_name("campaign.yaml"))
    installed = {plugin.name for plugin in qassay.installed("tasks")}
    if tasks := [task for task in QUICK_TASKS if task in installed]:
        text = text.replace('tasks: "*"', f"tasks: [{', '.join(tasks)}]")
    qassay.write_atomically(file, text.encode())
    if as_json:
        show_json({"file": file})
    else:
        say(f"Wrote {file}. Add your agents, then: qassay bench {shlex.quote(str(file))}")


@hookimpl
def qassay_scaffold() -> click.Command:
    return command
