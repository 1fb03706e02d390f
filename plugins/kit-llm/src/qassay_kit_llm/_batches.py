"""One Message Batch, from submission to results, across any number of restarts."""

import secrets
import time
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import attrs
from anthropic.types.messages import MessageBatch, MessageBatchResult

import qassay
from qassay import Memo, QassayError
from qassay_kit_llm._anthropic import STATUSES, AnthropicApi, faults, parameters, reply_of
from qassay_kit_llm._calls import Attempt
from qassay_kit_llm._client import Client
from qassay_kit_llm._faults import Fault, reading
from qassay_kit_llm._forms import Prompt, Reply

T = TypeVar("T")
FIRST_POLL_S = 0.25
LONGEST_POLL_S = 60.0
CLOCK_SLACK_S = 120.0
RECENT_BATCHES = 100


@attrs.frozen(kw_only=True)
class Ticket:
    """Saved before the batch is sent, and again once its id is known."""

    keys: tuple[str, ...]
    tag: str
    """Begins each entry's id. The API allows only letters, digits, `-` and `_` there."""
    written_at_s: float
    id: str | None = None
    strangers: tuple[str, ...] = ()
    """Batches that looked like this one, and were not."""

    def entries(self) -> dict[str, str]:
        return {f"{self.tag}-{index}": key for index, key in enumerate(self.keys)}


class Batch:
    def __init__(
        self, client: Client, memo: Memo, name: str, prompts: Mapping[str, Prompt]
    ) -> None:
        self._client = client
        self._caller = client._caller
        self._sdk = cast(AnthropicApi, client._api).sdk.messages.batches
        self._memo = memo
        self._name = name
        self._prompts = prompts

    def collect(self, keep: Callable[[str, Reply], None]) -> None:
        """Keep what one batch yields, which is nothing if it has gone or was not ours."""
        ticket = self._ticket()
        batch_id = str(ticket.id)
        self._caller.notify("Waiting for a batch, which may take up to 24 hours.")
        results = self._results(batch_id)
        if results is None:
            self._caller.notify(f"The batch {batch_id} has gone, so its prompts are sent again.")
        elif results and not results.keys() & ticket.entries().keys():
            self._save(attrs.evolve(ticket, id=None, strangers=(*ticket.strangers, batch_id)))
            return
        errors: list[QassayError] = []
        for entry, key in ticket.entries().items():
            if results is not None and key in self._prompts:
                try:
                    keep(key, self._reply(results.get(entry), self._prompts[key]))
                except QassayError as error:
                    errors.append(error)
        # Once the cause of an error is mended, the entries that had it go in a new batch.
        self._memo.put(self._name, None)
        if errors:
            raise errors[0]

    def _ticket(self) -> Ticket:
        if plain := self._memo.get(self._name):
            ticket = qassay.from_plain(plain, Ticket, f"The stored {self._name}")
        else:
            tag = secrets.token_hex(8)
            ticket = Ticket(keys=tuple(self._prompts), tag=tag, written_at_s=time.time())
            self._save(ticket)
        maybe_sent = bool(plain)

        def submit() -> str:
            nonlocal maybe_sent
            if maybe_sent and (found := self._lookalike(ticket)):
                return found
            maybe_sent = True
            requests: Any = [
                {"custom_id": entry, "params": parameters(self._prompts[key])}
                for entry, key in ticket.entries().items()
                if key in self._prompts
            ]
            return self._sdk.create(requests=requests).id

        if ticket.id is None:
            try:
                ticket = attrs.evolve(ticket, id=self._patiently(submit))
            except Fault as fault:
                raise self._error(fault) from None
            self._save(ticket)
        return ticket

    def _lookalike(self, ticket: Ticket) -> str | None:
        """A batch that may be ours, though its id never reached us. Only its results can tell."""
        for batch in reversed(self._sdk.list(limit=RECENT_BATCHES).data):
            counts = batch.request_counts
            size = counts.processing + counts.succeeded + counts.errored
            size += counts.canceled + counts.expired
            recent = batch.created_at.timestamp() >= ticket.written_at_s - CLOCK_SLACK_S
            if recent and size == len(ticket.keys) and batch.id not in ticket.strangers:
                return batch.id
        return None

    def _results(self, batch_id: str) -> dict[str, MessageBatchResult] | None:
        def status() -> MessageBatch:
            return self._sdk.retrieve(batch_id)

        def download() -> dict[str, MessageBatchResult]:
            return {entry.custom_id: entry.result for entry in self._sdk.results(batch_id)}

        wait_s = FIRST_POLL_S
        try:
            while (batch := self._patiently(status)).processing_status != "ended":
                self._caller.sleep(wait_s)
                wait_s = min(1.5 * wait_s, LONGEST_POLL_S)
            return None if batch.archived_at else self._patiently(download)
        except Fault as fault:
            if fault.status == 404:
                return None
            raise self._error(fault) from None

    def _reply(self, result: MessageBatchResult | None, prompt: Prompt) -> Reply:
        if result and result.type == "succeeded":
            bill = self._client._bill(prompt.model, batch=True)
            try:
                with reading():
                    return reply_of(result.message, prompt, bill)
            except Fault as fault:
                raise self._error(fault) from None
        if result and result.type == "errored":
            error = result.error.error
            return self._client._after(Fault(STATUSES.get(error.type, 500), error.message), prompt)
        cancelled = result is not None and result.type == "canceled"
        return Reply(
            model=prompt.model,
            prompt_hash=prompt.hash,
            stop="cancelled" if cancelled else "unanswered",
            detail="the batch was cancelled" if cancelled else "the batch expired",
        )

    def _patiently(self, action: Callable[[], T]) -> T:
        def call(_attempt: Attempt) -> T:
            with faults():
                return action()

        return self._caller.run(call)

    def _save(self, ticket: Ticket) -> None:
        self._memo.put(self._name, qassay.to_plain(ticket))

    def _error(self, fault: Fault) -> QassayError:
        endpoint = self._client._endpoint
        if fault.status == 404:
            cause = f"{endpoint.url} has no Message Batches API ({fault.words(endpoint)})."
            return qassay.MissingError(cause, "Check the base_url, or turn batch_mode off.")
        return fault.error(endpoint, next(iter(self._prompts.values())).model)
