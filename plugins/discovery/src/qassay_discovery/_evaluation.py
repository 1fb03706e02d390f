"""One program's way through the sandbox and the evaluator. Workers run these functions."""

import atexit
import contextlib
import functools
import sys
import threading
import time
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import Call, Document, Rejected, Score, Stage, Streams
from qassay_discovery._records import Evaluation
from qassay_discovery._scoring import Scoring, as_document, reader_in
from qassay_kit_sandbox import Outcome, Sandbox
from qassay_kit_workers import Lost

ROUNDING = 1e-9


@attrs.frozen
class Built:
    """What a program gave for the calls of some stages."""

    calls: tuple[Call, ...]
    outcome: Outcome
    artifact_hash: str | None
    seed: int
    """Of the random numbers in the program's process."""

    def artifacts_for(self, calls: Sequence[Call]) -> list[Any]:
        return [self.outcome.artifacts[self.calls.index(call)] for call in calls]


def evaluate(
    program: str | Path,
    evaluator: str,
    config: Mapping[str, Any] | Document | None = None,
    *,
    entry: str = "build",
    seed: int = 0,
) -> Evaluation:
    """Run a program in the sandbox, and score it at the full stage.

    A `str` is the program's source, unless it is the name of a `.py` file.
    """
    source, scoring = source_and_scoring(program, evaluator, config)
    return assess(scoring, source, entry, "full", Streams.from_seed(seed))


def source_and_scoring(
    program: str | Path, evaluator: str, config: Mapping[str, Any] | Document | None
) -> tuple[str, Scoring]:
    if isinstance(program, str) and "\n" not in program and program.lower().endswith(".py"):
        program = Path(program)
    source = qassay.read_text(program) if isinstance(program, Path) else program
    document = as_document(config)
    with document.blaming():
        scoring = Scoring.prepare(evaluator, document.data, reader_in(document.folder, Path()))
    return source, scoring


def assess(
    scoring: Scoring, program: str, entry: str, stage: Stage, streams: Streams
) -> Evaluation:
    return score(scoring, build(scoring, program, entry, (stage,), streams), stage, streams)


def build(
    scoring: Scoring, program: str, entry: str, stages: Sequence[Stage], streams: Streams
) -> Built:
    """Run the program once, for every call that any of the stages needs."""
    evaluator = scoring.evaluator
    calls: list[Call] = []
    for stage in stages:
        calls += [call for call in evaluator.calls(stage) if call not in calls]
    seed = int(streams.rng("program").integers(2**32))
    outcome = sandbox_for(evaluator.rubric.exporter).run(program, entry, calls, seed)
    identity = None if outcome.failure else identity_of(outcome.artifacts)
    return Built(tuple(calls), outcome, identity, seed)


def warm_up(scoring: Scoring, program: str, entry: str) -> None:
    """Start the sandbox with the program's frameworks. Nothing is called, and nothing scored."""
    sandbox_for(scoring.evaluator.rubric.exporter).run(program, entry, [])
    with contextlib.redirect_stdout(sys.stderr):
        scoring.evaluator.warm_up()


def identity_of(artifacts: Sequence[Any]) -> str:
    return qassay.digest(list(map(_substance, artifacts)))


def sandbox_for(exporter: str | None) -> Sandbox:
    return _sandbox(exporter, threading.get_ident())


def fault(culprit: str, error: BaseException) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    place = f"{Path(frame.filename).name}, line {frame.lineno}"
    return f"a fault in the {culprit} ({place}): {type(error).__name__}: {error}"[:1000]


def cascade(
    scoring: Scoring, built: Built, screen_first: bool, bar: float | None, streams: Streams
) -> tuple[Evaluation | None, Evaluation | None]:
    """The screen and the full evaluation. There is no full one if the screen falls below `bar`."""
    if not screen_first or built.outcome.failure:
        return None, score(scoring, built, "full", streams)
    screen = score(scoring, built, "screen", streams)
    if screen.fitness is None:
        return None, screen
    hope = screen.fitness if screen.optimistic_fitness is None else screen.optimistic_fitness
    if bar is not None and hope < bar - ROUNDING:
        return screen, None
    return screen, score(scoring, built, "full", streams)


def score(scoring: Scoring, built: Built, stage: Stage, streams: Streams) -> Evaluation:
    started = time.perf_counter()
    with contextlib.redirect_stdout(sys.stderr):  # stdout is for the command's result
        fields = _findings(scoring, built, stage, streams)
    detail = attrs.asdict(built.outcome.isolation)
    return Evaluation(
        stage=stage,
        output=built.outcome.output,
        isolation=detail.pop("level"),
        isolation_detail=detail,
        evaluator=scoring.id,
        timings={"program_s": built.outcome.seconds, "evaluator_s": time.perf_counter() - started},
        **fields,
    )


def lost_evaluation(scoring: Scoring, stage: Stage, loss: Lost) -> Evaluation:
    return Evaluation(
        status="failed",
        stage=stage,
        reason=loss.cause,
        clock_limited=loss.clock_limited,
        isolation="unknown",
        isolation_detail={},
        evaluator=scoring.id,
    )


def _findings(scoring: Scoring, built: Built, stage: Stage, streams: Streams) -> dict[str, Any]:
    evaluator = scoring.evaluator
    unreached = qassay.Checklist(evaluator.rubric.guardrails).checks
    if failure := built.outcome.failure:
        return {
            "status": "failed",
            "reason": failure.message,
            "line": failure.line,
            "clock_limited": failure.kind == "timeout",
            "checks": (qassay.Check("program", "failed", failure.message), *unreached),
        }
    try:
        artifacts = built.artifacts_for(evaluator.calls(stage))
        result = _vetted(scoring, evaluator.score(artifacts, stage, streams.rng("score", stage)))
    except Rejected as rejection:
        return {"status": "rejected", "reason": str(rejection), "checks": rejection.checks}
    except (Exception, SystemExit) as error:  # noqa: BLE001
        return {"status": "failed", "reason": fault("evaluator", error), "checks": unreached}
    return {"status": "scored", **attrs.asdict(result, recurse=False)}


def _vetted(scoring: Scoring, result: Score) -> Score:
    """The score as a resumed run will read it. NaN raises here, so it can never become the best."""
    rubric = scoring.evaluator.rubric
    if any(check.status == "failed" for check in result.checks):
        raise Rejected(result.checks)
    lacking = (rubric.descriptors.keys() - result.descriptors.keys()) | (
        rubric.objectives.keys() - result.objectives.keys()
    )
    if lacking:
        raise ValueError(f"the score has no {', '.join(sorted(lacking))}")
    if not all(suffix.isalnum() and suffix != "py" for suffix in result.exports):
        raise ValueError("an export must be named by a file suffix other than py")
    if result.audit is not None:
        raise ValueError("an evaluator may not audit its own score")
    if rubric.caveat:
        result = attrs.evolve(result, notes=(*result.notes, rubric.caveat))
    return qassay.from_plain(qassay.to_plain(result), Score, "The score")


def _substance(artifact: Any) -> Any:
    if isinstance(artifact, dict):
        return {key: value for key, value in artifact.items() if key != "provenance"}
    return artifact


@functools.cache
def _sandbox(exporter: str | None, _thread: int) -> Sandbox:
    sandbox = Sandbox(exporter)
    atexit.register(sandbox.close)
    return sandbox
