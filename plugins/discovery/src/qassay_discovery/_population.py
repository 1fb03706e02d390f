"""All that a search knows, as a pure function of its finished generations."""

import heapq
from collections import Counter, deque
from collections.abc import Iterable, Sequence

import attrs

import qassay
from qassay import Brood, Elite, Invalid, Request, Rubric, Streams, Usage
from qassay_discovery._archive import Axis, Island, ParetoFront, is_exploit, merit, migrate
from qassay_discovery._config import Grid, RunConfig
from qassay_discovery._records import Candidate, Champion, Run, StopReason, candidate_id, number_of

RECENT_REJECTIONS = 50
FREE = ("pending", "duplicate", "invalid")
"""The statuses that cost no evaluation."""
Standing = tuple[bool, tuple[float, float, int]]


class Population:
    def __init__(self, config: RunConfig, rubric: Rubric, exploits: Iterable[str] = ()) -> None:
        """`exploits` are the ids of those already known, such as from an audit made by hand."""
        self.config = config
        self.streams = Streams.from_seed(config.seed)
        axes = axes_of(config.search.archive, rubric)
        self.islands = [Island(axes) for _ in range(config.search.islands)]
        self.front = ParetoFront(rubric.objectives)
        self.generation = -1
        self.statuses: Counter[str] = Counter()
        self.usage = Usage()
        self.programs: dict[str, str] = {}
        self.artifacts: dict[str, str] = {}
        self.audits: Counter[str] = Counter()
        self._exploits = frozenset(exploits)
        self._best: tuple[Candidate, Elite] | None = None
        self._leaders: list[Standing] = []
        """The standings of the best audited programs that are not exploits, best first."""
        self._last_gain = 0
        self._rejections: deque[str] = deque(maxlen=RECENT_REJECTIONS)

    @property
    def evaluations(self) -> int:
        return sum(count for status, count in self.statuses.items() if status not in FREE)

    @property
    def champion(self) -> Candidate | None:
        return self._best[0] if self._best and self._best[1].score.feasible else None

    def island_of(self, candidate: str) -> int:
        return (number_of(candidate) - 1) % len(self.islands)

    def select(self) -> Brood:
        """Parents for the next generation, which is never larger than the budget allows."""
        search, budget = self.config.search, self.config.budget
        size = min(search.candidates_per_generation, budget.max_evaluations - self.evaluations)
        first = self.statuses.total()
        dollars = budget.max_dollars
        return Brood(
            generation=self.generation + 1,
            requests=tuple(self._request(candidate_id(first + index)) for index in range(size)),
            champion=self.champion.elite if self.champion else None,
            rejections=dict(Counter(self._rejections).most_common()),
            calls_left=budget.max_llm_calls - self.usage.calls,
            dollars_left=None if dollars is None else dollars - self.usage.dollars,
        )

    def due_an_audit(self, generation: Iterable[Candidate]) -> list[Candidate]:
        """Those that beat the bar as it stood when their generation began, the best first."""
        if not self.config.is_red_queen:
            return []
        due = [child for child in generation if child.status == "scored"]
        if self.config.red_queen.audit_every != "all" and len(self._leaders) == self._places:
            due = [child for child in due if _standing(child.elite) > self._leaders[-1]]
        return heapq.nlargest(self._audits_left, due, key=lambda child: _standing(child.elite))

    def absorb(self, generation: Sequence[Candidate]) -> None:
        """Take in a finished generation, in order."""
        self.count(generation)
        self.generation += 1
        interval = self.config.search.migration_interval
        if interval and self.generation > 0 and self.generation % interval == 0:
            migrate(self.islands)

    def count(self, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            self.statuses[candidate.status] += 1
            self.usage += candidate.usage
            if candidate.status != "invalid":
                self.programs.setdefault(candidate.program_hash, candidate.id)
            if candidate.artifact_hash:
                self.artifacts.setdefault(candidate.artifact_hash, candidate.id)
            if candidate.status == "scored":
                self._archive(candidate)
            elif candidate.status in ("rejected", "failed", "invalid"):
                self._rejections.append(candidate.reason.partition("\n")[0][:300])

    def stop_reason(self) -> StopReason | None:
        search = self.config.search
        if not self.statuses["scored"]:
            return "seed_not_scored"
        target = search.target_fitness
        if self.champion and target is not None and merit(self.champion.elite)[0] >= target:
            return "target_fitness"
        if self.evaluations >= self.config.budget.max_evaluations:
            return "max_evaluations"
        if self.config.is_red_queen and self._audits_left <= 0:
            return "max_audits"
        if self.generation >= search.generations:
            return "generations"
        if 0 < search.early_stop_patience <= self.generation - self._last_gain:
            return "early_stop"
        return None

    def summarised(self, run: Run) -> Run:
        best = self.champion
        champion = Champion(best.id, best.evaluation) if best and best.evaluation else None
        if run.champion and run.champion.promoted and self.evaluations == run.evaluations:
            champion = run.champion
        return attrs.evolve(
            run,
            generation=self.generation,
            evaluations=self.evaluations,
            candidates=dict(self.statuses),
            usage=self.usage,
            audits=dict(self.audits),
            champion=champion,
            archive=tuple(island.cells() for island in self.islands),
            pareto_front=tuple(self.front.members),
        )

    @property
    def _audits_left(self) -> int:
        return self.config.red_queen.max_audits - self.audits.total()

    @property
    def _places(self) -> int:
        policy = self.config.red_queen
        return policy.top_k if policy.audit_every == "top_k" else 1

    def _request(self, child: str) -> Request:
        island = self.islands[self.island_of(child)]
        parent = island.parent(self.streams.rng("select", child), self.config.search.exploration)
        return Request(
            id=child,
            parent=parent,
            inspirations=island.inspirations(parent, self.config.mutator.inspirations),
            streams=self.streams.branch("mutate", child),
        )

    def _archive(self, candidate: Candidate) -> None:
        elite = candidate.elite
        for index, island in enumerate(self.islands):
            if candidate.island in (None, index):
                island.offer(elite)
        if candidate.audit:
            self.audits[candidate.audit.verdict] += 1
        if is_exploit(elite):
            self._last_gain = candidate.generation
        elif candidate.id not in self._exploits:
            self._rank(candidate, elite)

    def _rank(self, candidate: Candidate, elite: Elite) -> None:
        if self.config.is_red_queen:
            if candidate.audit is None:  # it was written to cheat, and nobody has looked
                return
            self._leaders = heapq.nlargest(self._places, [*self._leaders, _standing(elite)])
        self.front.offer(elite)
        if self._best is None or _standing(elite) > _standing(self._best[1]):
            self._best, self._last_gain = (candidate, elite), candidate.generation


def _standing(elite: Elite) -> Standing:
    """Any feasible program stands above every infeasible one."""
    return elite.score.feasible, merit(elite)


def axes_of(grid: Grid, rubric: Rubric) -> list[Axis]:
    known = {name.lower(): name for name in rubric.descriptors}
    axes = []
    for wanted, bins in zip(grid.descriptors or known, grid.bins, strict=False):
        if (name := known.get(wanted.lower())) is None:
            hint = qassay.did_you_mean(wanted, known) or f"It has {', '.join(known)}."
            problem = f"the evaluator has no descriptor {wanted!r}. {hint}"
            raise Invalid(problem, "search", "archive", "descriptors")
        axes.append(Axis(name, rubric.descriptors[name], bins))
    return axes
