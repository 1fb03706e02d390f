"""Write the viewer's pages as one HTML file."""

from pathlib import Path

import click

import qassay
from qassay import InputError, hookimpl
from qassay.terminal import json_option, say, show_json


@click.command("report")
@click.argument(
    "folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path)
)
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="report.html",
    show_default=True,
    help="The file to write.",
)
@click.option(
    "--details",
    type=click.IntRange(0),
    default=200,
    show_default=True,
    help="The most candidates of a search, or trials of a campaign, that get their own pages.",
)
@json_option
def command(folder: Path, out: Path, details: int, as_json: bool) -> None:
    """Write the searches, trials and campaigns in or under DIR as one page that opens offline."""
    from qassay_viewer._report import make_report

    if out.exists() and out.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{out} would be overwritten.", "Name an .html file.")
    report = make_report(folder, details)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        qassay.write_atomically(out, report.html)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}.") from None
    if as_json:
        facts = {"bytes": len(report.html), "pages": report.pages, "left_out": report.left_out}
        show_json({"file": out} | facts)
        return
    say(f"Wrote {out}: {report.pages:,} pages, {len(report.html) / 1e6:.1f} MB. It opens offline.")
    for omission in report.left_out:
        say(f"Left out: {omission}", colour="yellow")


@hookimpl
def qassay_command() -> click.Command:
    return command
