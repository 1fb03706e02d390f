"""Plots of any qtype's record, chosen from its arrays' names, dtypes and axes alone."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qassay import Record
from qassay_viewer._figures import SERIES, Figure, Trace, axis, counting, figure

Array = NDArray[Any]
SHOT = "shot"
MAX_ARRAYS = 12
MAX_POINTS = 1000
MAX_SIDE = 120
MAX_SAMPLES = 200_000
"""Of the shots in a histogram. Means are always over all of them."""
MAX_LEVELS = 6


def plots_of(record: Record) -> list[Figure]:
    arrays = {
        name: (array, record.axes[name])
        for name, array in list(record.arrays.items())[:MAX_ARRAYS]
        if array.size and array.ndim and record.axes[name] != ("character",)
    }
    clouds = [name for name, (a, axes) in arrays.items() if SHOT in axes and a.dtype.kind == "f"]
    is_plane = len(clouds) == 2 and record[clouds[0]].shape == record[clouds[1]].shape
    figures = []
    for name, (array, axes) in arrays.items():
        if SHOT not in axes:
            figures.append(_grid(name, name, array, axes))
            continue
        shots = np.moveaxis(array, axes.index(SHOT), 0)
        others = [each for place, each in enumerate(axes) if place != axes.index(SHOT)]
        figures += _of_shots(name, shots, others, histogram=not (is_plane and name in clouds))
    if is_plane:
        figures.append(_plane(clouds[0], clouds[1], record))
    return figures


def _of_shots(name: str, shots: Array, axes: list[str], histogram: bool) -> Iterator[Figure]:
    count = len(shots)
    over = f"over {count:,} shot{'' if count == 1 else 's'}"
    if axes[-1:] == ["byte"] and shots.dtype == np.uint8:
        note = "Bytes are read as packed bits, the least significant first."
        rates = np.stack([np.count_nonzero(shots & (1 << b), axis=0) for b in range(8)], axis=-1)
        rates = rates.reshape(*rates.shape[:-2], -1) / count
        errors = np.sqrt(rates * (1 - rates) / count)
        yield _grid(f"{name}, {over}", "share of ones", rates, [*axes[:-1], "bit"], errors, note)
        return
    axes = [each for each, size in zip(axes, shots.shape[1:], strict=True) if size > 1]
    shots = shots.reshape(count, *(size for size in shots.shape[1:] if size > 1))
    low, high = shots.min().item(), shots.max().item()
    is_whole = shots.dtype.kind != "f"
    if not axes:
        yield _histogram(name, shots, low, high)
        if count >= 1000:
            blocks = _shrunk(shots, 0, 50)[0]
            places = np.linspace(0, count, 2 * len(blocks) + 1)[1::2]
            trace = {
                "x": places,
                "y": blocks,
                "mode": "lines+markers",
                "line": {"color": SERIES[0]},
            }
            title = f"{name}, as the job went on"
            yield figure(
                title, [trace], x=axis(SHOT, tickformat=",d"), y=axis("mean of a block of shots")
            )
    elif is_whole and low >= 0 and high <= 1:
        rates = np.count_nonzero(shots, axis=0) / count
        errors = np.sqrt(rates * (1 - rates) / count)
        yield _grid(f"{name}, {over}", "share of ones", rates, axes, errors)
    elif is_whole and high - low < MAX_LEVELS and len(axes) == 1:
        shares = {v: np.count_nonzero(shots == v, axis=0) / count for v in range(low, high + 1)}
        seen = [(value, share) for value, share in shares.items() if share.any()]
        seen = seen[1:] if len(seen) == 2 else seen  # the other is its mirror image
        traces = [
            _curve(share, np.sqrt(share * (1 - share) / count), colour) | {"name": str(value)}
            for (value, share), colour in zip(seen, SERIES, strict=False)
        ]
        x, note = counting(axes[0], shots.shape[1]), _curve_note(shots.shape[1], True)
        y = axis("share of each value")
        yield figure(f"{name}, {over}", traces, x=x, y=y, note=note, showlegend=True)
    else:
        means = shots.mean(axis=0, dtype=float)
        has_bars = len(axes) == 1 and len(means) <= MAX_POINTS and count > 1
        spread = shots.std(axis=0, ddof=1, dtype=float) / math.sqrt(count) if has_bars else None
        yield _grid(f"{name}, {over}", f"mean of {name}", means, axes, spread)
        if histogram:
            yield _histogram(name, shots, low, high)


def _grid(
    title: str,
    quantity: str,
    values: Array,
    axes: Sequence[str],
    errors: Array | None = None,
    note: str = "",
) -> Figure:
    """A curve along one axis, or a map over two. Further axes are laid end to end."""
    if values.ndim == 1:
        note = f"{_curve_note(len(values), errors is not None)} {note}".strip()
        x = counting(axes[0], len(values))
        return figure(title, [_curve(values, errors, SERIES[0])], x=x, y=axis(quantity), note=note)
    flat = values.reshape(len(values), -1)
    shrunk, across = _shrunk(flat, 0, MAX_SIDE)
    shrunk, up = _shrunk(shrunk, 1, MAX_SIDE)
    if shrunk.shape != flat.shape:
        note = f"Neighbours are averaged, from {flat.shape[0]:,} × {flat.shape[1]:,}. {note}"
    trace = _map(across, up, shrunk.T, quantity)
    x, y = counting(axes[0], flat.shape[0]), counting(" × ".join(axes[1:]), flat.shape[1])
    return figure(title, [trace], x=x, y=y, note=note.strip())


def _curve(values: Array, errors: Array | None, colour: str) -> Trace:
    shrunk, places = _shrunk(values, 0, MAX_POINTS)
    marker = {"color": colour, "size": 5 if len(shrunk) < 150 else 3}
    trace: Trace = {"x": places, "y": _rounded(shrunk), "mode": "markers", "marker": marker}
    if len(shrunk) < 150:
        trace |= {"mode": "lines+markers", "line": {"color": colour, "width": 0.5}}
    if errors is not None and len(values) <= MAX_POINTS:
        bars = {"array": _rounded(errors), "color": colour, "thickness": 0.8, "width": 0}
        trace["error_y"] = bars
    return trace


def _curve_note(length: int, has_errors: bool) -> str:
    if length > MAX_POINTS:
        return f"Neighbours are averaged, from {length:,}."
    return "Bars are one standard error." if has_errors else ""


def _histogram(name: str, shots: Array, low: float, high: float) -> Figure:
    sample, note = _sample(shots)
    if shots.dtype.kind != "f" and high - low <= 256:
        places, counts = np.unique(sample, return_counts=True)
        x = counting(name, int(high - low))
    else:
        counts, edges = np.histogram(sample, 80, _span(sample))
        places, x = (edges[1:] + edges[:-1]) / 2, axis(name)
    trace = {"type": "bar", "x": places, "y": counts / len(sample), "marker": {"color": SERIES[0]}}
    y = axis("share of shots")
    return figure(f"{name}, shot by shot", [trace], x=x, y=y, note=note, bargap=0.1)


def _plane(first: str, second: str, record: Record) -> Figure:
    """Two real arrays of one shape, such as I and Q, are one point for each shot."""
    (across, note), (up, _) = _sample(record[first]), _sample(record[second])
    counts, *edges = np.histogram2d(across, up, 56, [_span(across), _span(up)])
    x, y = ((each[1:] + each[:-1]) / 2 for each in edges)
    trace = _map(x, y, np.where(counts > 0, counts, np.nan).T, "shots")
    title = f"{first} and {second}, shot by shot"
    return figure(title, [trace], x=axis(first), y=axis(second), note=note)


def _map(x: Array, y: Array, z: Array, quantity: str) -> Trace:
    return {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": _rounded(z),
        "colorscale": [[0, "--heat-low"], [0.5, "--heat-middle"], [1, "--heat-high"]],
        "colorbar": {
            "title": {"text": quantity, "side": "right"},
            "thickness": 8,
            "outlinewidth": 0,
        },
        "hoverinfo": "x+y+z",
        "hoverongaps": False,
        "xgap": 1e-6,  # with no gap at all, plotly sets an inline style that the policy forbids
    }


def _sample(array: Array) -> tuple[Array, str]:
    """At random, since a stride can fall in step with an axis. One seed keeps I beside its Q."""
    if array.size <= MAX_SAMPLES:
        return array.astype(float).ravel(), ""
    chosen = np.random.default_rng(0).integers(array.size, size=MAX_SAMPLES)
    note = f"From a random {MAX_SAMPLES:,} of the {array.size:,} values."
    return array[np.unravel_index(chosen, array.shape)].astype(float), note


def _span(values: Array) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = max(abs(low), abs(high)) * 1e-9 or 0.5  # so that equal values still have bins
    return low - margin, high + margin


def _shrunk(values: Array, along: int, most: int) -> tuple[Array, Array]:
    """The means of at most so many runs of neighbours, and the index at the middle of each."""
    length = values.shape[along]
    edges = np.linspace(0, length, min(length, most) + 1).astype(int)
    shape = [-1 if each == along else 1 for each in range(values.ndim)]
    sums = np.add.reduceat(values, edges[:-1], axis=along, dtype=float)
    return sums / np.diff(edges).reshape(shape), (edges[:-1] + edges[1:] - 1) / 2


def _rounded(values: Array) -> Array:
    """To five digits of their spread, which is all that a plot shows."""
    spread = float(np.nanmax(values) - np.nanmin(values))
    return (
        np.round(values, 4 - math.floor(math.log10(spread))) if 1e-200 < spread < 1e200 else values
    )
