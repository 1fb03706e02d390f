"""Output for commands. Results go to stdout and progress to stderr, and text stays text."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

from qassay._errors import InputError
from qassay._plain import to_json

if TYPE_CHECKING:
    from qassay._checks import Check

__all__ = [
    "ProgressBar",
    "assignments",
    "executor_options",
    "inert",
    "json_option",
    "say",
    "scaffold_options",
    "show_checks",
    "show_json",
    "show_table",
    "write_new_files",
]

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOURS = {"passed": "green", "warning": "yellow", "failed": "red", "skipped": "bright_black"}

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def assignments(_context: object, option: click.Parameter, given: Sequence[str]) -> dict[str, Any]:
    """A click callback that turns each KEY=VALUE, with YAML values, into an entry of a mapping."""
    from qassay._config.document import Document

    document = Document({}, {(): "the options"})
    for assignment in given:
        document = document.with_setting(assignment, flag=option.opts[0])
    return dict(document.data)


def executor_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the arguments `executor` and `executor_options`."""
    name = click.option(
        "--executor", default="local", show_default=True, help="See: qassay plugins executors"
    )
    options = click.option(
        "--executor-option",
        "executor_options",
        multiple=True,
        metavar="KEY=VALUE",
        callback=assignments,
        help="For example address=tcp://HOST:8786, for dask.",
    )
    return name(options(command))


def scaffold_options(command: Callable[..., None]) -> Callable[..., None]:
    """Give a subcommand of `qassay new` the arguments `name`, `out` and `as_json`."""

    def plain_name(_context: object, _argument: object, name: str) -> str:
        if not re.fullmatch(r"\w[\w.-]{0,59}", name):
            raise InputError(
                f"{name!r} cannot be the name.", "Use up to 60 letters, digits, - and _."
            )
        return name

    out = click.option(
        "--out",
        type=click.Path(file_okay=False, path_type=Path),
        default=".",
        help="The folder to write in; by default this one.",
    )
    return click.argument("name", callback=plain_name)(out(json_option(command)))


def write_new_files(files: Mapping[Path, str]) -> None:
    """Write them all or, if any is there already or cannot be written, none."""
    from qassay._storage import write_atomically

    if taken := [str(file) for file in files if file.exists()]:
        raise InputError(f"{' and '.join(taken[:2])} would be overwritten.", "Choose another name.")
    with contextlib.ExitStack() as undo:
        for file, text in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, text.encode())
            undo.callback(file.unlink)
        undo.pop_all()


def inert(text: str) -> str:
    """Text with its control characters spelt out, so that it cannot drive the terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(
    text: str = "", *, colour: str | None = None, bold: bool = False, err: bool = False
) -> None:
    click.secho(inert(text), fg=colour, bold=bold or None, err=err)


def show_json(document: object, *, err: bool = False) -> None:
    click.echo(to_json(document, indent=2), err=err)


def show_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, err: bool = False
) -> None:
    """Aligned columns, one row a line and nothing cut, so that the output suits grep."""
    lines = [list(header), *([inert(str(cell)) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for index, line in enumerate(lines):
        cells = (cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        say("  ".join(cells).rstrip(), bold=index == 0, err=err)


def show_checks(checks: Sequence[Check], *, err: bool = False) -> None:
    width = max((len(check.name) for check in checks), default=0)
    for check in checks:
        click.secho(f"  {check.status:<9}", fg=_COLOURS[check.status], nl=False, err=err)
        detail = check.detail.replace("\n", "\n" + " " * (width + 13))
        say(f"{check.name:<{width}}  {detail}".rstrip(), err=err)


class ProgressBar:
    """Progress on stderr: a bar on a terminal, and anywhere else a line now and then."""

    QUIET_S = 5.0

    def __init__(self) -> None:
        from rich import console, progress

        self._console = console.Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.BarColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.TimeElapsedColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not self._console.is_terminal,
        )
        self._task = self._bar.add_task("starting", total=None)
        self._last_line = time.monotonic()

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._console.is_terminal:
            self._bar.stop()

    def advance(self, share: float | None, place: str) -> None:
        """Move the bar. With no share, only its words change."""
        self._bar.update(self._task, total=1.001, completed=share, description=inert(place))
        if not self._console.is_terminal and time.monotonic() - self._last_line > self.QUIET_S:
            self.line(place)

    def line(self, text: str) -> None:
        self._console.print(inert(text), soft_wrap=True)
        self._last_line = time.monotonic()
