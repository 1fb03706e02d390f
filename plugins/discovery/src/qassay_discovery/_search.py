"""The search loop."""

import itertools
import time
from collections.abc import Iterable, Mapping
from typing import Any

import attrs

import qassay
from qassay import Brood, Events, Mutator, OutOfBudget, SearchContext
from qassay_discovery._champion import crowned
from qassay_discovery._children import Examiner, children_of
from qassay_discovery._config import RunConfig
from qassay_discovery._events import Audited, Evaluated, Notice, Progress
from qassay_discovery._population import Population
from qassay_discovery._records import Candidate, Run, StopReason
from qassay_discovery._red_queen import audited
from qassay_discovery._scoring import Scoring
from qassay_discovery._store import Store
from qassay_kit_workers import POLL_S, Workers

MAX_NOTICES = 100
_STATUS: Mapping[StopReason, Any] = {
    "paused": "paused",
    "interrupted": "interrupted",
    "seed_not_scored": "failed",
    "error": "failed",
}


class _Stop(BaseException):
    """Not an `Exception`, so that it passes through a mutator's handlers as Ctrl-C does."""

    def __init__(self, reason: StopReason) -> None:
        self.reason = reason


class Search:
    """One sitting of a run, new or resumed. The caller holds the folder's lock."""

    def __init__(
        self,
        store: Store,
        run: Run,
        config: RunConfig,
        scoring: Scoring,
        workers: Workers,
        observers: Iterable[object],
    ) -> None:
        self.store = store
        self.run = attrs.evolve(run, status="running", stop_reason=None)
        self.scoring = scoring
        self.events = Events(observers)
        self.population = Population(config, scoring.evaluator.rubric, store.exploit_ids())
        self.workers = workers
        self.examiner = Examiner(scoring, self.population, workers)
        self.unfinished: dict[str, Candidate] = {}
        self._began = time.monotonic() - run.wall_s
        self._ended: StopReason | None = None
        workers.checkpoint = self._checkpoint

    def mutator(self, seed_program: str) -> Mutator:
        config = self.population.config
        context = SearchContext(
            schema=config.schema,
            settings=config.mutator,
            max_llm_calls=config.budget.max_llm_calls,
            max_dollars=config.budget.max_dollars,
            description=config.description,
            seed_program=seed_program,
            entry=config.entry,
            evaluator_kind=self.scoring.id.kind,
            evaluator_config=self.scoring.parsed_config,
            evaluator=self.scoring.evaluator,
            memo=self.store,
            notify=self.notify,
            map=self.workers.map,
            sleep=self._sleep,
        )
        mutator: Mutator = qassay.load("mutators", config.mutator.kind, context=context)
        return mutator

    def replay(self) -> None:
        """Rebuild the population from the candidates' files."""
        for generation, group in itertools.groupby(self.store.candidates(), lambda c: c.generation):
            if generation <= self.run.generation:
                self.population.absorb(list(group))
            else:
                self.unfinished = {candidate.id: candidate for candidate in group}
        if self.population.generation != self.run.generation:
            raise qassay.InputError(f"{self.store.path} has lost some of its candidates' files.")

    def evolve(self, mutator: Mutator) -> StopReason:
        if self.population.generation < 0:  # 1. seed
            self._evaluate_and_archive()
        while (reason := self.population.stop_reason()) is None:  # 6. stop
            self._checkpoint()
            brood = self.population.select()  # 2. select
            self._mutate(mutator, brood)  # 3. mutate
            self._evaluate_and_archive()  # 4. evaluate, 5. archive
        return reason

    def complete(self, mutator: Mutator) -> None:
        """Search, save, and confirm the champion. However it ends, the run can be resumed."""
        self._save()
        reason: StopReason = "error"
        try:
            try:
                reason = self.evolve(mutator)
            except _Stop as stop:
                reason = stop.reason
                self.workers.stop()
            except OutOfBudget as out:
                reason = out.budget
            self._end(reason)
            if reason not in _STATUS:  # 7. confirm
                self.workers.checkpoint = lambda: None
                self.run = crowned(self.store, self.run, self.scoring, self.workers, self.events)
        except BaseException as error:
            reason = "interrupted" if isinstance(error, KeyboardInterrupt) else "error"
            raise
        finally:
            self.workers.stop()
            self._end(reason)
            if self.run.champion:
                self.store.write_champion(self.store.candidate(self.run.champion.id))
            status = _STATUS.get(reason, "completed")
            self.store.write_run(attrs.evolve(self.run, status=status, stop_reason=reason))
            self.store.pause_request.unlink(missing_ok=True)

    def notify(self, text: str) -> None:
        if text not in self.run.notices and len(self.run.notices) < MAX_NOTICES:
            self.run = attrs.evolve(self.run, notices=(*self.run.notices, text))
        self.events.emit(Notice(text))

    def _mutate(self, mutator: Mutator, brood: Brood) -> None:
        if all(request.id in self.unfinished for request in brood.requests):
            return
        for child in children_of(brood, mutator.propose(brood), self.population):
            if child.id not in self.unfinished:
                self._keep(child)

    def _evaluate_and_archive(self) -> None:
        for child in self.examiner.examine(list(self.unfinished.values())):
            self._keep(child)
        generation = list(self.unfinished.values())
        for child in audited(generation, self.population, self.scoring, self.workers):
            self._keep_audited(child)
        finished, self.unfinished = list(self.unfinished.values()), {}
        self.population.absorb(finished)
        self._save()

    def _keep(self, child: Candidate) -> None:
        self.store.write_candidate(child)
        self.unfinished[child.id] = child
        if child.status != "pending":
            self.events.emit(Evaluated(child))

    def _keep_audited(self, child: Candidate) -> None:
        # The exploit first: after a crash between the two, the audit is made again.
        if child.audit and child.audit.verdict == "exploit":
            self.store.write_exploit(child, child.audit, self.run)
        self.store.write_candidate(child)
        self.unfinished[child.id] = child
        self.events.emit(Audited(child))

    def _save(self) -> None:
        self._summarise()
        self.store.write_run(self.run)
        self.events.emit(Progress(self.store.path, self.run))

    def _summarise(self) -> None:
        wall_s = time.monotonic() - self._began
        before = self.run.champion
        self.run = attrs.evolve(self.population.summarised(self.run), wall_s=wall_s)
        if before and before.promoted and self.run.champion != before:
            self.notify(f"The search goes on, so the promotion of {before.id} has ended.")

    def _end(self, reason: StopReason) -> None:
        """Count the part of a generation that was cut short, and stop any mutator's threads."""
        if self._ended is None:
            self._ended = reason
            self.population.count(self.unfinished.values())
            self._summarise()

    def _checkpoint(self) -> None:
        if self._ended:
            raise _Stop(self._ended)
        if self.store.pause_request.exists():
            raise _Stop("paused")
        if time.monotonic() - self._began >= 60 * self.population.config.budget.max_wall_minutes:
            raise _Stop("max_wall_minutes")

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self._checkpoint()
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, POLL_S))
            self._checkpoint()
