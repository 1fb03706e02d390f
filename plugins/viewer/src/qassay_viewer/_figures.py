"""Figures for plotly.js. Colours are names of the theme's, such as `--good`."""

import html
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from qassay import Estimate

Figure = dict[str, Any]
Trace = dict[str, Any]
SERIES = tuple(f"--series-{number}" for number in range(1, 7))


class Hover(tuple[str, ...]):
    """The lines of one point's hover text."""


def figure(
    title: str,
    traces: Iterable[Trace],
    *,
    x: Mapping[str, Any],
    y: Mapping[str, Any],
    height: int = 300,
    note: str = "",
    **layout: Any,
) -> Figure:
    """A trace's `customdata` holds the link to which each of its points leads."""
    drawn = [{"hoverinfo": "text" if "hovertext" in t else "x+y"} | t for t in traces]
    layout |= {"xaxis": x, "yaxis": y, "height": height}
    return {"title": title, "note": note, "plot": _inert({"data": drawn, "layout": layout})}


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def counting(title: str, last: int, **options: Any) -> dict[str, Any]:
    """An axis of whole numbers, which gets no tick between two of them."""
    return axis(title, **({"dtick": 1} if last < 8 else {}), **options)


def listing(names: Sequence[str]) -> dict[str, Any]:
    """An axis with a row for each name, from the top down."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [name if len(name) <= 32 else name[:31] + "…" for name in names],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "fixedrange": True,
    }


def error_bars(estimates: Sequence[Estimate], colour: str) -> dict[str, Any]:
    above = [each.high - each.value for each in estimates]
    below = [each.value - each.low for each in estimates]
    return {
        "array": above,
        "arrayminus": below,
        "visible": any(above) or any(below),
        "color": colour,
        "thickness": 1.2,
        "width": 0,
    }


def _inert(value: Any) -> Any:
    """Plotly reads tags in its labels, so all text is escaped here, wherever it stands."""
    if isinstance(value, float):
        return float(f"{value:.9g}") if math.isfinite(value) else None
    if isinstance(value, str):
        return html.escape(value, quote=False)
    if isinstance(value, Hover):
        return "<br>".join(html.escape(line, quote=False) for line in value if line)
    if isinstance(value, Mapping):
        return {key: item if key == "customdata" else _inert(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return _inert(value.tolist())
    if isinstance(value, list | tuple | range):
        return [_inert(item) for item in value]
    return value
