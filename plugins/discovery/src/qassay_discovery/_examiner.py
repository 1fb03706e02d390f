"""Has a generation built, scored and audited by the workers.

Work runs in parallel, but every decision is taken in the candidates' order, from what was known
when the generation began. So the number of workers cannot change a result.
"""

from collections import ChainMap
from collections.abc import Iterator, Sequence

import attrs

from qassay import Audit, Stage, Streams
from qassay_discovery._auditing import examine, unaudited
from qassay_discovery._children import duplicate
from qassay_discovery._evaluation import Built, build, cascade, lost_evaluation, warm_up
from qassay_discovery._population import Population
from qassay_discovery._records import Candidate, Evaluation
from qassay_discovery._scoring import Scoring
from qassay_kit_workers import Lost, Work, Workers

_BUILT_STAGES: tuple[Stage, ...] = ("full", "screen")
_Stages = tuple[Evaluation | None, Evaluation | None]


@attrs.frozen
class Examiner:
    scoring: Scoring
    population: Population
    workers: Workers
    _builds: dict[str, Work[Built]] = attrs.field(factory=dict, init=False)

    def warm_up(self, seed_program: str) -> None:
        """Start the workers together, and not each when its first candidate reaches it."""
        config = self.population.config
        for _ in range(min(self.workers.count, config.search.candidates_per_generation)):
            self.workers.submit(warm_up, self.scoring, seed_program, config.entry)

    def begin(self, child: Candidate) -> None:
        """Have a pending child's program run, if that has not begun."""
        if child.status == "pending" and child.id not in self._builds:
            config = self.population.config
            streams = _streams(config.seed, child)
            self._builds[child.id] = self.workers.submit(
                build, self.scoring, child.program, config.entry, _BUILT_STAGES, streams
            )

    def scored(self, children: Sequence[Candidate]) -> Iterator[Candidate]:
        """Yield each pending child once it has its final status."""
        for child in children:
            self.begin(child)
        seen: ChainMap[str, str] = ChainMap({}, self.population.artifacts)
        scorings: list[tuple[Candidate, Work[_Stages]]] = []
        for child in children:
            if child.status != "pending":
                if child.artifact_hash:
                    seen.setdefault(child.artifact_hash, child.duplicate_of or child.id)
                continue
            try:
                built = self.workers.result(self._builds.pop(child.id))
            except Lost as loss:
                yield self._lost(child, loss)
                continue
            child = attrs.evolve(child, artifact_hash=built.artifact_hash)
            first = (
                seen.setdefault(built.artifact_hash, child.id) if built.artifact_hash else child.id
            )
            if first != child.id:
                yield duplicate(child, first, "artifact")
            else:
                scorings.append((child, self._score(child, built)))
        for child, work in scorings:
            try:
                yield _concluded(child, *self.workers.result(work))
            except Lost as loss:
                yield self._lost(child, loss)

    def audited(self, children: Sequence[Candidate]) -> Iterator[Candidate]:
        """Yield each child that a Red Queen search is due to audit, once it has its audit."""
        config = self.population.config
        started = [
            (child, self.workers.submit(audit_of, self.scoring, child, config.entry, config.seed))
            for child in self.population.due_an_audit(children)
            if child.audit is None
        ]
        for child, work in started:
            assert child.evaluation is not None
            try:
                audit = self.workers.result(work)
            except Lost as loss:
                cause = f"the audit did not finish: {loss.cause}"
                audit = unaudited(cause, claimed=child.evaluation.fitness)
            yield attrs.evolve(child, evaluation=attrs.evolve(child.evaluation, audit=audit))

    def _score(self, child: Candidate, built: Built) -> Work[_Stages]:
        config = self.population.config
        screen_first, bar = False, None
        if config.evaluation.cascade and child.island is not None:
            island = self.population.islands[child.island]
            screen_first, bar = True, island.bar(config.evaluation.promote_if)
        streams = _streams(config.seed, child)
        return self.workers.submit(cascade, self.scoring, built, screen_first, bar, streams)

    def _lost(self, child: Candidate, loss: Lost) -> Candidate:
        return _concluded(child, None, lost_evaluation(self.scoring, "full", loss))


def audit_of(scoring: Scoring, candidate: Candidate, entry: str, run_seed: int) -> Audit:
    """Audit a stored score, with the program built just as the search built it."""
    assert candidate.evaluation is not None
    streams = _streams(run_seed, candidate)
    program, claimed, scored_hash = candidate.program, candidate.evaluation, candidate.artifact_hash
    return examine(scoring, program, entry, _BUILT_STAGES, streams, claimed, scored_hash)


def _streams(run_seed: int, candidate: Candidate) -> Streams:
    return Streams.from_seed(run_seed).branch("evaluate", candidate.id)


def _concluded(child: Candidate, screen: Evaluation | None, last: Evaluation | None) -> Candidate:
    child = attrs.evolve(child, screen=screen, evaluation=last)
    if last is None:
        return attrs.evolve(child, status="screened_out", reason="its screen fell below the bar")
    return attrs.evolve(child, status=last.status, reason=last.reason)
