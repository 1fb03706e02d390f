"""A folder being viewed, and what has been read from it so far."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import attrs

from qassay import QassayError
from qassay_viewer._folder import Folder

T = TypeVar("T")


@attrs.frozen
class Site:
    folder: Folder
    live: bool
    """False in a report, which has no actions."""
    _kept: dict[Hashable, tuple[Hashable, Any]] = attrs.field(factory=dict, init=False)

    def remember(self, key: Hashable, version: Hashable, make: Callable[[], T]) -> T:
        """What `make` gave for this key, unless its version has changed since."""
        kept = self._kept.get(key)
        if kept is None or kept[0] != version:
            kept = self._kept[key] = version, make()
        value: T = kept[1]
        return value

    def attempt(
        self, key: Hashable, version: Hashable, read: Callable[[], T], problems: list[str]
    ) -> T | None:
        """The same, for a file that may be damaged: that gives None, and adds to `problems`."""

        def outcome() -> tuple[T | None, str]:
            try:
                return read(), ""
            except QassayError as error:
                return None, error.cause

        value, problem = self.remember(key, version, outcome)
        if problem:
            problems.append(problem)
        return value
