"""Numbers, times and data, as a person reads them."""

import json
import math
from collections.abc import Mapping
from typing import Any

from qassay import Estimate

MAX_ITEMS = 24
MAX_CHARACTERS = 20_000
_TONES = {
    "good": "pass passed met completed consistent supported accepted champion feasible done",
    "bad": "failed violated science rejected exploit refuted damaged",
    "warn": "warning undecided contract paused interrupted killed inconclusive invalid",
    "busy": "running pending proposed unfinished",
}
_TONE_OF = {word: tone for tone, listed in _TONES.items() for word in listed.split()}


def tone(state: str) -> str:
    """The class that colours a status, an outcome or a verdict."""
    return _TONE_OF.get(state, "plain")


def words(name: str) -> str:
    return str(name).replace("_", " ")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float | None, digits: int = 5) -> str:
    if value is None:
        return ""
    text = f"{value:.{digits}g}"
    is_whole = math.isfinite(value) and (value == int(value) or "e+" in text)
    return f"{round(value):,}" if is_whole and abs(value) < 1e15 else text


def estimate(value: Estimate | None, digits: int = 5) -> str:
    if value is None:
        return ""
    low, middle, high = (number(part, digits) for part in (value.low, value.value, value.high))
    return middle if low == high else f"{middle} [{low} to {high}]"


def dollars(amount: float) -> str:
    return f"${amount:,.2f}" if amount == 0 or amount >= 0.1 else f"${amount:.2g}"


def duration(seconds: float) -> str:
    for unit, size, least in (("h", 3600, 7200), ("min", 60, 120), ("s", 1, 1)):
        if seconds >= least:
            return f"{number(seconds / size, 3)} {unit}"
    return f"{seconds * 1000:.3g} ms"


def moment(time: str) -> str:
    """From the ISO form, which the hosts write in UTC."""
    return f"{time[:19].replace('T', ' ')} UTC" if time else ""


def clipped(text: str, length: int) -> str:
    """The first line, within a length."""
    line = text.strip().partition("\n")[0]
    return line if len(line) <= length else line[: length - 1] + "…"


def data(value: Any) -> str:
    """Plain data as indented text, with long lists and long text cut, and marked where they are."""
    lines: list[str] = []
    size = 0
    waiting: list[tuple[int, str, Any]] = [(-1, "", value)]
    while waiting and size < MAX_CHARACTERS:
        depth, label, item = waiting.pop()
        start = "  " * depth
        if lines and lines[-1].strip() == "-" and len(lines[-1]) < len(start):
            start = lines.pop() + " "  # an item's first part stands beside its dash
        if (inner := _parts(item)) is None:
            lines.append(f"{start}{label} {_inline(item, depth)}"[not label :])
        else:
            lines += [f"{start}{label}"] if label else []
            waiting += [(depth + 1, key, part) for key, part in reversed(inner)]
        size += len(lines[-1]) + 1 if lines else 1
    return "\n".join(lines + ["… and more"] * bool(waiting))


def _parts(item: Any) -> list[tuple[str, Any]] | None:
    """What goes on lines of its own below, or None if all of it suits one line."""
    if isinstance(item, Mapping) and item:
        return [(f"{key}:", value) for key, value in item.items()]
    if isinstance(item, list | tuple) and any(map(_is_nested, item[:MAX_ITEMS])):
        parts = [("-", _Flat(v) if _is_short(v) else v) for v in item[:MAX_ITEMS]]
        return parts + [("…", _Flat(f"{len(item):,} in all"))] * (len(item) > MAX_ITEMS)
    return None


class _Flat(str):
    """Text that is ready to show."""

    def __new__(cls, item: Any) -> "_Flat":
        if isinstance(item, Mapping):
            item = ", ".join(f"{key}: {_inline(value, 0)}" for key, value in item.items())
        return super().__new__(cls, item)


def _is_nested(item: Any) -> bool:
    return isinstance(item, Mapping | list | tuple)


def _is_short(item: Any) -> bool:
    return isinstance(item, Mapping) and len(item) <= 6 and not any(map(_is_nested, item.values()))


def _inline(item: Any, depth: int) -> str:
    if isinstance(item, _Flat):
        return str(item)
    if isinstance(item, str):
        shown = item[:4000] + (f"… {len(item):,} characters in all" if len(item) > 4000 else "")
        indent = "\n" + "  " * (depth + 1)
        return indent + shown.replace("\n", indent) if "\n" in shown else shown
    if isinstance(item, float):
        return f"{item:.8g}"
    if isinstance(item, list | tuple):
        more = [f"… {len(item):,} in all"] * (len(item) > MAX_ITEMS)
        return f"[{', '.join([_inline(part, depth) for part in item[:MAX_ITEMS]] + more)}]"
    return json.dumps(item)
