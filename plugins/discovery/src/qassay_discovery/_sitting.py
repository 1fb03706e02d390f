"""One sitting of a run, new or resumed: what it stores, what it tells observers, when it ends."""

import itertools
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

import attrs

import qassay
from qassay import Events, Mutator, OutOfBudget, SearchContext
from qassay_discovery._config import RunConfig
from qassay_discovery._events import Audited, Evaluated, Notice, Progress
from qassay_discovery._population import Population
from qassay_discovery._records import Candidate, Run, StopReason
from qassay_discovery._scoring import Scoring
from qassay_discovery._scribe import Scribe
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


class Sitting:
    """The caller holds the folder's lock."""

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
        self.workers = workers
        self.events = Events(observers)
        self.population = Population(config, scoring.evaluator.rubric, store.exploit_ids())
        self.children: dict[str, Candidate] = {}
        """The generation in hand, by id."""
        self._scribe = Scribe(store)
        self._began = time.monotonic() - run.wall_s
        self._ended: StopReason | None = None

    @property
    def status(self) -> Any:
        return _STATUS.get(self._ended, "completed") if self._ended else "running"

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
                self.children = {candidate.id: candidate for candidate in group}
        if self.population.generation != self.run.generation:
            raise qassay.InputError(f"{self.store.path} has lost some of its candidates' files.")

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Write the run now, and again with its champion however the block ends."""
        self._summarise()
        self.store.write_run(self.run)
        self.events.emit(Progress(self.store.path, self.run))
        try:
            yield
        except BaseException as error:
            self._end("interrupted" if isinstance(error, KeyboardInterrupt) else "error")
            raise
        finally:
            self.workers.stop()
            with closing(self._scribe):
                self._scribe.flush()  # if this raises, run.json stays at what was stored
            if self.run.champion:
                self.store.write_champion(self.store.candidate(self.run.champion.id))
            self.store.write_run(
                attrs.evolve(self.run, status=self.status, stop_reason=self._ended)
            )
            self.store.pause_request.unlink(missing_ok=True)

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        """A pause, the clock or a mutator's spent budget ends the block, even in mid-generation."""
        self.workers.checkpoint = self._while_waiting
        try:
            yield
        except _Stop as stop:
            self.workers.stop()
            self._end(stop.reason)
        except OutOfBudget as out:
            self._end(out.budget)
        self.workers.checkpoint = lambda: None
        self._scribe.flush()

    def is_over(self) -> bool:
        if reason := self.population.stop_reason():
            self._end(reason)
        else:
            self._checkpoint()
        return reason is not None

    def keep(self, child: Candidate) -> None:
        self._scribe.candidate(child)
        self.children[child.id] = child
        if child.status != "pending":
            self.events.emit(Evaluated(child))

    def keep_audited(self, child: Candidate) -> None:
        self._scribe.audited(child, self.run)
        self.children[child.id] = child
        self.events.emit(Audited(child))

    def archive(self) -> None:
        finished, self.children = list(self.children.values()), {}
        self.population.absorb(finished)
        self._summarise()
        self._scribe.run(self.run)
        self.events.emit(Progress(self.store.path, self.run))

    def notify(self, text: str) -> None:
        if text not in self.run.notices and len(self.run.notices) < MAX_NOTICES:
            self.run = attrs.evolve(self.run, notices=(*self.run.notices, text))
        self.events.emit(Notice(text))

    def _summarise(self) -> None:
        wall_s = time.monotonic() - self._began
        before = self.run.champion
        self.run = attrs.evolve(self.population.summarised(self.run), wall_s=wall_s)
        if before and before.promoted and self.run.champion != before:
            self.notify(f"The search goes on, so the promotion of {before.id} has ended.")

    def _end(self, reason: StopReason) -> None:
        """Count the part of a generation that was cut short, and stop any mutator's threads."""
        earlier, self._ended = self._ended, reason
        if earlier is None:
            self.population.count(self.children.values())
            self._summarise()

    def _while_waiting(self) -> None:
        self._scribe.catch_up()
        self._checkpoint()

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
