"""List what is installed."""

import click

from qassay._hooks import hookimpl
from qassay._listing import installed
from qassay.terminal import json_option, show_json, show_table

COLUMNS = ("kind", "name", "distribution", "version", "summary")


@click.command()
@click.argument("kind", required=False)
@json_option
def plugins(kind: str | None, as_json: bool) -> None:
    """List the installed plugins, or those of one KIND, without importing any."""
    rows = [[getattr(plugin, column) for column in COLUMNS] for plugin in installed(kind)]
    if as_json:
        show_json([dict(zip(COLUMNS, row, strict=True)) for row in rows])
    else:
        show_table(COLUMNS, rows)


@hookimpl
def qassay_command() -> click.Command:
    return plugins
