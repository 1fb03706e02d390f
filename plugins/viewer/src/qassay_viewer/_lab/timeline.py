"""How a trial's budget went, job by job."""

import itertools
from collections import defaultdict
from collections.abc import Sequence

from qassay import Check
from qassay_lab import History
from qassay_viewer._address import Address
from qassay_viewer._figures import SERIES, Figure, Hover, Trace, axis, counting, figure
from qassay_viewer._wording import duration, number, words

MAX_POINTS = 1000
_MARKERS = {
    "job": {"color": "--faint"},
    "cited job": {"color": "--ink"},
    "failed job": {"color": "--bad", "symbol": "x"},
}
_RAIL = -9
"""Where the jobs and answers lie, below the curves."""


def timeline(history: History, checks: Sequence[Check], here: Address) -> Figure | None:
    jobs = list(history.jobs.values())
    if not jobs:
        return None
    step = -(-len(jobs) // MAX_POINTS)
    places = sorted({*range(0, len(jobs) + 1, step), len(jobs)})
    traces: list[Trace] = []
    for (name, total), colour in zip(history.budget.items(), itertools.cycle(SERIES)):
        spent = [0, *itertools.accumulate(job.cost.get(name, 0) for job in jobs)]
        about = [f"{number(spent[n])} of {number(total)} {words(name)}" for n in places]
        traces.append(
            {
                "name": words(name),
                "x": places,
                "y": [100 * spent[n] / (total or 1) for n in places],
                "mode": "lines+markers" if len(jobs) < 40 else "lines",
                "line": {"color": colour, "width": 2},
                "marker": {"size": 5},
                "hovertext": about,
            }
        )
    cited = {job for check in checks for job in check.jobs}
    groups = defaultdict(list)
    for place, job in enumerate(jobs, start=1):
        label = "failed job" if job.failure else "cited job" if job.job in cited else "job"
        groups[label].append((place, job))
    for label, marker in _MARKERS.items():
        members = groups[label]
        if shown := members[:: -(-len(members) // MAX_POINTS) or 1]:
            hovers = [
                Hover(
                    (f"{job.job}: {job.action}", f"at {duration(job.clock_s)} on the lab's clock")
                )
                for _, job in shown
            ]
            traces.append(
                _rail(label, [place for place, _ in shown], marker, hovers)
                | {"customdata": [here.link("job", job.job) for _, job in shown]}
            )
    for kind, colour in (("answer_refused", "--warn"), ("answer", "--accent")):
        if events := [event for event in history.events if event.kind == kind]:
            hovers = [Hover((words(kind), event.text[:90])) for event in events]
            marker = {"color": colour, "symbol": "triangle-right"}
            traces.append(_rail(words(kind), [e.after_jobs + 0.4 for e in events], marker, hovers))
    return figure(
        "Budget spent",
        traces,
        x=counting("job", len(jobs), showgrid=False),
        y=axis("", range=[_RAIL - 7, 104], tickvals=[0, 25, 50, 75, 100], ticksuffix="%"),
        height=250,
        note=f"About one job in {step} is drawn." if step > 1 else "",
        showlegend=True,
    )


def _rail(name: str, places: Sequence[float], marker: Trace, hovers: Sequence[Hover]) -> Trace:
    return {
        "name": name,
        "x": places,
        "y": [_RAIL] * len(places),
        "mode": "markers",
        "marker": {"size": 9 if len(places) < 80 else 5} | marker,
        "hovertext": hovers,
    }
