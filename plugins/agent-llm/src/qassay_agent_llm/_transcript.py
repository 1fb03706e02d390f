"""What happened, written as it happens for a person to read."""

import datetime
import json
import os
from pathlib import Path

from qassay.terminal import inert
from qassay_agent_llm._limits import Clock
from qassay_kit_llm import ToolCall

_KEY_VARIABLES = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY")
_SHORTEST_KEY = 8
"""A shorter one is a local server's placeholder, and masking it would garble ordinary words."""


def keys() -> list[str]:
    found = (os.environ.get(name, "").strip() for name in _KEY_VARIABLES)
    return [key for key in found if len(key) >= _SHORTEST_KEY]


def shown(call: ToolCall) -> str:
    """A script as its code, and any other arguments as JSON."""
    if call.arguments is None:
        return "(not a JSON object)"
    if call.arguments.keys() == {"code"}:
        return str(call.arguments["code"])
    return json.dumps(call.arguments, ensure_ascii=False)


class Transcript:
    def __init__(self, path: Path, clock: Clock) -> None:
        self._path = path
        self._clock = clock

    def add(self, heading: str, body: str = "") -> None:
        """A body is indented, so that nothing in it can pass for a heading."""
        time = datetime.timedelta(seconds=round(self._clock.used_s))
        lines = [f"[{time}] {' '.join(heading.split())}"]
        lines += [f"    {line}" for line in body.strip("\n").splitlines()]
        text = inert("\n".join(lines))
        for key in keys():
            text = text.replace(key, "[hidden]")
        with self._path.open("a", encoding="utf-8") as stream:
            stream.write(f"{text}\n\n")
