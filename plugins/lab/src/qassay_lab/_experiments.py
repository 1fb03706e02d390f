"""Requests to the device: each is checked, then charged, then logged, then run."""

import itertools
from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from typing import Any

import qassay
from qassay import Backend, Cost, Qtype
from qassay_lab._budget import Budget
from qassay_lab._history import History, content_of
from qassay_lab._jobs import Jobs, Result
from qassay_lab._log import AGENTS_JOB, GRADERS_JOB, Log
from qassay_lab._records import StoredRecord
from qassay_lab._tools import Refused

SETTLING_S = 0.5
"""Time for a backend to say that a job from before a restart has failed."""


class Experiments:
    """`price` and `result` are safe from any thread; the rest need the lab's lock."""

    def __init__(
        self, qtype: Qtype, spec: Any, backend: Backend, budget: Budget, jobs: Jobs, log: Log
    ) -> None:
        self.backend = backend
        self.jobs = jobs
        self.clock_s = 0.0
        self._qtype = qtype
        self._names = {kind: name for name, kind in qtype.actions.items()}
        self._spec = spec
        self._budget = budget
        self._log = log
        self._count = 0
        self._failed_before: set[str] = set()
        self._paid_for: defaultdict[str, deque[str]] = defaultdict(deque)

    @property
    def repeatable(self) -> list[str]:
        """Jobs from before a restart, each of which an equal request gets once more, free."""
        return sorted(job for jobs in self._paid_for.values() for job in jobs)

    def price(self, action: Any) -> Cost:
        """Raises `Invalid` for what the device or its backend cannot do."""
        cost = self._qtype.cost(self._spec, action)
        self.backend.check(action)
        return Cost({**cost.resources, "jobs": 1}, cost.duration_s)

    def start(self, action: Any, cost: Cost) -> tuple[str, Mapping[str, float]]:
        """The job, and what was charged for it."""
        earlier = self._paid_for.get(self.content(action)) if self._paid_for else None
        while earlier:
            job = earlier.popleft()
            if not isinstance(self.jobs.result(job, SETTLING_S), str):
                return job, {}
        self._budget.charge(cost.resources)
        self._count += 1
        job = f"{AGENTS_JOB}{self._count:04d}"
        self._run(job, action, cost)
        return job, cost.resources

    def result(self, job: str, wait_s: float | None) -> Result | None:
        if job not in self.jobs or not job.startswith(AGENTS_JOB):
            last = f"The last is {AGENTS_JOB}{self._count:04d}."
            raise Refused(f"There is no job {job!r}. {last if self._count else 'None has run.'}")
        return self.jobs.result(job, wait_s)

    def run_for_grader(self, actions: Sequence[Any]) -> None:
        """These jobs are outside the agent's budget. One that fails leaves no fair verdict."""
        names = (f"{GRADERS_JOB}{number:04d}" for number in itertools.count(1))
        untried = (job for job in names if job not in self._failed_before)
        for action, job in zip(actions, untried, strict=False):
            if job not in self.jobs:
                self._run(job, action, self.price(action))
            if isinstance(reason := self.jobs.result(job, None), str):
                raise qassay.JobFailed(f"the grader's {job} gave no record: {reason}")

    def restore(self, history: History) -> None:
        """Take in the jobs from before a restart, and go on with those that had not ended."""
        for job, logged in history.jobs.items():
            action: Any = qassay.parse(self._qtype.actions[logged.action], logged.arguments)
            self.clock_s = logged.clock_s + self._qtype.cost(self._spec, action).duration_s
            if job.startswith(AGENTS_JOB):
                self._count += 1
                self._budget.add(logged.cost)
                self._paid_for[self.content(action)].append(job)
            if logged.failure:
                self._failed_before.add(job)
            if result := StoredRecord.of(logged.record) if logged.record else logged.failure:
                self.jobs.remember(job, action, logged.clock_s, result)
            else:
                self.jobs.start(job, action, logged.clock_s, logged.handle)

    def _run(self, job: str, action: Any, cost: Cost) -> None:
        self._log.append(
            "job",
            job=job,
            action=self._names[type(action)],
            arguments=action,
            cost=cost.resources,
            clock_s=self.clock_s,
        )
        self.jobs.start(job, action, self.clock_s)
        self.clock_s += cost.duration_s

    def content(self, action: Any) -> str:
        return content_of(self._names[type(action)], action)
