"""A program's text with its syntax tree. Edits splice the text, so comments and layout survive."""

import ast
import itertools
import warnings
from collections.abc import Iterator

import attrs

from qassay import Region

_BLOCKS = ("body", "handlers", "orelse", "finalbody", "cases")
"""The fields in which a statement holds others, in the order of the source."""
_FIXED = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.Pass)


@attrs.frozen
class Change:
    text: str
    description: str
    lines: range
    """Where the new text stands."""
    neutral: bool = False
    """The program does what it did, so the change is worth making only with another."""


@attrs.frozen
class Statement:
    """A statement in the region that has its lines to itself."""

    node: ast.stmt
    block: list[ast.stmt]
    """It and its siblings."""

    @property
    def lines(self) -> range:
        return lines_of(self.node)


def lines_of(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or node.lineno) + 1)


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._region = Region.of(text)
        # The tree counts columns in bytes.
        self._lines = text.encode().splitlines(keepends=True)
        self._starts = [0, *itertools.accumulate(map(len, self._lines))]
        first = self._region.before.count("\n") + 1
        self._editable = range(first, first + len(self._region.body.encode().splitlines()))
        with warnings.catch_warnings(action="ignore"):
            self.statements = list(self._statements(ast.parse(text)))

    def statements_on(self, lines: range) -> list[Statement]:
        return [statement for statement in self.statements if statement.node.lineno in lines]

    def after(self, change: Change) -> "Source | None":
        """The changed source, if it is new, parses, and is the same outside the region."""
        if change.text == self.text or not self._region.surrounds(change.text):
            return None
        try:
            return Source(change.text)
        except SyntaxError:
            return None

    def segment(self, node: ast.expr) -> str:
        start, end = self._span(node)
        return self.text.encode()[start:end].decode()

    def with_node(self, node: ast.expr, text: str) -> str:
        start, end = self._span(node)
        data = self.text.encode()
        return data[:start].decode() + text + data[end:].decode()

    def block(self, lines: range) -> str:
        """Whole lines, ending in a line break."""
        text = b"".join(self._lines[lines.start - 1 : lines.stop - 1]).decode()
        return text if text.endswith("\n") or not text else text + "\n"

    def with_lines(self, lines: range, text: str) -> str:
        before, after = range(1, lines.start), range(lines.stop, len(self._lines) + 1)
        return self.block(before) + text + self.block(after)

    def indent(self, node: ast.stmt) -> str:
        return self._lines[node.lineno - 1][: node.col_offset].decode()

    def rewritten(self, statement: Statement, node: ast.expr, text: str) -> str:
        """The statement's lines, with one of its expressions replaced."""
        start, end = self._span(node)
        origin = self._starts[statement.lines.start - 1]
        data = self.block(statement.lines).encode()
        return data[: start - origin].decode() + text + data[end - origin :].decode()

    def _span(self, node: ast.expr) -> tuple[int, int]:
        end = self._starts[(node.end_lineno or node.lineno) - 1] + (node.end_col_offset or 0)
        return self._starts[node.lineno - 1] + node.col_offset, end

    def _statements(self, tree: ast.AST) -> Iterator[Statement]:
        parents = [tree]
        for parent in parents:  # breadth first, and never into an expression
            parents += [node for name in _BLOCKS for node in getattr(parent, name, ())]
            for name in ("body", "orelse"):
                block = getattr(parent, name, None)
                if isinstance(block, list):
                    yield from (Statement(node, block) for node in block if self._is_editable(node))

    def _is_editable(self, node: ast.stmt) -> bool:
        lines = lines_of(node)
        if lines[0] not in self._editable or lines[-1] not in self._editable:
            return False
        docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        shares_a_line = self.indent(node).strip() or self._rest_of_line(node).startswith(b";")
        return not (isinstance(node, _FIXED) or docstring or shares_a_line)

    def _rest_of_line(self, node: ast.stmt) -> bytes:
        return self._lines[lines_of(node)[-1] - 1][node.end_col_offset :].strip()
