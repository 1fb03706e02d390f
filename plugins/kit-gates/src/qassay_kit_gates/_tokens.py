"""The words of one OpenQASM statement."""

import re
import reprlib
from collections.abc import Callable
from typing import TypeVar

from qassay import Invalid

T = TypeVar("T")
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_TOKEN = re.compile(rf"""{_NUMBER}|\w+|"[^"]*"|'[^']*'|->|\*\*|\S""")


class Tokens:
    def __init__(self, statement: str) -> None:
        self._left = ["", *reversed(_TOKEN.findall(statement))]

    def __len__(self) -> int:
        return len(self._left) - 1

    def __contains__(self, token: str) -> bool:
        return token in self._left

    @property
    def next(self) -> str:
        """The token that `take` would give, or nothing at the end."""
        return self._left[-1]

    def take(self) -> str:
        return self._left.pop() if self.next else ""

    def accept(self, token: str) -> bool:
        return self.next == token and bool(self.take())

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(repr(token))

    def end(self) -> None:
        if self.next:
            raise self.unexpected("';'")

    def name(self) -> str:
        if not self.next.isidentifier():
            raise self.unexpected("a name")
        return self.take()

    def whole_number(self) -> int:
        if not (self.next.isdecimal() and len(self.next) < 20):
            raise self.unexpected("a whole number of under 20 digits")
        return int(self.take())

    def index(self) -> int | None:
        """The number in square brackets, if they come next."""
        if not self.accept("["):
            return None
        number = self.whole_number()
        self.expect("]")
        return number

    def listed(self, item: Callable[[], T]) -> list[T]:
        """One or more, with commas between."""
        items = [item()]
        while self.accept(","):
            items.append(item())
        return items

    def bracketed(self, item: Callable[[], T]) -> list[T]:
        """The list in round brackets, if they come next."""
        if not self.accept("(") or self.accept(")"):
            return []
        items = self.listed(item)
        self.expect(")")
        return items

    def unexpected(self, wanted: str) -> Invalid:
        found = reprlib.repr(self.next) if self.next else "the statement's end"
        return Invalid(f"expected {wanted}, and found {found}")
