"""Turns proposals into candidates, and candidates into evaluated ones.

Work runs in parallel, but every decision is taken in the candidates' order, from what was known
when the generation began. So the number of workers cannot change a result.
"""

from collections import ChainMap
from collections.abc import Iterator, Sequence

import attrs

import qassay
from qassay import Brood, Proposal, Region, Stage
from qassay_discovery._evaluation import Built, build, cascade
from qassay_discovery._population import Population
from qassay_discovery._records import Candidate, Evaluation
from qassay_discovery._scoring import Scoring
from qassay_kit_workers import Lost, Work, Workers

MAX_PROGRAM_CHARACTERS = 2**20
BUILT_STAGES: tuple[Stage, ...] = ("full", "screen")
Stages = tuple[Evaluation | None, Evaluation | None]


def program_hash(program: str) -> str:
    """Blind to line ends and trailing spaces."""
    return qassay.digest("\n".join(line.rstrip() for line in program.rstrip().splitlines()))


def evaluation_streams(run: qassay.Streams, candidate: str) -> qassay.Streams:
    return run.branch("evaluate", candidate)


def children_of(
    brood: Brood, proposals: Sequence[Proposal], population: Population
) -> list[Candidate]:
    """Pending candidates, but for those that are invalid or repeat a program."""
    seen: ChainMap[str, str] = ChainMap({}, population.programs)
    children = []
    for request, proposal in zip(brood.requests, proposals, strict=True):
        program = (proposal.program or "").replace("\r\n", "\n")
        kept = program[:MAX_PROGRAM_CHARACTERS]
        child = Candidate(
            id=request.id,
            generation=brood.generation,
            island=population.island_of(request.id),
            parent=request.parent.id,
            inspirations=tuple(elite.id for elite in request.inspirations),
            program_hash=program_hash(program),
            **attrs.asdict(attrs.evolve(proposal, program=kept), recurse=False),
        )
        if proposal.program is None:
            child = attrs.evolve(child, status="invalid", reason=proposal.rationale)
        elif len(program) > MAX_PROGRAM_CHARACTERS:
            child = attrs.evolve(child, status="invalid", reason="the program is over 1 MiB")
        elif not Region.of(request.parent.program).surrounds(program):
            child = attrs.evolve(child, status="invalid", reason="the edit is outside the region")
        elif (first := seen.setdefault(child.program_hash, child.id)) != child.id:
            child = _duplicate(child, first, "program")
        children.append(child)
    return children


@attrs.frozen
class Examiner:
    scoring: Scoring
    population: Population
    workers: Workers

    def examine(self, children: Sequence[Candidate]) -> Iterator[Candidate]:
        """Yield each pending child once it has its final status."""
        builds = {child.id: self._start(child) for child in children if child.status == "pending"}
        seen: ChainMap[str, str] = ChainMap({}, self.population.artifacts)
        scorings: list[tuple[Candidate, Work[Stages]]] = []
        for child in children:
            if child.status != "pending":
                if child.artifact_hash:
                    seen.setdefault(child.artifact_hash, child.duplicate_of or child.id)
                continue
            try:
                built = self.workers.result(builds.pop(child.id))
            except Lost as loss:
                yield self._lost(child, loss)
                continue
            child = attrs.evolve(child, artifact_hash=built.artifact_hash)
            first = (
                seen.setdefault(built.artifact_hash, child.id) if built.artifact_hash else child.id
            )
            if first != child.id:
                yield _duplicate(child, first, "artifact")
            else:
                scorings.append((child, self._score(child, built)))
        for child, work in scorings:
            try:
                yield _concluded(child, *self.workers.result(work))
            except Lost as loss:
                yield self._lost(child, loss)

    def _start(self, child: Candidate) -> Work[Built]:
        entry, streams = self.population.config.entry, self._streams(child)
        return self.workers.submit(build, self.scoring, child.program, entry, BUILT_STAGES, streams)

    def _score(self, child: Candidate, built: Built) -> Work[Stages]:
        rules = self.population.config.evaluation
        screen_first, bar = False, None
        if rules.cascade and child.island is not None:
            screen_first, bar = True, self.population.islands[child.island].bar(rules.promote_if)
        streams = self._streams(child)
        return self.workers.submit(cascade, self.scoring, built, screen_first, bar, streams)

    def _streams(self, child: Candidate) -> qassay.Streams:
        return evaluation_streams(self.population.streams, child.id)

    def _lost(self, child: Candidate, loss: Lost) -> Candidate:
        return _concluded(child, None, lost_evaluation(self.scoring, "full", loss))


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


def _duplicate(child: Candidate, first: str, what: str) -> Candidate:
    reason = f"the same {what} as {first}"
    return attrs.evolve(child, status="duplicate", duplicate_of=first, reason=reason)


def _concluded(child: Candidate, screen: Evaluation | None, last: Evaluation | None) -> Candidate:
    child = attrs.evolve(child, screen=screen, evaluation=last)
    if last is None:
        return attrs.evolve(child, status="screened_out", reason="its screen fell below the bar")
    return attrs.evolve(child, status=last.status, reason=last.reason)
