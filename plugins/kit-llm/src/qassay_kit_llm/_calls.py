"""Runs calls on threads and waits out faults, while the caller's thread stays free to stop."""

import queue
import random
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

import attrs

from qassay import MissingError
from qassay_kit_llm._endpoint import Endpoint
from qassay_kit_llm._faults import Fault

T = TypeVar("T")
POLL_S = 0.05
FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 60.0
UNREACHED_S = 5.0
"""An address that has never answered is more likely wrong than down."""
MOST_BROKEN_REPLIES = 4
"""A reply that breaks off may be billed, so it is not asked for again and again."""
MAX_REPLY_CHARACTERS = 4_000_000
"""Far above 128,000 tokens. It stops a server that ignores `max_tokens`."""


class _Abandoned(BaseException):
    """Unwinds a thread whose caller has gone, which closes its connection."""


@attrs.define
class Attempt:
    """How a call in progress reaches its caller."""

    notify: Callable[[str], None]
    _abandoned: threading.Event
    _reached: threading.Event
    writing: bool = False
    """The model has begun its reply."""
    _characters: int = 0

    def heard(self, characters: int) -> None:
        """To be called for each piece of a stream."""
        self._reached.set()
        if self._abandoned.is_set():
            raise _Abandoned
        self._characters += characters

    @property
    def overrun(self) -> bool:
        return self._characters > MAX_REPLY_CHARACTERS


@attrs.frozen
class Caller:
    endpoint: Endpoint
    sleep: Callable[[float], None]
    notify: Callable[[str], None]
    outage_s: float
    concurrency: int
    _reached: threading.Event = attrs.field(factory=threading.Event, init=False)

    def run(self, call: Callable[[Attempt], T]) -> T:
        results: dict[str, T] = {}
        self.run_all({"": call}, results.__setitem__)
        return results[""]

    def run_all(
        self, calls: Mapping[str, Callable[[Attempt], T]], keep: Callable[[str, T], None]
    ) -> None:
        """`keep` and `notify` run on this thread only, so nothing is written after it has left."""
        waiting: queue.SimpleQueue[str] = queue.SimpleQueue()
        inbox: queue.SimpleQueue[Callable[[], None] | BaseException] = queue.SimpleQueue()
        abandoned = threading.Event()
        unfinished = set(calls)

        def finish(key: str, result: T) -> None:
            keep(key, result)
            unfinished.remove(key)

        def notify(text: str) -> None:
            inbox.put(partial(self.notify, text))

        def work() -> None:
            try:
                while True:
                    key = waiting.get_nowait()
                    inbox.put(partial(finish, key, self._persist(calls[key], notify, abandoned)))
            except queue.Empty:
                pass
            except BaseException as error:  # noqa: BLE001  # raised again on the caller's thread
                inbox.put(error)

        for key in calls:
            waiting.put(key)
        try:
            self.sleep(0)
            for _ in range(min(self.concurrency, len(calls))):
                # A daemon, because a silent connection must not keep the process from ending.
                threading.Thread(target=work, name="model call", daemon=True).start()
            while unfinished:
                try:
                    news = inbox.get(timeout=POLL_S)
                except queue.Empty:
                    self.sleep(0)
                    continue
                if isinstance(news, BaseException):
                    raise news
                news()
        finally:
            abandoned.set()
            while not inbox.empty():  # what has arrived has been paid for
                if not isinstance(news := inbox.get(), BaseException):
                    news()

    def _persist(
        self,
        call: Callable[[Attempt], T],
        notify: Callable[[str], None],
        abandoned: threading.Event,
    ) -> T:
        backoff_s, lost_s, broken = FIRST_WAIT_S, 0.0, 0
        while not abandoned.is_set():
            attempt, began = Attempt(notify, abandoned, self._reached), time.monotonic()
            try:
                result = call(attempt)
            except Fault as caught:
                fault = caught
            else:
                self._reached.set()
                return result
            if not fault.passing:
                raise fault
            if fault.status is not None:
                self._reached.set()
            broken += attempt.writing
            # Jitter keeps a generation's calls from all coming back at one instant.
            wait_s = max(fault.retry_after_s or 0, backoff_s * random.uniform(0.75, 1))
            lost_s += wait_s + (0 if attempt.writing else time.monotonic() - began)
            self._give_up_if_due(fault, lost_s, broken)
            notify(f"{self.endpoint.url} is busy or down ({fault.status or 'no answer'}). Waiting.")
            self.sleep(wait_s)
            backoff_s = min(2 * backoff_s, LONGEST_WAIT_S)
        raise _Abandoned

    def _give_up_if_due(self, fault: Fault, lost_s: float, broken: int) -> None:
        url, said = self.endpoint.url, fault.words(self.endpoint)
        if not self._reached.is_set() and lost_s > UNREACHED_S:
            raise MissingError(
                f"No model server answers at {url} ({said}).",
                "Check the base_url and the network, and that the server is running.",
            )
        if broken >= MOST_BROKEN_REPLIES:
            raise MissingError(
                f"A reply from {url} broke off {broken} times ({said}).", "Try again later."
            )
        if lost_s > self.outage_s:
            raise MissingError(
                f"{url} is unavailable for longer than the {self.outage_s / 60:g} minutes "
                f"that `outage_minutes` allows ({said}).",
                "Try again later.",
            )
