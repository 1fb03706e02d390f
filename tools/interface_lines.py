"""The form of the recorded interface, and what counts as breaking it.

A line is `SUBJECT: fact; fact`. A subject's last word is a part of the subject before it, as an
argument is of its function. Most facts are offers, which may be added and never withdrawn. A few
are demands on the caller, which may be dropped or eased and never added.
"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

Line = tuple[str, list[str]]
Interface = Mapping[str, list[str]]

COMMAND = ".venv/bin/python tools/record_interface.py"
REQUIRED = "required"
UNNAMED = "by position only"
LOWER_BOUNDS = ("at least", "above", "fewest items")
UPPER_BOUNDS = ("at most", "most items", "most characters")


def written(lines: Iterable[Line]) -> str:
    merged: dict[str, dict[str, None]] = {}
    for subject, facts in lines:
        merged.setdefault(subject, {}).update(dict.fromkeys(f.replace("; ", ", ") for f in facts))
    return "".join(f"{subject}: {'; '.join(merged[subject])}\n" for subject in sorted(merged))


def read(text: str) -> Interface:
    lines = (line.partition(": ") for line in text.splitlines())
    return {subject: facts.split("; ") for subject, _, facts in lines}


def record(present: Mapping[str, str], folder: Path, *, check: bool) -> None:
    """Bring the folder up to date with these texts, by file name; or exit, saying why not."""
    recorded = {file.name: file.read_text(encoding="utf-8") for file in folder.glob("*.txt")}
    if broken := [
        f"  {name}: {fault}"
        for name, text in sorted(recorded.items())
        for fault in breaks(read(text), read(present.get(name, "")))
    ]:
        sys.exit("\n".join(["This breaks the promise in CONTRIBUTING.md:", *broken]))
    stale = [name for name, text in present.items() if recorded.get(name) != text]
    if stale and check:
        sys.exit(f"The interface has grown ({', '.join(stale)}). To record it, run: {COMMAND}")
    for name in stale:
        (folder / name).write_text(present[name], encoding="utf-8")


def breaks(recorded: Interface, present: Interface) -> Iterator[str]:
    """What used to work and now may not."""
    for subject, facts in recorded.items():
        if subject not in present:
            yield f"{subject} is gone"
            continue
        for fact in facts:
            if fact not in present[subject] and not _is_demand(fact):
                yield f"{subject} was `{fact}`, and is now `{'; '.join(present[subject])}`"
        for fact in present[subject]:
            if _is_demand(fact) and not any(_implies(old, fact) for old in facts):
                yield f"{subject} is now `{fact}`"
    for subject, facts in present.items():
        if subject not in recorded and REQUIRED in facts and subject.rpartition(" ")[0] in recorded:
            yield f"{subject} is new and required"


def _is_demand(fact: str) -> bool:
    return fact in (REQUIRED, UNNAMED) or fact.rpartition(" ")[0] in LOWER_BOUNDS + UPPER_BOUNDS


def _implies(old: str, new: str) -> bool:
    """Whether all that met the old demand meets the new one."""
    (kind, _, was), (new_kind, _, now) = old.rpartition(" "), new.rpartition(" ")
    if (kind == new_kind and kind in LOWER_BOUNDS) or (kind, new_kind) == ("above", "at least"):
        return float(now) <= float(was)
    if kind == new_kind and kind in UPPER_BOUNDS:
        return float(now) >= float(was)
    return old == new
