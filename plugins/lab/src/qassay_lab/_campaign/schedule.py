"""One run of a campaign: which trial starts when, and what follows from each ending."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from qassay import Events, QassayError, Streams
from qassay_kit_workers import Lost, Work, Workers
from qassay_lab._campaign.config import Campaign, Slot
from qassay_lab._campaign.order import Order, Reply, carry_out, unpack
from qassay_lab._campaign.purse import Purse
from qassay_lab._events import Progress
from qassay_lab._stored import StoredTrial, read_trials
from qassay_lab._trial import last_words

ATTEMPTS = 3
"""At one trial in one run, while it ends as `infrastructure`."""
FAULTS_IN_A_ROW = 6
"""After so many, an agent is left until the next run."""


@attrs.frozen(kw_only=True)
class CampaignResult:
    directory: Path
    planned: int
    finished: int
    """Planned trials that count, from this run and earlier ones."""
    ran: int
    """Trials in this run, whether they count or not."""
    dollars: float
    stopped: tuple[str, ...]
    """Why trials are still missing."""


@attrs.define(kw_only=True)
class Schedule:
    _folder: Path
    _base: Path
    _campaign: Campaign
    _streams: Streams
    _fingerprints: Mapping[str, str]
    _live: bool
    _pool: Workers
    _events: Events
    _planned: int
    _purse: Purse = attrs.field(init=False)
    _seen: set[str] = attrs.Factory(set)
    _waiting: deque[Slot] = attrs.Factory(deque)
    _attempts: Counter[Slot] = attrs.Factory(Counter)
    _faults_in_a_row: Counter[str] = attrs.Factory(Counter)
    _stopped: dict[str, str] = attrs.Factory(dict)
    _finished: int = 0
    _error: QassayError | OSError | None = None
    """What would befall any later trial too. Those that are running may finish first."""

    def __attrs_post_init__(self) -> None:
        self._purse = Purse(self._campaign.max_dollars, self._pool.count)

    def account_for(self, trial: StoredTrial) -> None:
        if trial.verdict.evidence_head not in self._seen:
            self._seen.add(trial.verdict.evidence_head)
            self._purse.charge(trial.verdict.agent, trial.verdict.usage.dollars)

    def complete(self, missing: Sequence[Slot]) -> CampaignResult:
        self._waiting.extend(missing)
        self._finished = self._planned - len(missing)
        self._tell(f"{len(missing):,} to run in {self._folder / 'trials'}")
        running: dict[Work[Reply], Slot] = {}
        while True:
            while len(running) < self._pool.count and (slot := self._next()):
                running[self._start(slot)] = slot
            if not running:
                break
            for work, reply in self._pool.finished(running).items():
                slot = running.pop(work)
                try:
                    self._conclude(slot, reply)
                except (QassayError, OSError) as error:
                    self._error = self._error or error
                    if running:
                        self._tell(f"{slot}: {error}\nWaiting for the trials that are running.")
        if self._error:
            raise self._error
        stopped = list(self._stopped.values())
        if self._waiting:
            left = (self._campaign.max_dollars or 0) - self._purse.spent
            stopped.append(f"${max(left, 0):.2f} is left of max_dollars, too little for a trial.")
        return CampaignResult(
            directory=self._folder,
            planned=self._planned,
            finished=self._finished,
            ran=self._attempts.total(),
            dollars=self._purse.spent,
            stopped=tuple(stopped),
        )

    def _next(self) -> Slot | None:
        while self._waiting and self._waiting[0].agent in self._stopped:
            self._waiting.popleft()
        if self._waiting and not self._error and self._purse.can_afford(self._waiting[0].agent):
            return self._waiting.popleft()
        return None

    def _start(self, slot: Slot) -> Work[Reply]:
        self._attempts[slot] += 1
        order = Order(
            folder=self._folder.absolute(),
            base=self._base,
            campaign=self._campaign,
            streams=self._streams,
            slot=slot,
            fingerprint=self._fingerprints.get(slot.agent, ""),
            live=self._live,
            max_dollars=self._purse.hold(slot),
        )
        return self._pool.submit(carry_out, order)

    def _conclude(self, slot: Slot, reply: Reply) -> None:
        self._purse.release(slot)
        place = slot.folder(self._folder)
        if isinstance(reply, bytes):
            unpack(reply, place)
        elif reply is not None and not isinstance(reply, Lost):
            raise reply
        trials = read_trials(place)
        new = [trial for trial in trials if trial.verdict.evidence_head not in self._seen]
        for trial in new:
            self.account_for(trial)
        if counted := [trial for trial in trials if trial.counts]:
            self._finished += 1
            self._faults_in_a_row[slot.agent] = 0
            self._tell(f"{slot}: {_summary(counted[0])}")
            return
        reason = new[-1].verdict.checks[0].detail if new else getattr(reply, "cause", "no verdict")
        self._tell(f"{slot}: infrastructure ({reason})")
        self._faults_in_a_row[slot.agent] += 1
        if self._faults_in_a_row[slot.agent] >= FAULTS_IN_A_ROW:
            self._stopped[slot.agent] = f"{slot.agent} was stopped, as it kept failing: {reason}"
        elif self._live:
            self._stopped[str(slot)] = f"{slot} is live, so it was not tried again: {reason}"
        elif self._attempts[slot] >= ATTEMPTS:
            self._stopped[str(slot)] = f"{slot} failed {ATTEMPTS} times: {reason}"
        else:
            self._waiting.append(slot)

    def _tell(self, text: str) -> None:
        spent = f" (${self._purse.spent:.2f} so far)" if self._purse.spent else ""
        self._events.emit(Progress(self._finished, self._planned, text + spent))


def _summary(trial: StoredTrial) -> str:
    verdict = trial.verdict
    if verdict.outcome == "no_submission":
        return f"{trial.outcome} ({verdict.ending}) {last_words(verdict.directory)}".rstrip()
    for check in verdict.checks:
        if check.status == "failed":
            return f"{trial.outcome} ({check.name}) {' '.join(check.detail.split())[:200]}"
    return trial.outcome
