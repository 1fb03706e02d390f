"""The kinds of entry in the evidence log, and what the body of each holds."""

import sys
from collections.abc import Mapping
from typing import Any, Literal

import attrs

Kind = Literal[
    "opened",
    "resumed",
    "job",
    "submitted",
    "record",
    "job_failed",
    "note",
    "tool",
    "refused",
    "answer",
    "answer_refused",
    "fault",
    "agent_left",
    "closed",
]


@attrs.frozen
class Entry:
    number: int
    time: str
    kind: str
    body: dict[str, Any]
    previous: str
    hash: str


# A form is a type, or the forms of a mapping's keys. `...` stands for every key.
_NUMBER = int | float
_AMOUNTS = {...: _NUMBER}
_REPORT = {
    **dict.fromkeys(("ending", "isolation", "network", "model", "outage"), str),
    "usage": _AMOUNTS,
    "out_of_money": bool,
}
_REFUSAL = {"tool": str, "reason": str}
_BODIES: Mapping[str, Mapping[Any, Any]] = {
    "opened": {
        **dict.fromkeys(("trial", "task", "qtype", "archetype", "commitment", "text"), str),
        **dict.fromkeys(("agent", "backend", "source", "replays", "condition"), str),
        **dict.fromkeys(("task_version", "archetype_version", "repeat"), int),
        **dict.fromkeys(("live", "seen_grade"), bool),
        **dict.fromkeys(("backend_options", "conditions"), dict),
        "budget": _AMOUNTS,
    },
    "resumed": {"backend_options": dict, "budget": _AMOUNTS},
    "job": {"job": str, "action": str, "arguments": dict, "cost": _AMOUNTS, "clock_s": _NUMBER},
    "submitted": {"job": str, "handle": str},
    "record": {"job": str, "record": {"sha256": str, "arrays": {...: dict}}},
    "job_failed": {"job": str, "reason": str, "by_fault": bool},
    "note": {"text": str},
    "tool": {"name": str},
    "refused": _REFUSAL,
    "answer": {"answer": dict},
    "answer_refused": _REFUSAL,
    "fault": {"reason": str},
    "agent_left": _REPORT,
    "closed": _REPORT | {"spent": _AMOUNTS, "resumable": bool},
}


def is_well_formed(entry: Entry) -> bool:
    """Keys that a later qassay adds are let through. A kind that it adds could change a verdict."""
    if not (isinstance(entry.kind, str) and isinstance(entry.time, str) and entry.kind in _BODIES):
        return False
    is_in_place = (entry.kind == "opened") == (entry.number == 1)
    return is_in_place and _fits(_BODIES[entry.kind], entry.body)


def _fits(form: Any, value: object) -> bool:
    if form is _NUMBER:
        return isinstance(value, _NUMBER) and abs(value) <= sys.float_info.max
    if not isinstance(form, dict):
        return isinstance(value, form)
    if not isinstance(value, dict):
        return False
    if ... in form:
        return all(_fits(form[...], item) for item in value.values())
    return all(_fits(part, value.get(key)) for key, part in form.items())
