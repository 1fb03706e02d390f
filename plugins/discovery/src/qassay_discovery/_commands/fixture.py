"""Write an exploit as a regression fixture."""

from pathlib import Path

import click

from qassay import hookimpl
from qassay.terminal import json_option, say, show_json
from qassay_discovery._commands.shared import run_argument
from qassay_discovery._fixtures import CORPUS, export_fixture, read_fixture


@click.command("fixture")
@run_argument
@click.argument("exploit", metavar="ID")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help=f"The folder to write it in.  [default: {CORPUS}/<evaluator>]",
)
@json_option
def command(folder: Path, exploit: str, out: Path | None, as_json: bool) -> None:
    """Write the exploit ID of the run in DIR as a fixture, which a test suite can replay."""
    file = export_fixture(folder, exploit, out=out)
    fixture = read_fixture(file)
    if as_json:
        show_json({"file": file, "id": fixture.id, "known_hole": fixture.known_hole})
        return
    say(f"Wrote {file}")
    if fixture.known_hole:
        say("It is marked `known_hole: true`. Close the hole, and then remove the mark.")


@hookimpl
def qassay_exporter() -> click.Command:
    return command
