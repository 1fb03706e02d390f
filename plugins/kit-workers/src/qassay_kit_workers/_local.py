"""Worker processes on this machine."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any

import threadpoolctl

from qassay import InputError, hookimpl


class _LocalExecutor(ProcessPoolExecutor):
    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        with _starting_processes():
            return super().submit(fn, *args, **kwargs)

    def terminate_workers(self) -> None:
        # The standard library has this method only from Python 3.14.
        for process in list((self._processes or {}).values()):
            process.kill()
        self.shutdown(cancel_futures=True)


class _SeparateWorkers(Executor):
    """A process for each piece of work in hand, so that the death of one costs no other's."""

    def __init__(self) -> None:
        self._latest: dict[_LocalExecutor, Future[Any]] = {}

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        pool = next((p for p, latest in self._latest.items() if latest.done()), None) or _pool(1)
        try:
            self._latest[pool] = pool.submit(fn, *args, **kwargs)
        except BrokenExecutor:
            del self._latest[pool]
            return self.submit(fn, *args, **kwargs)
        return self._latest[pool]

    def terminate_workers(self) -> None:
        for pool in self._latest:
            pool.terminate_workers()


def _pool(count: int) -> _LocalExecutor:
    with _starting_processes():
        return _LocalExecutor(count, multiprocessing.get_context("spawn"), _start_worker)


@contextmanager
def _starting_processes() -> Iterator[None]:
    """What a process started in here inherits."""
    # Without this, a user's operator.py in the current folder would be imported for Python's own.
    added = "PYTHONSAFEPATH" not in os.environ
    os.environ.setdefault("PYTHONSAFEPATH", "1")
    # Ctrl-C is for the parent to handle.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        if added:
            del os.environ["PYTHONSAFEPATH"]
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def use_one_thread() -> None:
    """For a worker: the workers already fill the cores, and sums then add up in one order."""
    threadpoolctl.threadpool_limits(1)
    for library in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON"):
        os.environ[f"{library}_NUM_THREADS"] = "1"


def _start_worker() -> None:
    use_one_thread()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@hookimpl
def qassay_executor(workers: int, options: Mapping[str, Any], cpu_bound: bool) -> Executor:
    if options:
        raise InputError(
            f"The local executor takes no {' or '.join(options)}.", "For a cluster: --executor dask"
        )
    return _pool(min(workers, os.cpu_count() or 1)) if cpu_bound else _SeparateWorkers()
