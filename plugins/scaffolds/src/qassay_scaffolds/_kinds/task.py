"""A task on any qtype: in a package of its own, or added to yours."""

from pathlib import Path

import click

from qassay import hookimpl
from qassay.terminal import say, scaffold_options
from qassay_scaffolds._package import write_package
from qassay_scaffolds._task_copy import copy_task


@click.command("task")
@click.option(
    "--from",
    "original",
    metavar="TASK",
    help="Start from a copy of this task, on its qtype. See: qassay tasks",
)
@scaffold_options
def command(name: str, original: str | None, out: Path, as_json: bool) -> None:
    """Write the package NAME/, with the task NAME. By default it is a π pulse on the transmon.

    In the folder of the package that holds --from TASK, the new task is added to that package.
    """
    if original is not None:
        copy_task(original, name, out, as_json)
        return
    write_package("tasks", "task", name, out, as_json)
    if not as_json:
        say("\nThis task is on the transmon. For another qtype, use --from with one of its tasks.")


@hookimpl
def qassay_scaffold() -> click.Command:
    return command
