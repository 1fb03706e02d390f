"""Each island's MAP-Elites grid, laid out for drawing."""

import bisect
from collections.abc import Sequence

import attrs

from qassay_viewer._search.reading import Search
from qassay_viewer._wording import number

SHADES = 8


@attrs.frozen
class Axis:
    name: str
    bins: int
    first: int
    shown: int
    """The bins from `first` that are drawn. Every elite of every island is among them."""
    ticks: Sequence[tuple[float, str]]
    """Places from 0 to 1, with their labels."""


@attrs.frozen
class Tile:
    id: str
    column: int
    row: int
    shade: int
    feasible: bool
    about: str


@attrs.frozen
class Archive:
    across: Axis
    up: Axis
    islands: Sequence[Sequence[Tile]]
    cells: int
    filled: int
    """The cells that any island fills."""
    lowest: float
    highest: float


def archive_of(search: Search) -> Archive | None:
    islands = search.run.archive if search.run else ()
    cells = [cell for island in islands for cell in island]
    if not cells:
        return None
    known = search.rubric.descriptors if search.rubric else {}
    names = list(known or (search.scored[0].descriptors if search.scored else ()))
    spelt = {name.lower(): name for name in names}
    chosen = search.setting("search", "archive", "descriptors") or names
    bins = search.setting("search", "archive", "bins")
    axes = [Axis("", 1, 0, 1, ())] * 2
    for index in range(min(2, len(cells[0].bins))):
        name = spelt.get(chosen[index].lower(), chosen[index]) if chosen else ""
        span = (known[name].low, known[name].high) if name in known else None
        axes[index] = _axis(name, bins[index], [cell.bins[index] for cell in cells], span)
    # By rank, so that one poor cell does not wash out the differences among the good ones.
    levels = sorted({round(cell.fitness, 9) for cell in cells})
    tiled = []
    for island in islands:
        tiles = []
        for cell in island:
            row = search.rows.get(cell.id)
            rank = bisect.bisect_right(levels, round(cell.fitness, 9))
            facts = [f"{name} {number(v)}" for name, v in row.descriptors.items()] if row else []
            column, height = (*cell.bins, 0, 0)[:2]
            tiles.append(
                Tile(
                    id=cell.id,
                    column=column - axes[0].first,
                    row=height - axes[1].first,
                    shade=max(1, -(-rank * SHADES // len(levels))),
                    feasible=row is None or row.standing == "feasible",
                    about=", ".join([f"{cell.id}: fitness {number(cell.fitness)}", *facts]),
                )
            )
        tiled.append(tiles)
    filled = len({cell.bins for cell in cells})
    across, up = axes
    return Archive(across, up, tiled, across.bins * up.bins, filled, levels[0], levels[-1])


def _axis(name: str, bins: int, used: Sequence[int], span: tuple[float, float] | None) -> Axis:
    first, end = (0, bins) if bins <= 10 else (max(0, min(used) - 1), min(bins, max(used) + 2))
    low, high = span or (0, bins)
    edges = range(first, end + 1, max(1, -(-(end - first) // 4)))
    ticks = [((e - first) / (end - first), number(low + e * (high - low) / bins, 3)) for e in edges]
    return Axis(name if span else f"{name}, by bin", bins, first, end - first, ticks)
