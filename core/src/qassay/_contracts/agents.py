"""Agents, which work in the lab, and scorers, which rank them by their trials."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Protocol

import attrs

from qassay._contracts.mutators import Usage
from qassay._contracts.tasks import Outcome, Task
from qassay._statistics import Estimate


@attrs.frozen(kw_only=True)
class Assignment:
    """Where an agent finds the lab, and how long it has."""

    task: Task
    work_folder: Path
    transcript: Path
    url: str
    token: str = attrs.field(repr=False)
    time_limit_s: float
    network: Literal["limited", "open"] = "limited"
    """`limited` is the lab and the endpoint of the agent's model, and nothing else."""
    max_dollars: float | None = None
    """An agent that knows its spending as it goes stops here, and reports `out_of_money`."""
    private: tuple[Path, ...] = ()
    """Folders to hide from the agent, such as a campaign's. The one around the trial always is."""


@attrs.frozen(kw_only=True)
class AgentReport:
    ending: str
    """How the agent stopped, in a few words."""
    isolation: str = "none"
    """The level that a probe showed to work."""
    network: str = "open"
    """What a probe showed: `limited`, `ports` (any host, on the allowed ports) or `open`."""
    model: str = ""
    usage: Usage = attrs.Factory(Usage)
    outage: str = ""
    """What the model's provider did, if that is why the agent stopped. It quarantines the trial."""
    out_of_money: bool = False
    """The agent was cut short by `max_dollars`, which also quarantines the trial."""


class Agent(Protocol):
    """May have a `fingerprint`: text that changes with its files, which a campaign holds it to."""

    def work(self, assignment: Assignment) -> AgentReport:
        """Run to the end or the time limit. An exception quarantines the trial."""


@attrs.frozen(kw_only=True)
class TrialResult:
    agent: str
    task: str
    outcome: Outcome
    instance: str = ""
    repeat: int = 0
    category: str = ""
    layers: tuple[str, ...] = ()
    metric: float | None = None
    direction: Literal["min", "max"] | None = None
    """Set, on a racing task, to the way in which `metric` is better."""


@attrs.frozen
class Ranking:
    agents: Mapping[str, Estimate]
    """Best first."""
    columns: Mapping[str, Mapping[str, str | float]] = attrs.Factory(dict)
    """By agent, what to show beside its value."""
    breakdowns: Mapping[str, Mapping[str, Mapping[str, Estimate]]] = attrs.Factory(dict)
    """By kind of part (such as `task`), then by agent, then by part."""
    details: Mapping[str, Any] = attrs.Factory(dict)
    """By agent, anything more for those who read JSON."""
    notes: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class Comparison:
    difference: Estimate
    """The first agent's value minus the second's."""
    detectable: float
    """The smallest true gap that trials like these would show four times in five."""
    tasks: int
    pairs: int


class Scorer(Protocol):
    """May also have `compare(trials, first, second) -> Comparison`, given two agents' names."""

    def rank(self, trials: Sequence[TrialResult]) -> Ranking:
        """None of the trials ended as `infrastructure`. Raises `InputError` if none is of use."""
