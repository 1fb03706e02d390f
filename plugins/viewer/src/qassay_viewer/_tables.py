"""Tables that the browser sorts, filters and pages. It writes every cell as text."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from qassay_viewer._wording import tone

Style = Literal["text", "name", "number", "dollars", "prose", "state", "hidden"]
Cell = str | float | None
Row = tuple[str, Sequence[Cell]]
"""The link that the first cell makes, and the cells."""


def table(name: str, columns: Mapping[str, Style], rows: Iterable[Row]) -> dict[str, Any]:
    """`name` is a plural noun. A `hidden` column serves links that filter by it."""
    listed = [[link, *map(_finite, cells)] for link, cells in rows]
    places = [place for place, style in enumerate(columns.values(), start=1) if style == "state"]
    states = {str(row[place]) for row in listed for place in places}
    return {
        "name": name,
        "columns": list(columns.items()),
        "rows": listed,
        "tones": {state: tone(state) for state in sorted(states)},
    }


def _finite(cell: Cell) -> Cell:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
