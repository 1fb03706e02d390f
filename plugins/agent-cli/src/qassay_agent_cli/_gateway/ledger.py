"""What a trial's calls came to: their cost, and whether the provider is to blame for the end."""

import http.client
import json
import threading
import time
from collections.abc import Mapping

import attrs

from qassay import Usage
from qassay_agent_cli._gateway import wire
from qassay_agent_cli._gateway.upstream import Response, Upstream
from qassay_agent_cli._gateway.wire import Fault, Reply

BROKEN = (OSError, http.client.HTTPException)
MAX_ERROR_BYTES = 2**16
_LASTING_STATUSES = (401, 402, 403, 404)
_CHECK_WAIT_S = 60


@attrs.frozen
class Call:
    path: str
    query: str
    body: bytes
    headers: Mapping[str, str]


@attrs.define
class Ledger:
    upstream: Upstream
    max_dollars: float | None
    patience_s: float
    stop: threading.Event = attrs.Factory(threading.Event)
    """Set when there is no use in going on."""
    out_of_money: bool = False
    answered: str = ""
    """The path at which the model first gave a whole reply."""
    _replies: list[Reply] = attrs.Factory(list)
    _unanswered: Call | None = None
    """The latest call, until a reply to any call begins."""
    _failed: tuple[Call, Fault] | None = None
    """The latest call to fail, until a reply to any call begins."""
    _waiting_since: float | None = None
    """When the first call after the last whole reply was made."""
    _outage: str = ""

    @property
    def usage(self) -> Usage:
        return sum((reply.usage(self.upstream.price) for reply in self._replies), Usage())

    def admit(self, call: Call) -> bool:
        if self.max_dollars is not None and self.usage.dollars >= self.max_dollars:
            self.out_of_money = True
            self.stop.set()
        self._unanswered = call
        self._waiting_since = self._waiting_since or time.monotonic()
        return not self.stop.is_set()

    def begin(self) -> Reply:
        self._unanswered = self._failed = None
        self._replies.append(reply := Reply())
        return reply

    def end(self, call: Call, fault: Fault | None) -> None:
        if fault is None:
            self.answered = self.answered or call.path
            self._failed = self._waiting_since = None
            return
        self._failed = call, fault
        # Some harnesses retry a wrong key for minutes, and an outage for ever.
        if fault.status in _LASTING_STATUSES or self._out_of_patience():
            self._outage = self._blame(call, fault, may_be_over=False)
            if self._outage:
                self.stop.set()

    def outage(self) -> str:
        """What the provider did, if the last call failed through no fault of the request."""
        if self._outage or self.out_of_money:
            return self._outage
        if self._failed:
            return self._blame(*self._failed, may_be_over=True)
        if self._unanswered and self._out_of_patience():
            return self._blame(self._unanswered, Fault("no reply came"), may_be_over=False)
        return ""

    def _out_of_patience(self) -> bool:
        since = self._waiting_since
        return since is not None and time.monotonic() - since >= self.patience_s

    def _blame(self, call: Call, fault: Fault, may_be_over: bool) -> str:
        """An agent can send a request that is bound to fail, so a failure alone shows nothing."""
        blamed = fault.paced or self._refuses_ours(call, fault)
        if not blamed and may_be_over and fault.passing:
            blamed = self._try(call) is None  # if it now goes through, the request was sound
        hint = f" (check {self.upstream.endpoint.variable})" if fault.status == 401 else ""
        return f"{self.upstream.url}: {fault}{hint}" if blamed else ""

    def _refuses_ours(self, call: Call, fault: Fault) -> bool:
        path = (self.answered or call.path).removesuffix("/compact")
        body = json.dumps({"model": self.upstream.model, **wire.SMALLEST_REQUESTS[path]})
        ours = self._try(Call(path, "", body.encode(), wire.HEADERS[self.upstream.provider]))
        if ours is None:
            return False
        return ours.passing or ours.status in _LASTING_STATUSES or ours == fault

    def _try(self, call: Call) -> Fault | None:
        try:
            with self.send(call, _CHECK_WAIT_S) as response:
                return self.refusal(response)[0] if response.status != 200 else None
        except BROKEN as error:
            return Fault(str(error))

    def send(self, call: Call, wait_s: float) -> Response:
        return self.upstream.post(call.path + call.query, call.body, call.headers, wait_s)

    def refusal(self, response: Response) -> tuple[Fault, bytes]:
        body = self.upstream.scrubbed(response.read(MAX_ERROR_BYTES))
        return Fault.refusal(response.status or 0, body, "retry-after" in response.headers), body
