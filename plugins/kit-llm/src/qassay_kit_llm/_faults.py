"""What went wrong with a call, and what to do about it."""

import email.utils
import math
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from qassay import InputError, MissingError, QassayError
from qassay_kit_llm._endpoint import Endpoint

# Both providers report a spent account as a 429, which no wait will cure.
_SPENT = ("enforced_spend_limit_reached", "insufficient_quota")
# Servers share no code for these, so their wording has to serve.
_TOO_LONG = re.compile(r"prompt is too long|context[ _](length|size|window)", re.IGNORECASE)
_FILTERED = re.compile(r"content.(filter|policy)|invalid_prompt", re.IGNORECASE)
_NO_CREDIT = re.compile(r"credit balance|usage limits?|spend limit", re.IGNORECASE)
_MALFORMED = "malformed reply"


class Fault(Exception):
    """Either SDK's error in one form. No status means that the connection failed."""

    def __init__(
        self,
        status: int | None,
        message: str,
        code: str | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.code = code or ""
        self.retry_after_s = _retry_after_s(headers or {})

    @property
    def too_long(self) -> bool:
        named = _TOO_LONG.search(f"{self.code} {self.message}")
        return self.status == 413 or (self.status in (400, 422, 500) and bool(named))

    @property
    def filtered(self) -> bool:
        return self.status == 400 and bool(_FILTERED.search(f"{self.code} {self.message}"))

    @property
    def passing(self) -> bool:
        """Whether the same call may work later."""
        if self.code in (*_SPENT, _MALFORMED) or self.too_long or self.status == 501:
            return False
        return self.status is None or self.status in (408, 409, 429) or self.status >= 500

    def words(self, endpoint: Endpoint) -> str:
        return f"{self.status or 'no answer'}: {endpoint.scrubbed(self.message)}"

    def error(self, endpoint: Endpoint, model: str) -> QassayError:
        """For a fault that will not pass."""
        said, url, variable = self.words(endpoint), endpoint.url, endpoint.variable
        if self.code == _MALFORMED:
            return MissingError(
                f"{url} sent a reply that is not in the form of {endpoint.provider}'s API "
                f"({endpoint.scrubbed(self.message)}).",
                "Check the provider and the base_url.",
            )
        if self.status == 401:
            cause = f"refused the key in {variable}" if endpoint.key else "wants a key"
            return MissingError(f"{url} {cause} ({said}).", f"Set {variable} to a valid key.")
        if self.status == 403:
            return MissingError(
                f"{url} does not let this key use {model} ({said}).",
                f"Check the permissions of the key in {variable}, or name another model.",
            )
        if self.status == 402 or self.code in _SPENT or _NO_CREDIT.search(self.message):
            return MissingError(
                f"The account at {url} has no credit left ({said}).",
                "Add credit or raise its spending limit.",
            )
        if self.status == 404 or self.code == "model_not_found":
            path = ", which usually ends in /v1" if endpoint.provider == "openai" else ""
            return MissingError(
                f"{url} does not know the model {model!r} ({said}).",
                f"Check the model's id, and the base_url{path}.",
            )
        return InputError(
            f"{url} refused a request for {model} ({said}).",
            "Check that the model supports what was asked of it, or name another.",
        )


@contextmanager
def reading() -> Iterator[None]:
    """Neither SDK checks what a server sends, so a reply of the wrong shape fails in use."""
    try:
        yield
    except (TypeError, AttributeError, LookupError, RuntimeError, AssertionError) as error:
        raise Fault(None, f"{type(error).__name__}: {error}", _MALFORMED) from None


def count_of(tokens: object) -> int:
    """A number of tokens as a server reported it. A negative one would be a refund."""
    if tokens is not None and not (isinstance(tokens, int) and 0 <= tokens < 2**53):
        raise TypeError(f"{tokens!r:.40} is no count of tokens")
    return tokens or 0


def _retry_after_s(headers: Mapping[str, str]) -> float | None:
    """The header holds seconds or a date."""
    text = headers.get("retry-after", "")
    try:
        date = email.utils.parsedate_tz(text)
        seconds = email.utils.mktime_tz(date) - time.time() if date else float(text)
    except (ValueError, OverflowError):
        return None
    return max(seconds, 0.0) if math.isfinite(seconds) else None
