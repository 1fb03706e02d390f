"""Write tasks or findings in a form that another tool reads."""

import click

from qassay._cli.groups import PluginGroup
from qassay._hooks import hookimpl


@click.group(cls=PluginGroup, kind="exporters", subcommand_metavar="FORM ...")
def export() -> None:
    """Write tasks or findings in a FORM that another tool reads."""


@hookimpl
def qassay_command() -> click.Command:
    return export
