"""Jobs, run in the background one at a time, as on a real device."""

import concurrent.futures
import functools
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from qassay import Backend, Job, JobFailed, Record
from qassay.terminal import say
from qassay_lab._log import Log
from qassay_lab._records import StoredRecord

PAUSES_S = (0.05, 15.0)
"""The first and the longest, between two questions about a job that waits in a queue."""

Result = StoredRecord | str
"""The record, or the reason why there is none."""


class _Suspended(Exception):
    """The job is left as it is, for a resumed trial to find."""


@attrs.frozen
class _Started:
    action: Any
    clock_s: float
    result: concurrent.futures.Future[Result]


class Jobs:
    def __init__(
        self, folder: Path, log: Log, backend: Backend, on_fault: Callable[[BaseException], str]
    ) -> None:
        self._folder = folder
        self._log = log
        self._backend = backend
        self._on_fault = on_fault
        self._worker = concurrent.futures.ThreadPoolExecutor(1, "qassay-jobs")
        self._recorder = concurrent.futures.ThreadPoolExecutor(1, "qassay-records")
        self._unrecorded = threading.Semaphore(2)  # bounds the records that wait in memory
        self._started: dict[str, _Started] = {}
        self._stop = threading.Event()
        self._suspending = False

    def __contains__(self, job: str) -> bool:
        return job in self._started

    def start(self, job: str, action: Any, clock_s: float, handle: str | None = None) -> None:
        """Queue a job. With a handle, the backend has it already."""
        # The next job runs while this one's record goes to the disk.
        running = self._worker.submit(self._run, job, action, clock_s, handle)
        result = self._recorder.submit(self._record, job, running)
        self._started[job] = _Started(action, clock_s, result)

    def remember(self, job: str, action: Any, clock_s: float, result: Result) -> None:
        """Take in a job that ended before a restart."""
        self._started[job] = _Started(action, clock_s, concurrent.futures.Future())
        self._started[job].result.set_result(result)

    def result(self, job: str, wait_s: float | None) -> Result | None:
        """None while the job still runs."""
        try:
            return self._started[job].result.result(wait_s)
        except TimeoutError:
            return None

    def finished(self, *, wait: bool = True) -> dict[str, Job]:
        """The jobs that gave a record."""
        jobs = {}
        for job, started in list(self._started.items()):
            if isinstance(stored := self.result(job, None if wait else 0), StoredRecord):
                load = functools.partial(stored.load, self._folder)
                jobs[job] = Job(job, started.action, stored.taken_at(started.clock_s), load)
        return jobs

    def withdraw(self) -> None:
        """Let a job that is being computed finish, and fail those that wait."""
        self._stop.set()
        self.finished()
        self._stop.clear()

    def close(self, *, suspend: bool = False) -> None:
        """No Ctrl-C cuts this short: a job that outlived it would write to an unlocked folder."""
        self._suspending = suspend
        self._stop.set()
        for job, started in list(self._started.items()):
            while not started.result.done():
                try:
                    concurrent.futures.wait([started.result])
                except KeyboardInterrupt:
                    say(f"Waiting for {job} to stop. Only kill -9 will abandon it.", err=True)
        self._worker.shutdown()
        self._recorder.shutdown()

    def _run(self, job: str, action: Any, clock_s: float, handle: str | None) -> Record:
        self._unrecorded.acquire()
        if handle is None:
            if self._stop.is_set():
                self._give_up("before this job began")
            handle = self._backend.submit(action, clock_s, job)
            if self._backend.live:
                self._log.append("submitted", job=job, handle=handle)
        pause_s, longest_s = PAUSES_S
        while (record := self._backend.result(handle, action)) is None:
            if self._stop.is_set():
                self._give_up("while this job waited, so it was cancelled", handle)
            self._stop.wait(pause_s)  # and then one more look, since the job is paid for
            pause_s = min(1.5 * pause_s, longest_s)
        return record

    def _give_up(self, when: str, handle: str | None = None) -> None:
        if self._suspending:
            raise _Suspended
        if handle is not None:
            self._backend.cancel(handle)
        raise JobFailed(f"The trial ended {when}.")

    def _record(self, job: str, running: concurrent.futures.Future[Record]) -> Result:
        try:
            stored = StoredRecord.write(self._folder, running.result())
            self._log.append("record", job=job, record=stored)
            return stored
        except _Suspended:
            return "The trial was suspended."
        except JobFailed as failure:
            reason, by_fault = str(failure)[:2000], False
        except (Exception, SystemExit) as error:  # noqa: BLE001
            reason, by_fault = self._on_fault(error), True
        finally:
            self._unrecorded.release()
        try:
            self._log.append("job_failed", job=job, reason=reason, by_fault=by_fault)
        except OSError as error:
            self._on_fault(error)
        return reason
