"""The line to a vendor: what is tried again, and what a message may say."""

import re
import time
from collections.abc import Callable
from typing import TypeVar

import attrs

from qassay import JobFailed, MissingError, QassayError
from qassay_kit_vendors._trouble import Backoff, Trouble
from qassay_kit_vendors._vendor import Options, Vendor

T = TypeVar("T")

HIDDEN = "[hidden]"
MAX_MESSAGE = 600
# Tokens that an SDK got in exchange for the user's key, and that we may never have seen.
DERIVED = re.compile(r"(?<=Bearer )[\w.~+/=-]{16,}|\beyJ[\w-]+\.[\w-]+\.[\w-]*")


@attrs.frozen
class Line:
    vendor: Vendor
    options: Options

    def scrubbed(self, text: str) -> str:
        secrets = {secret.strip() for secret in self.vendor.secrets() if secret}
        for secret in sorted(secrets - {""}, key=len, reverse=True):
            text = text.replace(secret, HIDDEN)
        return DERIVED.sub(HIDDEN, text)

    def told(self, error: Exception) -> str:
        """An SDK's exception in words that may be logged."""
        return self.scrubbed(f"{type(error).__name__}: {error}")[:MAX_MESSAGE]

    def trouble(self, error: Exception) -> Trouble:
        """What an exception means. One that needs no second thought is raised, scrubbed."""
        if isinstance(error, JobFailed):
            raise JobFailed(self.scrubbed(str(error))[:MAX_MESSAGE]) from None
        if isinstance(error, QassayError):
            error.cause, error.remedy = self.scrubbed(error.cause), self.scrubbed(error.remedy)
            error.args = (error.cause, error.remedy)
            raise error from None
        if isinstance(error, ImportError):
            cause = f"The SDK for {self.vendor.name} cannot be imported. {self.told(error)}"
            raise MissingError(cause, f"Install qassay[{self.vendor.name}] again.") from None
        trouble = self.vendor.trouble(error)
        if trouble is Trouble.CREDENTIAL:
            cause = f"{self.vendor.name} refused the credential. {self.told(error)}"
            raise MissingError(cause, self.vendor.login) from None
        return trouble

    def insist(
        self, attempt: Callable[[], T], patience_s: float, backoff: Backoff | None = None
    ) -> T:
        """Repeat an attempt through passing trouble. Raises `Stuck` if that does not help."""
        backoff = backoff or Backoff(self.options.backoff_s)
        deadline = time.monotonic() + patience_s
        while True:
            try:
                return attempt()
            except Exception as error:  # noqa: BLE001
                trouble = self.trouble(error)
                pause_s = backoff.pause_s(error)
                if trouble is not Trouble.PASSING or time.monotonic() + pause_s > deadline:
                    raise Stuck(trouble, self.told(error), pause_s) from None
            time.sleep(pause_s)


class Stuck(Exception):
    def __init__(self, trouble: Trouble, told: str, pause_s: float) -> None:
        super().__init__(told)
        self.trouble = trouble
        self.pause_s = pause_s
        """Before another attempt."""
