"""Propose, review and test conjectures about ansatzes."""

from importlib import resources

import click

from qassay import hookimpl
from qassay_conjectures._commands import propose, review, test


@click.group("conjecture", commands=[propose.command, review.command, test.command])
def command() -> None:
    """Turn a Frontier run's archive into claims, and try to break them on fresh circuits.

    Only `propose` needs a model. To write claims yourself, start from `example`.
    """


@command.command("example")
def example() -> None:
    """Print a file of conjectures to start from."""
    file = resources.files("qassay_conjectures") / "example.yaml"
    click.echo(file.read_text(encoding="utf-8"), nl=False)


@hookimpl
def qassay_command() -> click.Command:
    return command
