"""A search's trajectory, lineage and Pareto front."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from qassay import Estimate
from qassay_viewer._address import Address
from qassay_viewer._figures import Figure, Hover, Trace, axis, counting, error_bars, figure
from qassay_viewer._search.reading import Row, Search
from qassay_viewer._wording import estimate, number, words

MAX_POINTS = 2000
"""Of the ordinary candidates in one figure. The best are always drawn."""
_MARKERS: dict[str, Trace] = {
    "duplicate": {
        "color": "--faint",
        "symbol": "line-ew",
        "line": {"color": "--faint", "width": 1},
    },
    "invalid": {"color": "--warn", "symbol": "triangle-up-open"},
    "failed": {"color": "--warn", "symbol": "triangle-up"},
    "rejected": {"color": "--bad", "symbol": "x-thin", "line": {"color": "--bad", "width": 1.2}},
    "pending": {"color": "--muted", "symbol": "square-open"},
    "screened_out": {"color": "--faint", "symbol": "circle-open"},
    "not_feasible": {"color": "--faint"},
    "feasible": {"color": "--accent", "opacity": 0.55},
    "exploit": {"color": "--bad", "symbol": "diamond", "size": 9},
}
_STAR = {"color": "--gold", "symbol": "star", "size": 15, "line": {"color": "--ink", "width": 0.6}}
Place = Callable[[Row], tuple[float | None, float | None]]


def trajectory(search: Search, here: Address) -> Figure | None:
    measured = [row for row in search.rows.values() if row.fitness is not None]
    if not measured:
        return None
    last = max(row.number for row in search.rows.values())
    shown, note = _thinned(measured, search.leaders)

    def place(row: Row) -> tuple[float, float | None]:
        return row.number, row.fitness

    traces = _by_standing(shown, place, here)
    if leaders := search.leaders:
        traces.append(
            _stairs(leaders, [r.fitness for r in leaders], last) | {"name": "best feasible"}
        )
    traces += _champion(search, place, here)
    champion = search.run.champion if search.run else None
    if champion and champion.confirmed and (fresh := champion.confirmed.fitness):
        title = f"on {champion.confirmed.seeds} fresh seeds"
        traces.append(
            {
                "name": f"champion {title}",
                "x": [last + max(1, last / 40)],
                "y": [fresh.value],
                "mode": "markers",
                "marker": {"color": "--ink", "symbol": "diamond", "size": 8},
                "error_y": error_bars([fresh], "--ink"),
                "hovertext": [Hover((f"{champion.id} {title}", estimate(fresh), fresh.method))],
                "customdata": [here.link("candidate", champion.id)],
            }
        )
    x = counting("candidate", last)
    return figure("Fitness", traces, x=x, y=axis("fitness"), height=340, note=note, showlegend=True)


def objective_trajectories(search: Search, here: Address) -> list[Figure]:
    """Each objective of the best feasible candidate so far, with its interval."""
    figures = []
    last = max((row.number for row in search.rows.values()), default=0)
    for name in search.leaders[0].objectives if search.leaders else ():
        rows = [row for row in search.leaders if name in row.objectives]
        estimates = [row.objectives[name] for row in rows]
        values = [each.value for each in estimates]
        places = {row.id: (row.number, value) for row, value in zip(rows, values, strict=True)}
        points = _points(rows, functools.partial(_looked_up, places), here)
        points |= {
            "marker": {"color": "--accent", "size": 7},
            "error_y": error_bars(estimates, "--accent"),
        }
        methods = ", ".join(dict.fromkeys(e.method for e in estimates if e.low != e.high))
        figures.append(
            figure(
                f"{search.label(name)}, of the best so far",
                [_stairs(rows, values, last), points],
                x=counting("candidate", last),
                y=_scale("", values),
                height=210,
                note=f"Intervals: {methods[:200]}." if methods else "",
            )
        )
    return figures


def lineage(search: Search, here: Address) -> Figure:
    line = search.ancestry(search.champion)[::-1]
    parents = {row.parent for row in search.rows.values()}
    rows, note = list(search.rows.values()), ""
    if len(rows) > MAX_POINTS:
        kept = [row for row in rows if row.id in parents][:MAX_POINTS]
        kept += _thinned([r for r in rows if r.id not in parents], [], MAX_POINTS - len(kept))[0]
        rows = sorted({row.id: row for row in kept + line}.values(), key=lambda row: row.number)
        note = (
            f"{len(rows):,} of {len(search.rows):,} are drawn: parents first, then an even sample."
        )
    lanes = _lanes(rows)

    def place(row: Row) -> tuple[float, float]:
        return row.generation, lanes[row.id]

    def branches(children: Sequence[Row], colour: str, width: float) -> Trace:
        ends = []
        for child in children:
            if child.parent in lanes:
                start, end = place(search.rows[child.parent]), place(child)
                ends += [start, (start[0] + 0.5, end[1]), end, (None, None)]
        return {
            "x": [x for x, _ in ends],
            "y": [y for _, y in ends],
            "mode": "lines",
            "line": {"color": colour, "width": width},
            "hoverinfo": "skip",
        }

    traces = [
        branches(rows, "--line-strong", 0.7) | {"showlegend": False},
        branches(line, "--gold", 2.5) | {"name": "the champion's line"},
        *_by_standing(rows, place, here),
        *_champion(search, place, here),
    ]
    x = counting("generation", max((row.generation for row in rows), default=0), showgrid=False)
    y = {"visible": False, "autorange": "reversed"}
    height = min(720, 220 + 4 * len(rows))
    return figure("Lineage", traces, x=x, y=y, height=height, note=note, showlegend=True)


def pareto_fronts(search: Search, here: Address) -> list[Figure]:
    """A figure for each pair of objectives. A lone objective is set against fitness."""
    names = list(search.scored[0].objectives) if search.scored else []
    rows = [row for row in search.scored if row.objectives.keys() >= set(names)]
    members = set(search.run.pareto_front if search.run else ())
    front = [row for row in rows if row.id in members]
    others, note = _thinned([row for row in rows if row.id not in members], [])
    pairs = list(itertools.combinations(names[:4], 2)) or [("", name) for name in names]

    def of(row: Row, name: str) -> Estimate:
        return row.objectives[name] if name else Estimate.exact(row.fitness or 0)

    def one(up: str, across: str) -> Figure:
        def place(row: Row) -> tuple[float, float]:
            return of(row, across).value, of(row, up).value

        ordered = sorted(front, key=place)
        edge = _points(ordered, place, here) | {
            "name": "Pareto front",
            "mode": "lines+markers" if len(names) == 2 else "markers",
            "line": {"color": "--ink", "width": 1, "dash": "dot"},
            "marker": {"color": "--ink", "size": 8},
            "error_x": error_bars([of(row, across) for row in ordered], "--ink"),
            "error_y": error_bars([of(row, up) for row in ordered], "--ink"),
        }
        x, y = (
            _scale(search.label(name) if name else "fitness", [of(r, name).value for r in rows])
            for name in (across, up)
        )
        traces = [*_by_standing(others, place, here), edge, *_champion(search, place, here)]
        return figure("Pareto front", traces, x=x, y=y, height=420, note=note, showlegend=True)

    return [one(*pair) for pair in pairs]


def _looked_up(places: Mapping[str, tuple[float, float]], row: Row) -> tuple[float, float]:
    return places[row.id]


def _lanes(rows: Sequence[Row]) -> dict[str, float]:
    """Each leaf has a lane of its own, and a parent lies midway between its outer children."""
    children: dict[str | None, list[str]] = defaultdict(list)
    seen = set()
    for row in rows:  # only an earlier candidate can be a parent, so there is no cycle
        children[row.parent if row.parent in seen else None].append(row.id)
        seen.add(row.id)
    lanes: dict[str, float] = {}
    waiting = children[None][::-1]
    while waiting:
        if (name := waiting.pop()) in children:
            waiting += children[name][::-1]
        else:
            lanes[name] = len(lanes)
    for row in reversed(rows):
        if row.id not in lanes:
            lanes[row.id] = (lanes[children[row.id][0]] + lanes[children[row.id][-1]]) / 2
    return lanes


def _thinned(
    rows: Sequence[Row], kept: Sequence[Row], most: int = MAX_POINTS
) -> tuple[Sequence[Row], str]:
    if len(rows) <= most:
        return rows, ""
    sample = [rows[index * len(rows) // most] for index in range(most)]
    exploits = [row for row in rows if row.is_exploit][:most]
    shown = list({row.id: row for row in [*sample, *exploits, *kept]}.values())
    return shown, f"An even sample of {len(shown):,} of {len(rows):,} is drawn, with all the best."


def _by_standing(rows: Sequence[Row], place: Place, here: Address) -> list[Trace]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.standing].append(row)
    size = 6 if len(rows) < 1000 else 4
    return [
        _points(groups[name], place, here)
        | {"name": words(name), "marker": {"size": size} | marker}
        for name, marker in _MARKERS.items()
        if name in groups
    ]


def _champion(search: Search, place: Place, here: Address) -> list[Trace]:
    if search.champion is None or search.champion not in search.rows:
        return []
    points = _points([search.rows[search.champion]], place, here)
    return [points | {"name": "champion", "marker": _STAR}]


def _points(rows: Sequence[Row], place: Place, here: Address) -> Trace:
    places = [place(row) for row in rows]
    link = here.link("candidate") + "&id=c-"
    return {
        "x": [x for x, _ in places],
        "y": [y for _, y in places],
        "mode": "markers",
        "hovertext": [_hover(row) for row in rows],
        "customdata": [f"{link}{row.number:04d}" for row in rows],
    }


def _hover(row: Row) -> Hover:
    fitness = "" if row.fitness is None else f"fitness {number(row.fitness)}"
    objectives = (f"{name} {number(each.value, 4)}" for name, each in row.objectives.items())
    return Hover((f"{row.id}, {words(row.standing)}", fitness, *objectives, row.rationale[:70]))


def _stairs(rows: Sequence[Row], values: Sequence[float | None], last: int) -> Trace:
    return {
        "x": [*(row.number for row in rows), last],
        "y": [*values, values[-1]],
        "mode": "lines",
        "line": {"color": "--accent", "width": 2, "shape": "hv"},
        "hoverinfo": "skip",
    }


def _scale(title: str, values: Sequence[float]) -> Trace:
    """Logarithmic where the values span decades, as error rates do."""
    if values and min(values) > 0 and max(values) > 30 * min(values):
        return axis(title, type="log")
    if values and all(float(value).is_integer() for value in values):
        return counting(title, int(max(values) - min(values)))
    return axis(title)
