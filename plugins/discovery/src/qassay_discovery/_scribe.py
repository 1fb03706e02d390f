"""Stores a search's results on a thread of its own, so that no worker waits for the disk."""

import itertools
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from qassay_discovery._records import Candidate, Run
from qassay_discovery._store import Store

HOLD_S = 1.0
"""A child is stored as pending only if it waits this long. Most are therefore written once."""


class Scribe:
    """Writes in the order given, and nothing after a write that failed.

    So whenever the process ends, the folder is as the search left it a moment earlier: its
    candidates have no gaps, and `run.json` counts no generation that is not all there.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._thread = ThreadPoolExecutor(1, "qassay-scribe")
        self._last: Future[None] | None = None
        self._last_run: Future[None] | None = None
        self._held: dict[str, Candidate] = {}
        self._held_since = 0.0

    def candidate(self, child: Candidate) -> None:
        """New children must come in the order of their ids."""
        if not self._held:
            self._held_since = time.monotonic()
        self._held[child.id] = child
        finished = itertools.takewhile(lambda held: held.status != "pending", self._held.values())
        self._release(list(finished))

    def audited(self, child: Candidate, run: Run) -> None:
        # The exploit first: after a crash between the two, the audit is made again.
        if child.audit and child.audit.verdict == "exploit":
            self._later(self._store.write_exploit, child, child.audit, run)
        self.candidate(child)

    def run(self, run: Run) -> None:
        """Waits for the one before, so that the disk is never more than a generation behind."""
        if self._last_run:
            self._last_run.result()
        self._last_run = self._later(self._store.write_run, run)

    def catch_up(self) -> None:
        """Call it while waiting. It raises the error of a write that failed."""
        if self._held and time.monotonic() - self._held_since > HOLD_S:
            self._release(list(self._held.values()))
        if self._last and self._last.done():
            self._last.result()

    def flush(self) -> None:
        """Return once everything is stored."""
        self._release(list(self._held.values()))
        if self._last:
            self._last.result()

    def close(self) -> None:
        self._thread.shutdown()

    def _release(self, children: list[Candidate]) -> None:
        for child in children:
            self._later(self._store.write_candidate, child)
            del self._held[child.id]

    def _later(self, write: Callable[..., None], *arguments: Any) -> Future[None]:
        self._last = self._thread.submit(_after, self._last, write, arguments)
        return self._last


def _after(before: Future[None] | None, write: Callable[..., None], arguments: Any) -> None:
    if before and (error := before.exception()):
        raise error.with_traceback(None)
    write(*arguments)
