"""The audits that a Red Queen search makes as it goes."""

from collections.abc import Iterator, Sequence

import attrs

from qassay import Audit, Streams
from qassay_discovery._auditing import examine, unaudited
from qassay_discovery._children import BUILT_STAGES, evaluation_streams
from qassay_discovery._population import Population
from qassay_discovery._records import Candidate
from qassay_discovery._scoring import Scoring
from qassay_kit_workers import Lost, Workers


def audit_of(scoring: Scoring, candidate: Candidate, entry: str, run_seed: int) -> Audit:
    assert candidate.evaluation is not None
    streams = evaluation_streams(Streams.from_seed(run_seed), candidate.id)
    program, claimed, scored_hash = candidate.program, candidate.evaluation, candidate.artifact_hash
    return examine(scoring, program, entry, BUILT_STAGES, streams, claimed, scored_hash)


def audited(
    generation: Sequence[Candidate], population: Population, scoring: Scoring, workers: Workers
) -> Iterator[Candidate]:
    """Yield each candidate that is due an audit and lacks one, once it has it."""
    config = population.config
    started = [
        (child, workers.submit(audit_of, scoring, child, config.entry, config.seed))
        for child in population.due_an_audit(generation)
        if child.audit is None
    ]
    for child, work in started:
        assert child.evaluation is not None
        try:
            audit = workers.result(work)
        except Lost as loss:
            audit = unaudited(
                f"the audit did not finish: {loss.cause}", claimed=child.evaluation.fitness
            )
        yield attrs.evolve(child, evaluation=attrs.evolve(child.evaluation, audit=audit))
