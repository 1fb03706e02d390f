"""What an SDK's exception means, and how long to stay away after it."""

import enum
from collections.abc import Iterator
from http import HTTPStatus

LONGEST_ASKED_S = 3600.0


class Trouble(enum.Enum):
    CREDENTIAL = enum.auto()
    """The account is not let in. Never retried."""
    PASSING = enum.auto()
    """A rate limit, an outage or a lost connection. The request may have been carried out."""
    REFUSED = enum.auto()
    """The vendor understood the request, and did not carry it out."""
    UNKNOWN = enum.auto()

    @classmethod
    def of_status(cls, status: int) -> "Trouble":
        """The meaning of an HTTP status."""
        if status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            return cls.CREDENTIAL
        if status in (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS) or status >= 500:
            return cls.PASSING
        return cls.REFUSED if status >= 400 else cls.UNKNOWN

    @classmethod
    def of(cls, error: BaseException) -> "Trouble":
        """By the first HTTP status in the chain of causes, or else by a network error in it."""
        for holder in _holders(error):
            status = getattr(holder, "status_code", None)
            if isinstance(status, int) and status >= 400:
                return cls.of_status(status)
        lost = any(isinstance(holder, OSError) for holder in _holders(error))
        return cls.PASSING if lost else cls.UNKNOWN


class Backoff:
    """Pauses that double, and that are never shorter than a `Retry-After` asks."""

    def __init__(self, first_s: float) -> None:
        self._next_s = first_s
        self._longest_s = 60 * first_s

    def pause_s(self, error: BaseException) -> float:
        pause_s = self._next_s
        self._next_s = min(2 * pause_s, self._longest_s)
        for holder in _holders(error):
            asked = str((getattr(holder, "headers", None) or {}).get("Retry-After", ""))
            if asked.isdecimal():
                return max(pause_s, min(float(asked), LONGEST_ASKED_S))
        return pause_s


def _holders(error: BaseException | None) -> Iterator[object]:
    """Each exception in the chain, and its response. SDKs wrap their HTTP library's errors."""
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        yield getattr(error, "response", None)
        error = error.__cause__ or error.__context__
