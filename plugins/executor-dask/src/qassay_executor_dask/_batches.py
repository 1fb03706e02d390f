"""Sends short calls several at a time, since each of Dask's tasks costs some milliseconds."""

import functools
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, Future
from typing import Any

import attrs

BATCH_S = 0.06
Results = list[tuple[Any, float]]
"""Each call's value, and the seconds that it took."""


@attrs.frozen
class _Call:
    work: functools.partial[Any]
    future: Future[Any]


class Batches:
    """One task at a time for each worker, holding one call, or several if their like were short.

    Given more, Dask would deal them out in advance, and one worker could be left with the slowest.
    """

    def __init__(self, send: Callable[[Callable[[], Results]], Future[Results]], workers: int):
        self._send = send
        self._idle = workers
        self._waiting: deque[_Call] = deque()
        self._seconds: dict[str, float] = {}
        """A running mean for each function."""
        self._lock = threading.RLock()

    def submit(self, work: functools.partial[Any]) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        with self._lock:
            self._waiting.append(_Call(work, future))
            self._dispatch()
        return future

    def _dispatch(self) -> None:
        while self._waiting and self._idle > 0:
            size, seconds = 0, 0.0
            for call in self._waiting:
                seconds += self._seconds.get(_name(call), BATCH_S)
                size += size == 0 or seconds <= BATCH_S
                if seconds >= BATCH_S:
                    break
            self._start([self._waiting.popleft() for _ in range(size)])

    def _start(self, batch: Sequence[_Call]) -> None:
        self._idle -= 1
        sent = self._send(functools.partial(_timed, [call.work for call in batch]))
        sent.add_done_callback(functools.partial(self._finish, batch))

    def _finish(self, batch: Sequence[_Call], sent: Future[Results]) -> None:
        with self._lock:
            self._idle += 1
            error = sent.exception()
            for index, call in enumerate(batch):
                if error is None:
                    value, seconds = sent.result()[index]
                    before = self._seconds.get(_name(call), seconds)
                    self._seconds[_name(call)] = 0.75 * before + 0.25 * seconds
                    call.future.set_result(value)
                elif len(batch) == 1 or isinstance(error, BrokenExecutor):
                    call.future.set_exception(error)
                else:
                    self._start([call])  # alone, each shows whether the error was its own
            self._dispatch()


def _name(call: _Call) -> str:
    return getattr(call.work.func, "__qualname__", "")


def _timed(calls: Sequence[Callable[[], Any]]) -> Results:
    results = []
    for call in calls:
        start = time.perf_counter()
        results.append((call(), time.perf_counter() - start))
    return results
