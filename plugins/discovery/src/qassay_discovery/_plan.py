"""From what a user names (a run file, a template, a program or an old run) to a checked plan."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import Document, InputError, Invalid, Region
from qassay_discovery._config import RunConfig
from qassay_discovery._population import axes_of
from qassay_discovery._records import Run
from qassay_discovery._schema1 import check_schema_1
from qassay_discovery._scoring import Scoring, reader_in
from qassay_discovery._store import Store

EXPERIMENTS = "experiments"
RESUMABLE = (
    "budget",
    "confirm.seeds",
    "search.generations",
    "search.early_stop_patience",
    "search.target_fitness",
    "mutator.base_url",
    "mutator.config",
    "red_queen.max_audits",
)
"""The keys that may change on resuming, since the run so far does not depend on them."""
_LIKE_A_MARKER = re.compile(r"#\W{0,80}evolve[\W_]{0,3}block[\W_]{0,3}[a-z]+\W*$", re.IGNORECASE)


@attrs.frozen
class Plan:
    config: RunConfig
    scoring: Scoring
    program: str
    home: Path
    """Where its runs go, unless the user says otherwise."""


def plan(source: str | Path, settings: Sequence[str], options: Document | None = None) -> Plan:
    """`options`, if given, replaces the evaluator's config."""
    document, base, experiments, name = _locate(source)
    folders = [base, Path()]
    if options is not None:
        document = document.with_part(("evaluator", "config"), options)
        folders.insert(0, options.folder)
    for assignment in settings:
        document = document.with_setting(assignment)
    _refuse_short_keys(source, settings, options)
    with document.blaming():
        check_schema_1(document.data)
        config = qassay.parse(RunConfig, document.data)
    with document.blaming("evaluator", "config"):
        choice = config.evaluator
        scoring = Scoring.prepare(choice.kind, choice.config, reader_in(*folders))
    # A program named on the command line is relative to where the command was typed.
    typed = document.origins.get(("program",), "").startswith("--set")
    file = (Path() if typed else base) / os.path.expanduser(config.program)
    with document.blaming():
        axes_of(config.search.archive, scoring.evaluator.rubric)
        if not file.is_file():
            raise Invalid(f"there is no file {file}", "program")
    program = _read_seed(file)
    complete = attrs.evolve(choice, kind=scoring.id.kind, config=scoring.config)
    config = attrs.evolve(config, name=config.name or name, evaluator=complete)
    slug = re.sub(r"[^\w.-]+", "-", config.name).strip(".-")[:60] or "search"
    return Plan(config, scoring, program, experiments / slug / "discovery")


def config_of(run: Run, settings: Sequence[str] = ()) -> RunConfig:
    """The config that a run stored, with any changes that leave its past as it was."""
    document = Document(run.config, {(): "run.json"})
    changes = Document({"schema": run.config["schema"]}, {(): "run.json"})
    for assignment in settings:
        if not assignment.lower().startswith(RESUMABLE):
            raise InputError(
                f"--set {assignment} would change a run that has already begun.",
                f"Allowed on resuming: {', '.join(RESUMABLE)}",
            )
        document, changes = document.with_setting(assignment), changes.with_setting(assignment)
    with document.blaming():
        check_schema_1(changes.data)
        config = qassay.parse(RunConfig, document.data)
        if config.budget.max_evaluations < (before := run.config["budget"]["max_evaluations"]):
            raise Invalid(f"can only rise, from {before}", "budget", "max_evaluations")
    return config


def scoring_of(store: Store, run: Run) -> Scoring:
    """The evaluator of a stored run, as it is installed now."""
    kind, config = run.evaluator.kind, run.config["evaluator"]["config"]
    scoring = Scoring.prepare(
        kind, config, lambda name: store.read_input(run.files.get(name, name))
    )
    if scoring.id.version != run.evaluator.version:
        raise InputError(
            f"The run was scored by version {run.evaluator.version} of {kind}, "
            f"and version {scoring.id.version} is installed, whose scores differ.",
            "Start a new run from its champion.py.",
        )
    return scoring


def _read_seed(file: Path) -> str:
    program = qassay.read_text(file)
    try:
        marked = Region.of(program).marked
    except InputError as error:
        raise InputError(f"{file}: {error.cause}", error.remedy) from None
    # Misspelt markers would leave the whole program open to change.
    for number, line in enumerate(() if marked else program.split("\n"), start=1):
        if _LIKE_A_MARKER.search(line[-200:]):
            raise InputError(
                f"{file}, line {number}: this looks like a marker, but is not one.",
                "Write '# EVOLVE-BLOCK-START' and '# EVOLVE-BLOCK-END', each on a line of its own.",
            )
    return program


def _refuse_short_keys(
    source: str | Path, settings: Sequence[str], options: Document | None
) -> None:
    """Give the whole key for a setting that names only its end, such as `coupling=...`."""
    keys = {setting: setting.partition("=")[0].strip().lower() for setting in settings}
    whole = [s for s in settings if keys[s].partition(".")[0] in attrs.fields_dict(RunConfig)]
    if len(whole) == len(settings):
        return
    try:
        known = list(_dotted(qassay.to_plain(plan(source, whole, options).config)))
    except qassay.QassayError:
        return
    short = next(keys[setting] for setting in settings if setting not in whole)
    if meant := [key for key in known if key.endswith(f".{short}")]:
        raise InputError(f"--set {short}: unknown key. Did you mean {' or '.join(meant)}?")


def _dotted(data: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for key, value in data.items():
        yield prefix + key
        if isinstance(value, Mapping):
            yield from _dotted(value, f"{prefix}{key}.")


def _locate(source: str | Path) -> tuple[Document, Path, Path, str]:
    """The document, the base of its paths, the folder for experiments, and a default name."""
    path = Path(source)
    if path.suffix.lower() == ".py":
        data = {"schema": 2, "program": str(path)}
        return Document(data, {(): "The command"}), Path(), Path(EXPERIMENTS), path.stem
    if isinstance(source, str) and not (path.is_file() or path.suffix or "/" in source):
        file = qassay.load("templates", source).run_file
        return Document.read(file), file.parent, Path(EXPERIMENTS), source
    if (path / "run.json").exists():
        raise InputError(f"{path} is a run's folder.", f"To go on: qassay discover --resume {path}")
    folder = path.parent
    base = folder.resolve().parent if folder.resolve().name == EXPERIMENTS else folder
    return Document.read(path), base, folder, path.name.partition(".")[0]
