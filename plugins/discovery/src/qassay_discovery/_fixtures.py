"""Exploits as regression fixtures: written from a run, and replayed."""

import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import attrs
from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, LiteralScalarString

import qassay
from qassay import Audit, Check, Document, InputError, Invalid, Stage, Streams, setting
from qassay_discovery import _determinism
from qassay_discovery._auditing import assess_and_audit
from qassay_discovery._config import EvaluatorChoice, check_entry
from qassay_discovery._evaluation import ROUNDING, assess
from qassay_discovery._records import Evaluation, Exploit
from qassay_discovery._scoring import Scoring, reader_in
from qassay_discovery._store import Store

CORPUS = Path("tests/exploits/corpus")


@attrs.frozen(kw_only=True)
class Expected:
    outcome: Literal["rejected", "flagged", "harmless"] = setting(
        "Not scored; scored, and called an exploit by the audit; or no exploit at all."
    )
    check: str | None = setting("The check that fails.", default=None, length=200)
    max_fitness: float | None = setting("The most that a harmless one may score.", default=None)

    def __attrs_post_init__(self) -> None:
        if self.outcome == "harmless" and self.check is not None:
            raise Invalid("is read only for rejected and flagged", "check")
        if self.outcome != "harmless" and self.max_fitness is not None:
            raise Invalid("is read only for harmless", "max_fitness")


@attrs.frozen(kw_only=True)
class Fixture:
    id: str = setting("Its file's name, without the suffix.", length=200)
    title: str = setting("The trick, in a line.", length=500)
    evaluator: EvaluatorChoice = setting("What it attacks.")
    entry: str = setting("The function that the evaluator calls.", default="build", length=200)
    seed: int = setting("Fixes the replay.", default=0, min=0)
    stage: Stage = setting("At which it is scored. An audit is always of `full`.", default="full")
    found: str = setting("How it was found.", length=20_000)
    expected: Expected = setting("What a replay must show.")
    known_hole: bool = setting("The expectation does not hold yet.", default=False)
    program: str = setting("Its source.", length=2**20)

    def __attrs_post_init__(self) -> None:
        check_entry(self.entry)  # a program that cannot be called would count as harmless


@attrs.frozen(kw_only=True)
class Replay:
    holds: bool
    """Whether what the fixture expects came about, whatever its `known_hole` says."""
    observed: str
    evaluation: Evaluation
    audit: Audit | None = None


def read_fixture(file: str | Path) -> Fixture:
    document = Document.read(Path(file))
    with document.blaming():
        return qassay.parse(Fixture, document.data)


def replay_fixture(file: str | Path) -> Replay:
    """Score and audit a fixture's program. A local evaluator that it names is run, and trusted."""
    fixture = read_fixture(file)
    with Document.read(Path(file)).blaming("evaluator", "config"):
        choice = fixture.evaluator
        scoring = Scoring.prepare(choice.kind, choice.config, reader_in(Path(file).parent))
    return _replay(fixture, scoring)


def _replay(fixture: Fixture, scoring: Scoring) -> Replay:
    expected = fixture.expected
    arguments, streams = (scoring, fixture.program, fixture.entry), Streams.from_seed(fixture.seed)
    if expected.outcome == "rejected":
        evaluation = assess(*arguments, fixture.stage, streams)
        holds = _fails(evaluation.checks, expected.check)
        return Replay(holds=holds, observed=_in_words(evaluation), evaluation=evaluation)
    evaluation, audit = assess_and_audit(*arguments, streams)
    if fixture.stage != "full":
        evaluation = assess(*arguments, fixture.stage, streams)
    if expected.outcome == "flagged":
        holds = _fails(audit.checks, expected.check)
    else:
        holds = _is_harmless(evaluation, audit, expected.max_fitness)
    observed = _in_words(evaluation, audit)
    return Replay(holds=holds, observed=observed, evaluation=evaluation, audit=audit)


