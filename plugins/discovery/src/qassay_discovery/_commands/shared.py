"""Arguments that several commands take."""

from pathlib import Path

import click

from qassay import Document, InputError

RUN_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

run_argument = click.argument("folder", metavar="DIR", type=RUN_FOLDER)
config_option = click.option(
    "--config", metavar="FILE|JSON", help="The evaluator's config, in a file or written out."
)
_NOT_PROGRAMS = {
    ".qasm": "build(n_qubits) may return that OpenQASM 2 text",
    ".stim": "build(distance, rounds) may return that Stim text",
    ".ipynb": "build is copied from the notebook",
}


def refuse_other_formats(program: str | Path) -> None:
    if how := _NOT_PROGRAMS.get(Path(program).suffix.lower()):
        raise InputError(f"{program} is not a program.", f"Write a .py file, in which {how}.")


def config_document(config: str | None) -> Document | None:
    if config is None:
        return None
    if config.lstrip().startswith("{") or ": " in config:
        return Document.from_text(config, "--config")
    if not Path(config).exists():
        raise InputError(f"There is no file {config}.", "--config takes a file, or JSON in braces.")
    return Document.read(Path(config))
