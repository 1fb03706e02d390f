"""Anthropic's Messages API. Imported only when a call is made."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import anthropic

from qassay import Usage
from qassay_kit_llm._calls import Attempt
from qassay_kit_llm._endpoint import Endpoint
from qassay_kit_llm._faults import Fault, count_of, reading
from qassay_kit_llm._forms import Message, Prompt, Reply, Stop, ToolCall
from qassay_kit_llm._prices import Tokens
from qassay_kit_llm._text_calls import arguments_of, calls_in

STATUSES: Mapping[str | None, int] = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "not_found_error": 404,
    "request_too_large": 413,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
"""For errors inside a stream or a batch, which have a type but no status of their own."""
_STOPS: Mapping[str | None, Stop] = {
    "max_tokens": "cut_off",
    "model_context_window_exceeded": "cut_off",
    "refusal": "refused",
}
_BEFORE_ADAPTIVE_THINKING = re.compile(r"claude-[a-z]+-4-5")
_LEAST_THINKING_TOKENS = 1024


class AnthropicApi:
    def __init__(self, endpoint: Endpoint, silence_s: float) -> None:
        token = endpoint.variable == "ANTHROPIC_AUTH_TOKEN"
        self.sdk = anthropic.Anthropic(
            api_key=None if token else endpoint.key,
            auth_token=endpoint.key if token else None,
            base_url=endpoint.url,
            max_retries=0,  # its waits could not be interrupted
            timeout=anthropic.Timeout(silence_s, connect=10),
        )

    def ask(self, prompt: Prompt, bill: Callable[[Tokens], Usage], attempt: Attempt) -> Reply:
        request = self.sdk.messages.stream(**parameters(prompt))
        with reading(), faults(), request as stream:
            begun = False
            for event in stream:
                attempt.heard(_characters(event))
                if attempt.overrun:
                    worst = bill(Tokens(input=prompt.most_input_tokens, output=prompt.max_tokens))
                    return Reply(
                        model=prompt.model, prompt_hash=prompt.hash, stop="cut_off", usage=worst
                    )
                begun = True
                attempt.writing |= event.type == "content_block_start"
            # The SDK takes a stream that simply ends for a whole one.
            if begun and stream.current_message_snapshot.stop_reason:
                return reply_of(stream.current_message_snapshot, prompt, bill)
        raise Fault(None, "the stream ended before the reply did")


def _characters(event: Any) -> int:
    if event.type != "content_block_delta":
        return 0
    return sum(len(getattr(event.delta, part, "")) for part in ("text", "thinking", "partial_json"))


@contextmanager
def faults() -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as error:
        status = error.status_code if error.status_code >= 300 else STATUSES.get(error.type, 500)
        message = str(error.api_message or error.message)
        raise Fault(status, message, error.error_code, error.response.headers) from None
    except (anthropic.APIError, ValueError) as error:  # the latter for damaged JSON
        raise Fault(None, str(error.__cause__ or error)) from None


def parameters(prompt: Prompt) -> dict[str, Any]:
    """No `tool_choice` and no `temperature`: the newest models refuse both."""
    body: dict[str, Any] = {
        "model": prompt.model,
        "max_tokens": prompt.max_tokens,
        "messages": [{"role": turn.role, "content": _content(turn)} for turn in prompt.messages],
        **_thinking(prompt),
    }
    cache = {"cache_control": {"type": "ephemeral"}} if prompt.cache else {}
    if prompt.system:
        body["system"] = [{"type": "text", "text": prompt.system, **cache}]
    if len(prompt.messages) > 1:
        body |= cache
    if prompt.tools:
        body["tools"] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.schema}
            for tool in prompt.tools
        ]
    return body


def reply_of(
    message: anthropic.types.Message, prompt: Prompt, bill: Callable[[Tokens], Usage]
) -> Reply:
    stop = _STOPS.get(message.stop_reason, "finished")
    blocks = [block for block in message.content if block.type != "text" or block.text.strip()]
    text = "\n".join(block.text for block in blocks if block.type == "text")
    calls: tuple[ToolCall, ...] = ()
    native = ""
    if stop == "finished":
        calls = tuple(
            ToolCall(str(block.id), str(block.name), arguments_of(block.input))
            for block in blocks
            if block.type == "tool_use"
        )
        if calls:
            native = json.dumps([block.to_dict(exclude_none=True) for block in blocks])
        elif prompt.answer != "free":
            calls = calls_in(text, prompt)
    tokens = Tokens(
        input=count_of(message.usage.input_tokens),
        output=count_of(message.usage.output_tokens),
        cache_read=count_of(message.usage.cache_read_input_tokens),
        cache_write=count_of(message.usage.cache_creation_input_tokens),
    )
    return Reply(
        model=prompt.model,
        prompt_hash=prompt.hash,
        stop=stop,
        detail=str(getattr(message.stop_details, "explanation", None) or ""),
        text=text,
        calls=calls,
        usage=bill(tokens),
        native=native,
    )


def _thinking(prompt: Prompt) -> dict[str, Any]:
    if _BEFORE_ADAPTIVE_THINKING.match(prompt.model):
        budget = prompt.max_tokens // 2
        on = prompt.thinking and budget >= _LEAST_THINKING_TOKENS
        return {"thinking": {"type": "enabled", "budget_tokens": budget}} if on else {}
    if prompt.thinking:
        return {
            "thinking": {"type": "adaptive"},
            "output_config": {"effort": prompt.effort or "high"},
        }
    # Opus 5.5 and Sonnet 5.5 refuse `disabled`. Low effort is what every current model accepts.
    return {"output_config": {"effort": prompt.effort or "low"}}


def _content(turn: Message) -> Any:
    if turn.native:
        return json.loads(turn.native)
    results = [
        {"type": "tool_result", "tool_use_id": r.call_id, "content": r.text, "is_error": r.failed}
        for r in turn.results
    ]
    text = [{"type": "text", "text": turn.text}] if turn.text.strip() else []
    calls = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments or {}}
        for call in turn.calls
    ]
    return [*results, *text, *calls]
