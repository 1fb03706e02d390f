"""The little that the gateway must know of three protocols.

They are Anthropic's Messages, and OpenAI's Responses and Chat Completions.
"""

import json
import re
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

    counts: dict[str, Any] = attrs.Factory(dict)
    whole: bool = False
    fault: Fault | None = None

    def read_line(self, line: bytes) -> None:
        """Of a stream of server-sent events."""
        if line.startswith(b"data:"):
            self.read(line[5:])

    def read(self, data: bytes) -> None:
        event = _object(data)
        kind = event.get("type")
        self.whole |= kind in ("message_stop", "response.completed", "response.incomplete")
        self.whole |= any(choice.get("finish_reason") for choice in event.get("choices") or ())
        for part in (event, event.get("message"), event.get("response")):
            if not isinstance(part, dict):
                continue
            if isinstance(counts := part.get("usage"), dict):
                self.counts |= {name: count for name, count in counts.items() if count}
            if error := part.get("error") or (part if part.get("type") == "error" else None):
                words = json.dumps(error)[:300]
                self.fault = Fault(words, passing=bool(_PASSING.search(words)))

    def usage(self, price: Price | None) -> Usage:
        counts = self.counts
        fresh = counts.get("input_tokens") or counts.get("prompt_tokens", 0)
        output = counts.get("output_tokens") or counts.get("completion_tokens", 0)
        # OpenAI counts cached tokens within the input, and Anthropic beside it.
        within = counts.get("input_tokens_details") or counts.get("prompt_tokens_details", {})
        cached, written = within.get("cached_tokens") or 0, within.get("cache_write_tokens") or 0
        fresh -= cached + written
        cached += counts.get("cache_read_input_tokens", 0)
        written += counts.get("cache_creation_input_tokens", 0)
        tokens = Tokens(input=fresh, output=output, cache_read=cached, cache_write=written)
        return usage_of(tokens, price or Price(input=0, output=0), batch=False)


def _object(data: bytes) -> dict[str, Any]:
    try:
        value = json.loads(data)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
