"""One form of prompt and one of reply, whatever the provider."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs

import qassay
from qassay import Usage

PREAMBLE_TOKENS = 1000
"""Room for what a provider adds to a prompt: its chat template and its text on using tools."""


@attrs.frozen
class Tool:
    name: str
    description: str
    schema: Mapping[str, Any]
    """The JSON Schema of its arguments."""


@attrs.frozen
class ToolCall:
    id: str
    name: str
    arguments: Mapping[str, Any] | None
    """As the model wrote them, unchecked. None if they are not a JSON object."""


@attrs.frozen
class ToolResult:
    call_id: str
    text: str
    failed: bool = False


@attrs.frozen
class Message:
    """A turn. Take the assistant's from `Reply.message`, and answer all its calls in the next."""

    role: Literal["user", "assistant"]
    text: str = ""
    results: tuple[ToolResult, ...] = attrs.field(default=(), kw_only=True)
    calls: tuple[ToolCall, ...] = attrs.field(default=(), kw_only=True)
    native: str = attrs.field(default="", kw_only=True, repr=False)
    """The turn in the provider's own JSON, because thinking must go back exactly as it came."""
    output_tokens: int = attrs.field(default=0, kw_only=True)
    """What it took to write, unseen thinking included."""


@attrs.frozen(kw_only=True)
class Prompt:
    model: str
    """An id, as `Client.model_id` gives it."""
    system: str = ""
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...] = ()
    answer: Literal["free", "call", "json"] = "free"
    """Whether a call of the first tool is the only useful reply. The prompt should say so too.

    `call` insists where the API lets it. `json` has an OpenAI-compatible server constrain the text
    to the tool's schema, which works with models that know nothing of tools.
    """
    thinking: bool = False
    """Off means the least that the model allows."""
    effort: str = ""
    """In the provider's words, in place of the effort that `thinking` implies."""
    max_tokens: int = 8000
    """For the reply, thinking included."""
    cache: bool = False
    """The system prompt, or the conversation so far, will be sent again within five minutes."""

    @property
    def hash(self) -> str:
        """SHA-256 of what the model reads."""
        turns = [(turn.role, turn.text, turn.calls, turn.results) for turn in self.messages]
        return qassay.digest([self.system, turns, self.tools])

    @property
    def most_input_tokens(self) -> int:
        """A bound, not an estimate: no token is shorter than a byte."""
        tokens = PREAMBLE_TOKENS + len(self.system.encode()) + len(qassay.to_json(self.tools))
        for turn in self.messages:
            tokens += len(turn.text.encode()) + turn.output_tokens
            tokens += len(qassay.to_json([turn.role, turn.calls, turn.results]))
        return tokens


Stop = Literal["finished", "cut_off", "refused", "too_long", "unanswered", "cancelled"]


@attrs.frozen(kw_only=True)
class Reply:
    model: str
    prompt_hash: str
    stop: Stop
    """The last three mean that no model wrote anything, and nothing was charged.

    `too_long`: the prompt does not fit. `unanswered`: a batch expired or failed on this entry.
    """
    detail: str = ""
    """The provider's explanation of any stop but `finished`."""
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    """Only a finished reply has any."""
    usage: Usage = Usage()
    native: str = attrs.field(default="", repr=False)

    @property
    def message(self) -> Message:
        """This reply as the assistant's turn in a longer conversation."""
        return Message(
            "assistant",
            self.text if self.text.strip() or self.calls else "(no reply)",
            calls=self.calls,
            native=self.native,
            output_tokens=self.usage.output_tokens,
        )
