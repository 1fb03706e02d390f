"""Applies SEARCH/REPLACE edits to a program's region."""

import ast
import itertools
import re
import warnings
from collections.abc import Sequence

import attrs

from qassay import Region

MAX_PROGRAM_CHARACTERS = 2**20
"""The search's own limit, applied here before the child is parsed."""
_HINT_LINES = 200


class Unusable(Exception):
    """A reply that makes no child. The message is for the model, and for the record."""


@attrs.frozen
class Edit:
    search: str
    replace: str


@attrs.frozen(order=True)
class _Splice:
    start: int
    end: int
    number: int
    text: str


def patched(program: str, edits: Sequence[Edit]) -> str:
    """Every search is made in the parent, so the order of the edits does not matter."""
    region = Region.of(_with_plain_line_ends(program))
    body = _trimmed(region.body).removesuffix("\n") + "\n"
    splices = sorted(_splice(number, edit, body, region) for number, edit in enumerate(edits, 1))
    for first, second in itertools.pairwise(splices):
        if second.start < first.end:
            raise Unusable(f"edits {first.number} and {second.number} overlap")
    edited = body
    for splice in reversed(splices):
        edited = edited[: splice.start] + splice.text + edited[splice.end :]
    edited = _trimmed(edited)
    if edited.rstrip() == body.rstrip():
        raise Unusable("the edits change nothing")
    child = region.replaced(edited)
    if len(child) > MAX_PROGRAM_CHARACTERS:
        raise Unusable("the edited program is over 1 MiB")
    if not region.surrounds(child):
        raise Unusable("a replacement contains an EVOLVE-BLOCK marker")
    _check_syntax(child)
    return child


def _splice(number: int, edit: Edit, body: str, region: Region) -> _Splice:
    search, replace = _trimmed(edit.search), _with_plain_line_ends(edit.replace)
    if not search.strip():
        if body.strip():
            raise Unusable(f"the search text of edit {number} is empty")
        return _Splice(0, len(body), number, replace)
    start = body.find(search)
    if start < 0 and search in _trimmed(region.before + body + region.after) + "\n":
        raise Unusable(f"edit {number} reaches outside the region between the EVOLVE-BLOCK markers")
    if start < 0:
        raise Unusable(
            f"the search text of edit {number} is not in the parent{_hint(search, body)}"
        )
    if body.find(search, start + 1) >= 0:
        raise Unusable(
            f"the search text of edit {number} matches more than once; add neighbouring lines"
        )
    end = start + len(search)
    # Spaces that end a search in mid-line are part of what is replaced.
    gap = edit.search[len(edit.search.rstrip(" \t")) :]
    if not search.endswith("\n") and body.startswith(gap, end):
        end += len(gap)
    if search.endswith("\n") and replace.strip() and not _trimmed(replace).endswith("\n"):
        replace += "\n"
    if search.endswith("\n"):
        replace = _trimmed(replace)
    return _Splice(start, end, number, replace)


def _hint(search: str, body: str) -> str:
    lines = search.split("\n")
    if len(lines) > _HINT_LINES:
        return ""
    absent = next((line.strip() for line in lines if line.strip() not in body), None)
    if absent is None:
        return ": its lines are there, but not in that order with that indentation"
    return f": the region has no {absent[:120]!r}"


def _check_syntax(program: str) -> None:
    """Parsing runs nothing, and a slip caught here can still be repaired."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(program)
    except SyntaxError as error:
        line = f" in {error.text.strip()[:120]!r}" if error.text else ""
        raise Unusable(f"the edited program is not valid Python: {error.msg}{line}") from None
    except (ValueError, RecursionError, MemoryError):
        raise Unusable("the edited program cannot be parsed") from None


def _with_plain_line_ends(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text)


def _trimmed(text: str) -> str:
    return "\n".join(line.rstrip(" \t") for line in _with_plain_line_ends(text).split("\n"))
