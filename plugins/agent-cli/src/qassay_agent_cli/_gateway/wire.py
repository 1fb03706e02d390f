"""The little that the gateway must know of three protocols.

They are Anthropic's Messages, and OpenAI's Responses and Chat Completions.
"""

import json
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

import attrs

from qassay import Usage
from qassay_kit_llm import Price, Tokens, usage_of

_HELLO = [{"role": "user", "content": "Hello"}]
SMALLEST_REQUESTS: Mapping[str, Mapping[str, Any]] = {
    "/messages": {"messages": _HELLO, "max_tokens": 16},
    "/responses": {"input": _HELLO, "max_output_tokens": 16, "store": False},
    "/chat/completions": {"messages": _HELLO, "max_completion_tokens": 16},
}
HEADERS = {"anthropic": {"anthropic-version": "2023-06-01"}, "openai": {}}
COUNTING = "/messages/count_tokens"
PATHS = {
    "anthropic": ("/messages", COUNTING),
    "openai": ("/responses", "/responses/compact", "/chat/completions"),
}
_WEB_TYPES = re.compile(r"web_search|web_fetch|code_execution|code_interpreter|(mcp|url|shell)$")
_WEB_KEYS = ("mcp_servers", "web_search_options", "file_url")
_PASSING = re.compile(r"overloaded|api_error|server_error|rate_limit|timeout|slow_down")


def web_access(request: Any) -> str | None:
    """What in a request would have the provider reach the web on the agent's behalf."""
    pending = [request]
    while pending:
        part = pending.pop()
        if isinstance(part, list):
            pending += part
        elif isinstance(part, dict):
            if _WEB_TYPES.match(kind := str(part.get("type"))):
                return kind
            for key, value in part.items():
                link = key in ("url", "image_url") and str(value)[:4].lower() == "http"
                if link or (key in _WEB_KEYS and value):
                    return str(key)
                # A tool's schema and a call's arguments may use any word.
                own = key in ("input", "input_schema", "parameters") and isinstance(value, dict)
                if not own:
                    pending.append(value)
    return None


@attrs.frozen
class Fault:
    message: str
    status: int = 0
    passing: bool = True
    """Of a kind that comes from the provider's state, and not from the request."""
    paced: bool = False
    """The provider said when to come back."""

    def __str__(self) -> str:
        return f"HTTP {self.status}: {self.message}" if self.status else self.message

    @classmethod
    def refusal(cls, status: int, body: bytes, retry_after: bool) -> "Fault":
        error = _object(body).get("error")
        message = error.get("message") if isinstance(error, dict) else error
        words = str(message or body.decode(errors="replace"))
        passing = status in (408, 429) or status >= 500
        return cls(" ".join(words[:300].split()), status, passing, status == 429 and retry_after)


@attrs.define
class Reply:
    """What has been seen so far of a reply that began well."""

    counts: dict[str, int] = attrs.Factory(dict)
    whole: bool = False
    fault: Fault | None = None

    def read_line(self, line: bytes) -> None:
        """Of a stream of server-sent events."""
        if line.startswith(b"data:"):
            self._read(_object(line[5:]))

    def read_whole(self, body: bytes) -> None:
        """Of a reply that is no stream. A wrong address may answer with a web page."""
        self._read(event := _object(body))
        if not event:
            self.fault = Fault("the reply is not a JSON object")

    def _read(self, event: Mapping[str, Any]) -> None:
        kind, choices = event.get("type"), event.get("choices")
        self.whole |= kind in ("message_stop", "response.completed", "response.incomplete")
        for choice in choices if isinstance(choices, list) else ():
            self.whole |= isinstance(choice, dict) and bool(choice.get("finish_reason"))
        for part in (event, event.get("message"), event.get("response")):
            if not isinstance(part, dict):
                continue
            if isinstance(usage := part.get("usage"), dict):
                details = usage.get("input_tokens_details") or usage.get("prompt_tokens_details")
                self.counts |= _counts_in(usage) | _counts_in(details)
            if error := part.get("error") or (part if part.get("type") == "error" else None):
                words = json.dumps(error)[:300]
                self.fault = Fault(words, passing=bool(_PASSING.search(words)))

    def usage(self, price: Price | None) -> Usage:
        counts = Counter(self.counts)
        # OpenAI counts cached tokens within the input, and Anthropic beside it.
        cached, written = counts["cached_tokens"], counts["cache_write_tokens"]
        tokens = Tokens(
            input=max(0, (counts["input_tokens"] or counts["prompt_tokens"]) - cached - written),
            output=counts["output_tokens"] or counts["completion_tokens"],
            cache_read=cached + counts["cache_read_input_tokens"],
            cache_write=written + counts["cache_creation_input_tokens"],
        )
        return usage_of(tokens, price or Price(input=0, output=0), batch=False)


def _counts_in(usage: object) -> dict[str, int]:
    """Without zeros, by which a late event would undo an earlier one's count."""
    items = usage.items() if isinstance(usage, dict) else ()
    return {name: int(n) for name, n in items if isinstance(n, int | float) and 0 < n < 10**12}


def _object(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
