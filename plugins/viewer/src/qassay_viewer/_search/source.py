"""A program as highlighted lines, alone or against its parent."""

import difflib

import attrs
from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

MAX_LINES = 2000
MAX_LINE_LENGTH = 1000
CONTEXT_LINES = 3


@attrs.frozen
class Line:
    change: str
    """`same`, `added`, `removed`, or `gap` for lines that are left out."""
    number: int | None
    html: Markup


def listing(program: str) -> list[Line]:
    lines = [Line("same", n, html) for n, html in enumerate(_highlighted(_lines(program)), start=1)]
    return lines + _cut(program)


def difference(parent: str, child: str) -> list[Line]:
    before, after = _lines(parent), _lines(child)
    old, new = _highlighted(before), _highlighted(after)
    lines: list[Line] = []
    for group in difflib.SequenceMatcher(None, before, after).get_grouped_opcodes(CONTEXT_LINES):
        if lines:
            lines.append(Line("gap", None, Markup("⋯")))
        for tag, old_start, old_end, start, end in group:
            if tag != "equal":
                lines += [Line("removed", None, html) for html in old[old_start:old_end]]
            change = "same" if tag == "equal" else "added"
            lines += [Line(change, index + 1, new[index]) for index in range(start, end)]
    return lines + _cut(child)


def _lines(program: str) -> list[str]:
    lines = program.replace("\r\n", "\n").replace("\r", "\n").rstrip("\n").split("\n")[:MAX_LINES]
    return [line[:MAX_LINE_LENGTH] + "…" * (len(line) > MAX_LINE_LENGTH) for line in lines]


def _highlighted(lines: list[str]) -> list[Markup]:
    # Pygments escapes the text, and closes its spans at the end of each line.
    text = "\n".join(lines) + "\n"
    html = highlight(text, PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.split("\n")[: len(lines)]]


def _cut(program: str) -> list[Line]:
    more = program.rstrip("\n").count("\n") + 1 - MAX_LINES
    return [Line("gap", None, Markup("⋯ {:,} more lines").format(more))] * (more > 0)