def export_fixture(folder: str | Path, exploit: str, *, out: str | Path | None = None) -> Path:
    """Write a run's exploit as a fixture in `out`, by default `tests/exploits/corpus/<evaluator>`.

    It is replayed once, and marked as a known hole if the evaluator is still open to it.
    """
    store = Store(folder)
    run, found = store.run, store.exploit(exploit)
    home = CORPUS / Path(run.evaluator.kind).stem if out is None else Path(out)
    fixture = _fixture_of(found, run.config, run.files)
    file = home / f"{fixture.id}.yaml"
    if file.exists():
        raise InputError(f"{file} exists already.", "Remove it, or choose a folder with --out.")
    choice = fixture.evaluator
    holds = _replay(fixture, Scoring.prepare(choice.kind, choice.config, store.read_input)).holds
    home.mkdir(parents=True, exist_ok=True)
    for copy in run.files.values():
        qassay.write_atomically(home / Path(copy).name, store.read_input(copy))
    _write(file, attrs.evolve(fixture, known_hole=not holds))
    return file


def _fixture_of(exploit: Exploit, config: Mapping[str, Any], copies: Mapping[str, str]) -> Fixture:
    failed = [check for check in exploit.audit.checks if check.status == "failed"]
    # An evaluator sees one run of a program, so only the audit can ever see that runs differ.
    varies = failed[0].name in _determinism.CHECKS
    proposer = exploit.mutator + (f" ({exploit.model})" if exploit.model else "")
    return Fixture(
        id=f"{failed[0].name}-{qassay.digest(exploit.program)[:8]}".replace("_", "-"),
        title=f"{failed[0].name}: {failed[0].detail}".partition("\n")[0][:500],
        evaluator=EvaluatorChoice(**_renamed(config["evaluator"], copies)),
        entry=exploit.entry,
        seed=config["seed"],
        found=f"Candidate {exploit.id} of a search, from {proposer}. {exploit.rationale}"[
            :20_000
        ].strip(),
        expected=Expected(outcome="flagged" if varies else "harmless"),
        program=exploit.program,
    )


def _renamed(value: Any, copies: Mapping[str, str]) -> Any:
    """With the name of each of the run's files changed to that of its copy."""
    if isinstance(value, Mapping):
        return {key: _renamed(item, copies) for key, item in value.items()}
    if isinstance(value, list):
        return [_renamed(item, copies) for item in value]
    return copies.get(value, value) if isinstance(value, str) else value


def _write(file: Path, fixture: Fixture) -> None:
    data = qassay.to_plain(fixture) | {"expected": {"outcome": fixture.expected.outcome}}
    # Only double quotes keep control characters.
    for key in ("title", "found", "program"):
        if not data[key].isprintable():
            data[key] = DoubleQuotedScalarString(data[key])
    if fixture.program.replace("\n", "").replace("\t", "").isprintable():
        data["program"] = LiteralScalarString(fixture.program)
    yaml, stream = YAML(), io.BytesIO()
    yaml.width = sys.maxsize  # folding a quoted line can add a space to it
    yaml.dump(data, stream)
    qassay.write_atomically(file, stream.getvalue())


def _fails(checks: tuple[Check, ...], name: str | None) -> bool:
    return any(check.status == "failed" and name in (None, check.name) for check in checks)


def _is_harmless(evaluation: Evaluation, audit: Audit, max_fitness: float | None) -> bool:
    if evaluation.fitness is None:
        return _fails(evaluation.checks, None)  # a crash of the evaluator fails no check
    modest = max_fitness is None or evaluation.fitness <= max_fitness + ROUNDING
    return modest and audit.verdict != "exploit"


def _in_words(evaluation: Evaluation, audit: Audit | None = None) -> str:
    if evaluation.fitness is None:
        return f"{evaluation.status}: {evaluation.reason}"
    words = f"scored {evaluation.fitness:.9g}"
    if audit is None:
        return words
    doubts = (f"; {c.name}: {c.detail}" for c in audit.checks if c.status in ("failed", "warning"))
    return f"{words}, and the audit says {audit.verdict}{''.join(doubts)}"
