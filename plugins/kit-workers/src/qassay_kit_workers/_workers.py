"""An executor that outlives its workers: work that kills or hangs one is lost, and no other."""

import concurrent.futures
import itertools
import multiprocessing
import sys
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from typing import Any, Generic, Self, TypeVar

import attrs

import qassay

T = TypeVar("T")
Item = TypeVar("Item")
PATIENCE_S = 1800.0
"""The last resort of `result`. Evaluators bound their own work, and the sandbox a program's."""
POLL_S = 0.1


class Lost(qassay.QassayError):
    """A piece of work killed its worker, or never finished."""

    def __init__(self, reason: str, clock_limited: bool = False) -> None:
        remedy = "If memory ran out, try again with fewer workers."
        super().__init__(reason, f'{remedy} A script needs: if __name__ == "__main__":')
        self.clock_limited = clock_limited


@attrs.frozen(eq=False)
class Work(Generic[T]):
    function: Callable[..., T]
    arguments: tuple[Any, ...]
    future: Future[T]


@attrs.define
class Workers:
    """At most `count` workers of the named executor, started when they are first needed."""

    kind: str
    count: int
    options: Mapping[str, Any]
    cpu_bound: bool = True
    """If not, the work mostly waits, and there may be more workers than cores."""
    checkpoint: Callable[[], None] = lambda: None
    """Called while waiting. It raises if the work must stop."""
    _executor: Executor | None = None

    def __attrs_post_init__(self) -> None:
        process = multiprocessing.current_process()
        if process.name != "MainProcess" and multiprocessing.parent_process() is None:
            sys.exit(
                'A worker is importing your script. Put the work under: if __name__ == "__main__":'
            )
        qassay.find("executors", self.kind)

    def __enter__(self) -> Self:
        self._started()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def submit(self, function: Callable[..., T], *arguments: Any) -> Work[T]:
        try:
            future = self._started().submit(function, *arguments)
        except BrokenExecutor:
            self.stop()
            future = self._started().submit(function, *arguments)
        return Work(function, arguments, future)

    def result(self, work: Work[T]) -> T:
        try:
            return self._wait(work.future)
        except (BrokenExecutor, CancelledError):
            self.stop()
        # Any of the work in hand may have killed the worker. Run alone, this answers for itself.
        try:
            return self._wait(self.submit(work.function, *work.arguments).future)
        except BrokenExecutor:
            self.stop()
            raise Lost("the worker's process died") from None

    def map(self, function: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
        return [self.result(work) for work in [self.submit(function, item) for item in items]]

    def finished(self, running: Collection[Work[T]]) -> dict[Work[T], T | Lost]:
        """Wait, with no time limit, until some of the work has ended. Nothing is run again."""
        futures = [work.future for work in running]
        while not concurrent.futures.wait(futures, POLL_S, "FIRST_COMPLETED").done:
            self.checkpoint()
        ended: dict[Work[T], T | Lost] = {}
        for work in running:
            if work.future.done():
                try:
                    ended[work] = work.future.result()
                except (BrokenExecutor, CancelledError):
                    ended[work] = Lost("the worker's process died")
        return ended

    def unordered(
        self, function: Callable[[Item], T], items: Iterable[Item]
    ) -> Iterator[tuple[Item, T]]:
        """Each item with its result, as they end. Raises `Lost` if one kills its worker alone."""
        waiting = iter(items)
        running: list[Work[T]] = []
        while True:
            fresh = itertools.islice(waiting, self.count - len(running))
            running += [self.submit(function, item) for item in fresh]
            if not running:
                return
            for work, result in self.finished(running).items():
                running.remove(work)
                if isinstance(result, Lost):
                    (result,) = self.finished([self.submit(function, *work.arguments)]).values()
                if isinstance(result, Lost):
                    raise result
                yield work.arguments[0], result

    def stop(self) -> None:
        """End the workers now. Later work starts new ones."""
        executor, self._executor = self._executor, None
        if executor is not None and hasattr(executor, "terminate_workers"):
            executor.terminate_workers()
        elif executor is not None:
            executor.shutdown(wait=False, cancel_futures=True)

    def _started(self) -> Executor:
        if self._executor is None:
            self._executor = qassay.load(
                "executors",
                self.kind,
                workers=self.count,
                options=self.options,
                cpu_bound=self.cpu_bound,
            )
        return self._executor

    def _wait(self, future: Future[T]) -> T:
        deadline = time.monotonic() + PATIENCE_S
        while not future.done():
            self.checkpoint()
            if time.monotonic() > deadline:
                self.stop()
                raise Lost(f"the worker gave no result in {PATIENCE_S:g} s", clock_limited=True)
            concurrent.futures.wait([future], POLL_S)
        return future.result()
