"""An executor that outlives its workers: work that kills or hangs one is lost, and no other."""

import concurrent.futures
import time
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import BrokenExecutor, Executor, Future
from typing import Any, Generic, TypeVar

import attrs

import qassay

T = TypeVar("T")
PATIENCE_S = 1800.0
"""The last resort. Evaluators bound their own work, and the sandbox bounds a program's."""
POLL_S = 0.1


class Lost(qassay.QassayError):
    """A piece of work killed its worker twice, or never finished."""

    def __init__(self, reason: str, clock_limited: bool = False) -> None:
        super().__init__(reason, "If memory ran out, resume with fewer concurrent evaluations.")
        self.clock_limited = clock_limited


@attrs.frozen
class Work(Generic[T]):
    function: Callable[..., T]
    arguments: tuple[Any, ...]
    future: Future[T]


@attrs.define
class Workers:
    kind: str
    count: int
    options: Mapping[str, Any]
    checkpoint: Callable[[], None] = lambda: None
    """Called while waiting. It raises if the search must stop."""
    _executor: Executor | None = None

    def submit(self, function: Callable[..., T], *arguments: Any) -> Work[T]:
        if self._executor is None:
            self._executor = qassay.load(
                "executors", self.kind, workers=self.count, options=self.options
            )
        try:
            future = self._executor.submit(function, *arguments)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        return Work(function, arguments, future)

    def result(self, work: Work[T]) -> T:
        try:
            return self._wait(work.future)
        except (BrokenExecutor, concurrent.futures.CancelledError):
            self.stop()
        # Any of the work in hand may have killed the worker. Run alone, this answers for itself.
        try:
            return self._wait(self.submit(work.function, *work.arguments).future)
        except BrokenExecutor:
            self.stop()
            raise Lost("the worker's process died") from None

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        return [self.result(work) for work in [self.submit(function, item) for item in items]]

    def stop(self) -> None:
        """End the workers now. Later work starts new ones."""
        executor, self._executor = self._executor, None
        if executor is not None and hasattr(executor, "terminate_workers"):
            executor.terminate_workers()
        elif executor is not None:
            executor.shutdown(wait=False, cancel_futures=True)

    def _wait(self, future: Future[T]) -> T:
        deadline = time.monotonic() + PATIENCE_S
        while not future.done():
            self.checkpoint()
            if time.monotonic() > deadline:
                self.stop()
                raise Lost(f"the worker gave no result in {PATIENCE_S:g} s", clock_limited=True)
            concurrent.futures.wait([future], POLL_S)
        return future.result()
