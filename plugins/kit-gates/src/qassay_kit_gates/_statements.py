"""From a text to its statements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from qassay import Invalid

_COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_STATEMENT = re.compile(r"([^;{}]*+)(?:;|\{([^{}]*+)\})")
_WORD = re.compile(r"\s*(\w*)")
_CLASSICAL = {
    *("if", "else", "for", "while", "switch", "def", "box", "extern", "cal", "defcal"),
    *("input", "output", "const", "let", "int", "uint", "float", "angle", "bool", "array"),
}


class Statement(NamedTuple):
    line: int
    text: str
    body: str | None
    """What follows in braces."""


def statements(text: str) -> Iterator[Statement]:
    text = _COMMENT.sub(_blanked, re.sub(r"\r\n?", "\n", text.lstrip("\ufeff")))
    position, line = 0, 1
    while found := _STATEMENT.match(text, position):
        if (words := found[1].strip()) or found[2] is not None:
            yield Statement(line + _blank_lines(found[1]), words, found[2])
        position, line = found.end(), line + found[0].count("\n")
    if (rest := text[position:]).strip():
        problem = unsupported(rest) or "a statement lacks its ';', or a brace is out of place"
        raise Invalid(f"line {line + _blank_lines(rest)}: {problem}")


def unsupported(statement: str) -> str:
    """Why a statement cannot be run, if it begins with a keyword of classical code."""
    found = _WORD.match(statement)
    if found and found[1] in _CLASSICAL:
        return (
            f"`{found[1]}` is not supported: a circuit is a fixed list of gates, then measurements"
        )
    return ""


def _blanked(comment: re.Match[str]) -> str:
    if comment[0].startswith("/*") and not comment[0].endswith("*/", 2):
        raise Invalid("a comment is opened with /* and never closed")
    return " " + "\n" * comment[0].count("\n")


def _blank_lines(text: str) -> int:
    return text.count("\n", 0, len(text) - len(text.lstrip()))
