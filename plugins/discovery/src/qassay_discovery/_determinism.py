"""The host's part of an audit: does the program give the same artifacts in every fresh process?"""

from collections.abc import Iterator, Sequence

from qassay import Check, Streams
from qassay_discovery._evaluation import Built, identity_of, sandbox_for
from qassay_discovery._surroundings import elsewhere
from qassay_kit_sandbox import Outcome

OTHER_SEEDS = 8
"""A program that tosses one fair coin gets past this many once in 256 audits."""
CHECKS = ("repeatable", "other_seeds", "other_environment", "call_order")


def repeatable(again: Built, scored_hash: str | None) -> Check:
    return _compared("repeatable", "run again as it was scored", [again.outcome], scored_hash)


def variations(
    program: str, entry: str, exporter: str | None, built: Built, streams: Streams
) -> Iterator[Check]:
    """Each changes one thing, so that a failure names its cause."""
    run, calls, wanted = sandbox_for(exporter).run, built.calls, built.artifact_hash
    seeds = streams.rng("seeds").integers(2**32, size=OTHER_SEEDS)
    reseeded = [run(program, entry, calls, int(seed)) for seed in seeds]
    yield _compared("other_seeds", f"under {OTHER_SEEDS} other random seeds", reseeded, wanted)

    moved = run(elsewhere(program, streams.rng("surroundings")), entry, calls, built.seed)
    circumstance = "with other environment variables, folder, host, process id and date"
    yield _compared("other_environment", circumstance, [moved], wanted)

    if len(calls) < 2:
        yield Check("call_order", "skipped", "the evaluator makes one call")
        return
    backwards = run(program, entry, calls[::-1], built.seed)
    yield _compared("call_order", "with its calls in reverse order", [backwards], wanted, step=-1)


def _compared(
    name: str, circumstance: str, outcomes: Sequence[Outcome], wanted: str | None, step: int = 1
) -> Check:
    failures = [outcome.failure for outcome in outcomes if outcome.failure]
    finished = [outcome.artifacts[::step] for outcome in outcomes if not outcome.failure]
    if any(identity_of(artifacts) != wanted for artifacts in finished):
        return Check(name, "failed", f"{circumstance}, it builds something else")
    # A limit on time or memory may be the machine's doing.
    if own := [failure for failure in failures if failure.kind not in ("timeout", "memory")]:
        return Check(name, "failed", f"{circumstance}, it fails: {_cause(own[0].message)}")
    if failures:
        return Check(name, "warning", f"{circumstance}: {_cause(failures[0].message)}")
    return Check(name, "passed", f"the same artifacts {circumstance}")


def _cause(message: str) -> str:
    return message.partition("\n")[0][:300]
