"""qassay conjecture test"""

import sys
from pathlib import Path
from typing import Any

import click

import qassay
from qassay import hookimpl
from qassay.terminal import ProgressBar, executor_options, json_option, say, show_json
from qassay_conjectures._commands.report import FOLDER, result_json, show_result, typed
from qassay_conjectures._ledger import MARKDOWN_FILE, read_ledger
from qassay_conjectures._reading import read_conjectures
from qassay_conjectures._records import Effort, Result
from qassay_conjectures._review import add
from qassay_conjectures._testing import Progress, run_tests

_DEFAULT = Effort()


class _Display(ProgressBar):
    @hookimpl
    def qassay_event(self, event: object) -> None:
        match event:
            case Progress(id=name, drawn=drawn, tested=0, wanted=wanted):
                self.advance(0, f"{name}: {drawn} of {wanted} circuits drawn")
            case Progress(id=name, drawn=drawn, tested=tested):
                self.advance(tested / drawn, f"{name}: {tested} of {drawn} circuits tested")
            case Result():
                self.line(f"{event.id}: {event.summary}")


@click.command("test")
@click.argument("source", metavar="DIR|FILE", type=click.Path(exists=True, path_type=Path))
@click.option("--id", "ids", metavar="ID", multiple=True, help="Test only this one of DIR.")
@click.option("--run", metavar="DIR", type=FOLDER, help="Enter FILE in this folder's ledger.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder under which FILE gets a new ledger's folder.",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes the test."
)
@click.option(
    "--max-frontier",
    default=_DEFAULT.max_frontier,
    show_default=True,
    help="The most Pauli strings held for one term.",
)
@click.option(
    "--work-s",
    default=_DEFAULT.work_s,
    show_default=True,
    help="The work for one circuit, in nominal seconds. It is counted, never timed.",
)
@click.option("--workers", type=click.IntRange(1, 1000), help="By default, one for each core.")
@executor_options
@click.option("--strict", is_flag=True, help="Exit with 1 unless all are supported in full.")
@json_option
def command(
    source: Path,
    ids: tuple[str, ...],
    run: Path | None,
    out: Path | None,
    max_frontier: int,
    work_s: float,
    strict: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Test the accepted conjectures of DIR, or those of a YAML or JSON FILE. No key is needed.

    A refutation is a result, so the exit code is 0 whatever the verdicts.
    """
    effort = qassay.parse(Effort, {"max_frontier": max_frontier, "work_s": work_s})
    qassay.find("executors", options["executor"])
    if source.is_dir():
        if run or out:
            raise click.UsageError("--run and --out go with a FILE. DIR has its own ledger.")
        folder = source
    elif ids or (run and out):
        raise click.UsageError("A FILE takes --run or --out, and no --id.")
    else:
        folder, ids = _enter(source, run, out)
    try:
        with _Display() as display:
            results = run_tests(folder, ids, effort=effort, observers=[display], **options)
    except KeyboardInterrupt as interruption:
        again = f"qassay conjecture test {typed(folder)} --seed {options['seed']}"
        if effort != _DEFAULT:
            again += f" --max-frontier {max_frontier} --work-s {work_s}"
        interruption.add_note(f"What was tested is in the ledger. To go on: {again}")
        raise
    ledger = read_ledger(folder)
    if as_json:
        show_json([result_json(folder, ledger.entry(result.id), result) for result in results])
    else:
        for result in results:
            show_result(folder, ledger.entry(result.id), result)
        say(f"Ledger: {folder / MARKDOWN_FILE}")
    standing = [ledger.entry(result.id).standing or result for result in results]
    doubted = any(each.verdict != "supported" or each.partial for each in (*results, *standing))
    sys.exit(1 if strict and doubted else 0)


def _enter(file: Path, run: Path | None, out: Path | None) -> tuple[Path, tuple[str, ...]]:
    conjectures = read_conjectures(file)
    if run:
        read_ledger(run)  # so that a mistyped folder does not become a ledger
    folder = run or qassay.new_folder(out or Path("experiments", file.stem, "conjectures"))
    return folder, tuple(entry.id for entry in add(folder, conjectures))
