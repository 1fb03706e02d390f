"""Chat Completions, as OpenAI and servers like it offer it. Imported only when a call is made."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import attrs
import openai
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletionChunk

from qassay import Usage
from qassay_kit_llm._calls import Attempt
from qassay_kit_llm._endpoint import Endpoint
from qassay_kit_llm._faults import Fault, count_of, reading
from qassay_kit_llm._forms import Message, Prompt, Reply, Stop, ToolCall
from qassay_kit_llm._prices import Tokens
from qassay_kit_llm._text_calls import arguments_of, calls_in, without_thinking

_STOPS: Mapping[str, Stop] = {"length": "cut_off", "content_filter": "refused"}
_OPTIONAL = {
    "reasoning_effort": r"reasoning.effort|support thinking",
    "max_tokens": r"max_completion_tokens",
    "stream_options": r"stream_options",
    "tool_choice": r"tool.choice",
    "tools": r"\btools\b|tool.call|function.call",
    "response_format": r"response.format|json.schema|grammar",
}
"""Parameters that a call can do without, and how servers word their refusal of each."""


class OpenAiApi:
    def __init__(self, endpoint: Endpoint, silence_s: float) -> None:
        self.sdk = openai.OpenAI(
            api_key=endpoint.key or "none",  # the SDK insists on one
            base_url=endpoint.url,
            max_retries=0,  # its waits could not be interrupted
            timeout=openai.Timeout(silence_s, connect=10),
        )
        # OpenAI has replaced `max_tokens`, but other servers may ignore its successor.
        known = {"max_tokens"} if endpoint.official else set()
        self._refused: defaultdict[str, set[str]] = defaultdict(known.copy)

    def ask(self, prompt: Prompt, bill: Callable[[Tokens], Usage], attempt: Attempt) -> Reply:
        refused = self._refused[prompt.model]
        while True:
            body = _parameters(prompt, refused)
            try:
                with reading():
                    return self._stream(body, attempt).reply(prompt, bill)
            except Fault as fault:
                if attempt.writing or (name := _blamed(fault, body, prompt)) is None:
                    raise
                refused.add(name)
                if name != "max_tokens":
                    attempt.notify(f"{prompt.model} refuses `{name}`, so calls go without it.")

    def _stream(self, body: Mapping[str, Any], attempt: Attempt) -> "_Pieces":
        pieces = _Pieces()
        with _faults(), self.sdk.chat.completions.create(**body, stream=True) as stream:
            for chunk in stream:
                attempt.writing = True
                attempt.heard(pieces.add(chunk))
                if attempt.overrun:
                    return _Pieces(finish="length")
        if not pieces.finish:
            raise Fault(None, "the stream ended before the reply did")
        return pieces


@attrs.define
class _CallPieces:
    id: str = ""
    name: str = ""
    arguments: list[str] = attrs.Factory(list)


@attrs.define
class _Pieces:
    """A reply as it arrives."""

    text: list[str] = attrs.Factory(list)
    refusal: list[str] = attrs.Factory(list)
    calls: dict[int, _CallPieces] = attrs.Factory(dict)
    finish: str = ""
    usage: CompletionUsage | None = None

    def add(self, chunk: ChatCompletionChunk) -> int:
        """Returns the characters added. An empty piece counts as one, since it too is kept."""
        written = []
        self.usage = chunk.usage or self.usage
        for choice in chunk.choices or ():
            self.finish = choice.finish_reason or self.finish
            if not choice.delta:
                continue
            self.text.append(choice.delta.content or "")
            self.refusal.append(choice.delta.refusal or "")
            written += [self.text[-1], self.refusal[-1]]
            for part in choice.delta.tool_calls or ():
                call = self.calls.setdefault(part.index, _CallPieces())
                call.id = str(part.id or call.id)
                if part.function:
                    call.name = str(part.function.name or call.name)
                    call.arguments.append(part.function.arguments or "")
                    written.append(call.arguments[-1])
        return max(sum(map(len, written)), 1)

    def reply(self, prompt: Prompt, bill: Callable[[Tokens], Usage]) -> Reply:
        text, refusal = without_thinking("".join(self.text)), "".join(self.refusal)
        stop = "refused" if refusal else _STOPS.get(self.finish, "finished")
        calls = tuple(
            ToolCall(call.id or f"call_{index}", call.name, arguments_of("".join(call.arguments)))
            for index, call in self.calls.items()
        )
        return Reply(
            model=prompt.model,
            prompt_hash=prompt.hash,
            stop=stop,
            detail=refusal,
            text=text,
            calls=(calls or calls_in(text, prompt)) if stop == "finished" else (),
            usage=bill(self._tokens(prompt)),
        )

    def _tokens(self, prompt: Prompt) -> Tokens:
        if self.usage is None:  # the budget must hold even so
            return Tokens(input=prompt.most_input_tokens, output=prompt.max_tokens)
        details = self.usage.prompt_tokens_details
        read = count_of(details and details.cached_tokens)
        written = count_of(details and details.cache_write_tokens)
        return Tokens(
            input=max(count_of(self.usage.prompt_tokens) - read - written, 0),
            output=count_of(self.usage.completion_tokens),
            cache_read=read,
            cache_write=written,
        )


@contextmanager
def _faults() -> Iterator[None]:
    try:
        yield
    except (openai.APIConnectionError, json.JSONDecodeError) as error:
        raise Fault(None, str(error.__cause__ or error)) from None
    except openai.APIError as error:
        body = error.body if isinstance(error.body, dict) else {}
        message = str(body.get("message") or error.message)
        if isinstance(error, openai.APIStatusError):
            raise Fault(error.status_code, message, error.code, error.response.headers) from None
        # Inside a stream, some servers put the status in `code`.
        status = int(error.code) if error.code and error.code.isdecimal() else 500
        raise Fault(status, message, error.code) from None


def _blamed(fault: Fault, body: Mapping[str, Any], prompt: Prompt) -> str | None:
    """The parameter that the server objects to, if the call can do without it."""
    if fault.status not in (400, 422, 500, 501) or fault.too_long:
        return None
    for name, wording in _OPTIONAL.items():
        needed = name == "tools" and prompt.answer == "free"
        if name in body and not needed and re.search(wording, fault.message, re.IGNORECASE):
            return name
    return None


def _parameters(prompt: Prompt, refused: set[str]) -> dict[str, Any]:
    system = prompt.system
    body: dict[str, Any] = {"stream_options": {"include_usage": True}}
    body["max_completion_tokens" if "max_tokens" in refused else "max_tokens"] = prompt.max_tokens
    if prompt.thinking or prompt.effort:
        body["reasoning_effort"] = prompt.effort or "high"
    if prompt.answer == "json" or (prompt.answer == "call" and "tools" in refused):
        tool = prompt.tools[0]
        shape = {"name": tool.name, "schema": tool.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": shape}
        # A server holds the model to the schema, but does not show it to the model.
        system += (
            f"\n\nIn place of a call to {tool.name}, reply with only its arguments: "
            f"one JSON object with this schema.\n{json.dumps(tool.schema)}"
        )
    elif prompt.tools:
        functions = [
            {"name": tool.name, "description": tool.description, "parameters": tool.schema}
            for tool in prompt.tools
        ]
        body["tools"] = [{"type": "function", "function": function} for function in functions]
        if prompt.answer == "call":
            body["tool_choice"] = "required"
    messages = [{"role": "system", "content": system}] if system else []
    messages += [message for turn in prompt.messages for message in _messages(turn)]
    allowed = {name: value for name, value in body.items() if name not in refused}
    return {"model": prompt.model, "messages": messages, **allowed}


def _messages(turn: Message) -> Iterator[dict[str, Any]]:
    for result in turn.results:
        text = f"Error: {result.text}" if result.failed else result.text
        yield {"role": "tool", "tool_call_id": result.call_id, "content": text}
    if turn.calls:
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments or {})},
            }
            for call in turn.calls
        ]
        yield {"role": turn.role, "content": turn.text, "tool_calls": calls}
    elif turn.text:
        yield {"role": turn.role, "content": turn.text}
