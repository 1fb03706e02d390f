"""A Dask client behind the standard library's interface."""

import concurrent.futures
import contextlib
import functools
import logging
import os
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from pathlib import Path
from typing import Any

import attrs
import dask
import distributed

from qassay import Invalid, MissingError, setting
from qassay_executor_dask._batches import Batches
from qassay_kit_workers import use_one_thread

_ONE_AT_A_TIME = threading.Lock()


@attrs.frozen(kw_only=True)
class Options:
    """With no address, Dask's own setting is used; with none there, a cluster on this machine."""

    address: str | None = setting("The scheduler's, such as tcp://HOST:8786.", default=None)
    scheduler_file: str | None = setting("The file that the scheduler wrote.", default=None)
    timeout_s: float = setting("For the connection.", default=10.0, unit="s", above=0, max=3600)

    def __attrs_post_init__(self) -> None:
        # Dask would wait for the file for ever.
        if self.scheduler_file and not Path(self.scheduler_file).is_file():
            raise Invalid(f"there is no file {self.scheduler_file}", "scheduler_file")


class DaskExecutor(Executor):
    def __init__(self, options: Options, workers: int, cpu_bound: bool) -> None:
        self._cpu_bound = cpu_bound
        self._running: set[Any] = set()  # Dask withdraws a task whose future nobody holds
        self._unfinished: set[Future[Any]] = set()
        self._batches = Batches(self._send, workers)
        self._closing = contextlib.ExitStack()
        self._client = self._connect(options, workers)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._client.status != "running":
            raise BrokenExecutor("the scheduler has gone")
        # Inside a partial, Dask does not search the arguments for keys and tasks of its own.
        work = functools.partial(fn, *args, **kwargs)
        # A batch may be run twice, which only pure computation can bear.
        future = self._batches.submit(work) if self._cpu_bound else self._send(work)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Closing the client withdraws its work. A cluster that we did not start stays up."""
        if wait and not cancel_futures:
            concurrent.futures.wait(list(self._unfinished))
        self._closing.close()

    def _connect(self, options: Options, workers: int) -> Any:
        address = options.address or dask.config.get("scheduler-address", None)
        if not (address or options.scheduler_file):
            cluster = distributed.LocalCluster(
                n_workers=min(workers, os.cpu_count() or 1) if self._cpu_bound else workers,
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address=None,
                memory_limit=0,
                silence_logs=logging.CRITICAL,
            )
            address = self._closing.enter_context(cluster)
        try:
            client = distributed.Client(
                None if options.scheduler_file else address,
                scheduler_file=options.scheduler_file,
                timeout=options.timeout_s,
                set_as_default=False,
            )
        except (OSError, ValueError) as error:
            raise MissingError(
                f"No Dask scheduler answers at {options.scheduler_file or address}: {error}",
                "Start one, or leave out the address for a cluster on this machine.",
            ) from None
        self._closing.callback(client.close)
        if not client.nthreads():
            logging.getLogger("qassay").warning("The cluster has no workers yet. Waiting for one.")
        return client

    def _send(self, work: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_running_or_notify_cancel()
        call = functools.partial(_run, self._cpu_bound, work)
        try:
            remote = self._client.submit(call, key=f"qassay-{uuid.uuid4().hex}")
        except Exception as error:  # noqa: BLE001 - this may be Dask's thread, where none would see it
            gone = self._client.status != "running"
            future.set_exception(BrokenExecutor(str(error)) if gone else error)
        else:
            self._running.add(remote)
            remote.add_done_callback(functools.partial(self._pass_on, future))
        return future

    def _pass_on(self, future: Future[Any], remote: Any) -> None:
        try:
            future.set_result(remote.result())
        except (distributed.KilledWorker, CancelledError) as error:
            future.set_exception(BrokenExecutor(str(error)))
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)
        self._running.discard(remote)


def _run(cpu_bound: bool, call: Callable[[], Any]) -> Any:
    # Evaluators keep state for each process, so a worker's threads take turns at them.
    with _ONE_AT_A_TIME if cpu_bound else contextlib.nullcontext():
        _prepare()
        return call()


_prepare = functools.cache(use_one_thread)
