"""Hands each of the vendor's jobs over once, and never keeps the lab waiting long."""

import contextlib
import functools
import time
from collections.abc import Sequence
from typing import Any

import attrs

from qassay import JobFailed, QassayError
from qassay_kit_vendors._line import Line, Stuck
from qassay_kit_vendors._trouble import Backoff, Trouble
from qassay_kit_vendors._vendor import Machine

TAG_PREFIX = "qassay-"
LONGEST_WAIT_S = 5.0
"""Within one call from the lab, which cannot heed Ctrl-C or its time limit until that returns."""


@attrs.define
class _Retry:
    backoff: Backoff
    deadline: float
    not_before: float = 0.0


@attrs.define
class Outbox:
    """A job goes by the vendor's id or, if it had none when its handle was made, by its tag."""

    _name: str
    _machine: Machine
    _line: Line
    _ids: dict[str, str] = attrs.Factory(dict)
    _retries: dict[str, _Retry] = attrs.Factory(dict)

    def hand_over(self, job: str, programs: Sequence[Any], shots: int, until: float) -> str | None:
        """The vendor's id; or None if, at the time `until`, it must still be tried again."""
        if not job.startswith(TAG_PREFIX) or job in self._ids:
            return self._ids.get(job, job)
        options, now = self._line.options, time.monotonic()
        fresh = _Retry(Backoff(options.backoff_s), now + options.patience_s)
        retry = self._retries.setdefault(job, fresh)
        if now < retry.not_before:
            return None

        def attempt() -> str:
            # An earlier attempt, or an earlier process, may have arrived without our hearing so.
            return self._machine.find(job) or self._machine.send(job, programs, shots)

        try:
            wait_s = min(until, retry.deadline) - now
            self._ids[job] = self._line.insist(attempt, wait_s, retry.backoff)
        except Stuck as stuck:
            retry.not_before = time.monotonic() + stuck.pause_s
            if stuck.trouble is Trouble.PASSING and retry.not_before <= retry.deadline:
                return None
            del self._retries[job]
            if stuck.trouble is Trouble.REFUSED:
                raise JobFailed(f"{self._name} refused the job. {stuck}") from None
            raise QassayError(
                f"A job could not be handed to {self._name}. {stuck}",
                f"If it did arrive, the vendor lists it as {job}.",
            ) from None
        del self._retries[job]
        return self._ids[job]

    def withdraw(self, jobs: Sequence[str]) -> None:
        until = time.monotonic() + min(self._line.options.patience_s, LONGEST_WAIT_S)
        for job in jobs:
            # Vendors refuse to cancel a job that has just ended, and that is no fault.
            with contextlib.suppress(Stuck, JobFailed, QassayError):
                self._line.insist(functools.partial(self._cancel, job), until - time.monotonic())

    def _cancel(self, job: str) -> None:
        is_tag = job.startswith(TAG_PREFIX)
        if job_id := (self._ids.get(job) or self._machine.find(job) if is_tag else job):
            self._machine.cancel(job_id)
