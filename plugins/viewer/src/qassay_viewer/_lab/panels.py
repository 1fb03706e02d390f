"""The panels that compare agents. Every mark leads to the trials behind it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import attrs

from qassay import Estimate, Ranking, TrialResult
from qassay_viewer._address import Address
from qassay_viewer._figures import Figure, Hover, Trace, axis, error_bars, figure, listing
from qassay_viewer._wording import dollars, estimate, words

_OUTCOMES = {"pass": "--pass", "science": "--science", "contract": "--contract"}
_OUTCOMES |= {"no_submission": "--faint"}
_SIDES = ("top right", "bottom right")
"""Neighbours take turns, so that their labels seldom meet."""
_PERCENT = {"range": [0, 101], "tickvals": [0, 25, 50, 75, 100]}


@attrs.frozen
class Matrix:
    agents: Sequence[str]
    categories: Mapping[str, Sequence[str]]
    """Each with its tasks, from the easiest."""
    cells: Mapping[tuple[str, str], tuple[int, int]]
    """Passes and trials, by agent and task."""


def pass_rates(ranking: Ranking, here: Address, kind: str) -> Figure:
    agents, rates = list(ranking.agents), [_percent(rate) for rate in ranking.agents.values()]
    hovers = [
        Hover((agent, f"{estimate(rate, 3)} %", *_facts(ranking, agent)))
        for agent, rate in zip(agents, rates, strict=True)
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [rate.value for rate in rates],
        "y": range(len(agents)),
        "marker": {"color": "--pass"},
        "error_x": error_bars(rates, "--ink") | {"width": 2.5},
        "hovertext": hovers,
        "customdata": [here.link("trials", agent=agent, kind=kind) for agent in agents],
    }
    x, note = axis("pass rate (%)", **_PERCENT), f"Intervals: {rates[0].method}."
    return _panel("Pass rate", [bars], agents, x, note)


def outcomes(
    results: Sequence[TrialResult], agents: Sequence[str], here: Address, kind: str
) -> Figure:
    counts = Counter((result.agent, str(result.outcome)) for result in results)
    totals = Counter(result.agent for result in results)
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "name": words(outcome),
            "x": [100 * counts[agent, outcome] / totals[agent] for agent in agents],
            "y": range(len(agents)),
            "marker": {"color": colour},
            "hovertext": [
                Hover((agent, f"{words(outcome)}: {counts[agent, outcome]} of {totals[agent]}"))
                for agent in agents
            ],
            "customdata": [
                here.link("trials", agent=a, outcome=outcome, kind=kind) for a in agents
            ],
        }
        for outcome, colour in _OUTCOMES.items()
    ]
    x = axis("share of trials (%)", **_PERCENT)
    return _panel("Outcomes", traces, agents, x, "", barmode="stack", showlegend=True)


def ratings(ranking: Ranking, here: Address) -> Figure:
    agents, overall = list(ranking.agents), list(ranking.agents.values())
    by_task = ranking.breakdowns.get("task", {})
    parts = [
        (row, agent, task, rating)
        for row, agent in enumerate(agents)
        for task, rating in by_task.get(agent, {}).items()
    ]
    each = {
        "name": "one race",
        "x": [rating.value for *_, rating in parts],
        "y": [row for row, *_ in parts],
        "mode": "markers",
        "marker": {"color": "--muted", "symbol": "circle-open", "size": 6},
        "hovertext": [Hover((agent, task, estimate(r, 4))) for _, agent, task, r in parts],
        "customdata": [here.link("trials", agent=agent, task=task) for _, agent, task, _ in parts],
    }
    together = {
        "name": "all races",
        "x": [rating.value for rating in overall],
        "y": range(len(agents)),
        "mode": "markers",
        "marker": {"color": "--pass", "size": 10},
        "error_x": error_bars(overall, "--pass"),
        "hovertext": [
            Hover((agent, estimate(rating, 4), *_facts(ranking, agent)))
            for agent, rating in ranking.agents.items()
        ],
        "customdata": [here.link("trials", agent=agent, kind="race") for agent in agents],
    }
    x, note = axis("Bradley–Terry rating (Elo)"), f"Intervals: {overall[0].method}."
    return _panel("Races", [each, together], agents, x, note, showlegend=True)


def matrix(results: Sequence[TrialResult], agents: Sequence[str]) -> Matrix:
    cells: dict[tuple[str, str], tuple[int, int]] = {}
    by_task: dict[tuple[str, str], list[bool]] = defaultdict(list)
    for result in results:
        passes, trials = cells.get((result.agent, result.task), (0, 0))
        cells[result.agent, result.task] = passes + (result.outcome == "pass"), trials + 1
        by_task[result.category, result.task].append(result.outcome == "pass")
    categories = defaultdict(list)
    for category, task in sorted(
        by_task, key=lambda k: (k[0], -sum(by_task[k]) / len(by_task[k]), k)
    ):
        categories[category].append(task)
    return Matrix(agents, categories, cells)


def value_for_money(ranking: Ranking, means: Mapping[str, float], here: Address) -> Figure:
    agents, rates = list(ranking.agents), [_percent(rate) for rate in ranking.agents.values()]
    costs = [means[agent] for agent in agents]
    trace = {
        "x": costs,
        "y": [rate.value for rate in rates],
        "mode": "markers+text",
        "text": agents,
        "textposition": [_SIDES[sorted(costs).index(cost) % 2] for cost in costs],
        "cliponaxis": False,
        "marker": {"color": "--pass", "size": 9},
        "error_y": error_bars(rates, "--pass"),
        "hovertext": [Hover((agent, f"{dollars(means[agent])} a trial")) for agent in agents],
        "customdata": [here.link("trials", agent=agent) for agent in agents],
    }
    scale = {"type": "log"} if 0 < 10 * min(costs) < max(costs) else {"rangemode": "tozero"}
    x, y = axis("dollars a trial", **scale), axis("pass rate (%)", **_PERCENT)
    note = f"Intervals: {rates[0].method}."
    return figure("Pass rate against cost", [trace], x=x, y=y, height=380, note=note)


def _panel(
    title: str,
    traces: Sequence[Trace],
    agents: Sequence[str],
    x: Trace,
    note: str,
    **layout: object,
) -> Figure:
    height = 126 + len(agents) * (30 if len(agents) < 9 else 18)
    options = {"bargap": 0.3, "margin": {"t": 46}, "legend": {"x": 1, "xanchor": "right"}, **layout}
    return figure(title, traces, x=x, y=listing(agents), height=height, note=note, **options)


def _percent(rate: Estimate) -> Estimate:
    return Estimate(100 * rate.value, 100 * rate.low, 100 * rate.high, rate.method)


def _facts(ranking: Ranking, agent: str) -> list[str]:
    return [f"{name}: {value}" for name, value in ranking.columns.get(agent, {}).items()]
