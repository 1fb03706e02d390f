"""The campaign file, and the trials that it asks for."""

import fnmatch
import itertools
import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import attrs

import qassay
from qassay import Invalid, setting
from qassay_lab._conditions import Conditions
from qassay_lab._stored import STANDARD
from qassay_lab._trial import TIME_LIMIT_MINUTES

MAX_TRIALS = 1_000_000
MAX_CONTESTANTS = 500
"""Agents × conditions."""


@attrs.frozen(kw_only=True)
class Campaign:
    """Every agent meets the same instances of every task, under every condition."""

    name: str = setting("Names the folder; by default, the file's name.", default="")
    agents: Mapping[str, Mapping[str, Any] | None] | tuple[str, ...] = setting(
        "Each agent's name, with its options. `kind` names the plugin, if the name does not."
    )
    tasks: tuple[str, ...] | str = setting("Names, or patterns such as *-race.", default="*")
    conditions: Mapping[str, Conditions | None] = setting("By name.", default=attrs.Factory(dict))
    repeats: int = setting("Trials of each task.", default=3, min=1, max=10_000)
    race_instances: int = setting("A race's repeats share this many instances.", default=1, min=1)
    minutes: float = setting("For a trial.", default=TIME_LIMIT_MINUTES, above=0, max=100_000)
    network: Literal["limited", "open"] = setting("What agents may reach.", default="limited")
    backend: str = setting("What carries out the jobs.", default="simulator")
    backend_options: Mapping[str, Any] = setting("For each trial.", default=attrs.Factory(dict))
    seed: int | None = setting("Draw instances from this, and not from a secret.", default=None)
    workers: int = setting("Trials at a time.", default=2, min=1, max=1000)
    max_dollars: float | None = setting("For all trials together.", default=None, above=0)

    def __attrs_post_init__(self) -> None:
        if self.name:
            _check_names([self.name], "name")
        if not self.agents:
            raise Invalid("needs at least one agent", "agents")
        _check_names(self.agents, "agents")
        _check_names(self.conditions, "conditions")
        if len(self.agents) * len(self.named_conditions) > MAX_CONTESTANTS:
            raise Invalid(f"agents × conditions may be at most {MAX_CONTESTANTS}", "agents")
        if self.race_instances > self.repeats:
            raise Invalid(f"is more than repeats, {self.repeats}", "race_instances")

    def agent(self, name: str) -> tuple[str, dict[str, Any]]:
        """An agent's plugin and its options."""
        given = self.agents[name] if isinstance(self.agents, Mapping) else None
        options = {key.lower(): value for key, value in (given or {}).items()}
        if len(options) < len(given or {}):
            raise Invalid("has an option twice, in different letter case", "agents", name)
        return str(options.pop("kind", None) or name), options

    @property
    def named_conditions(self) -> dict[str, Conditions]:
        named = self.conditions or {STANDARD: None}
        return {name: conditions or Conditions() for name, conditions in named.items()}

    @property
    def task_patterns(self) -> list[str]:
        words = re.split(r"[,\s]+", self.tasks) if isinstance(self.tasks, str) else self.tasks
        return ["*" if word.lower() == "all" else word.lower() for word in words if word]

    def task_names(self) -> list[str]:
        installed = [plugin.name for plugin in qassay.installed("tasks")]
        names: list[str] = []
        for pattern in self.task_patterns:
            matches = fnmatch.filter(installed, pattern)
            names += matches or [qassay.find("tasks", pattern).name]
        if not names:
            raise Invalid("needs at least one task", "tasks")
        return list(dict.fromkeys(names))

    def slots(self) -> list["Slot"]:
        """With agents innermost, so that a campaign which stops early has still compared them."""
        axes = range(1, self.repeats + 1), self.task_names(), self.named_conditions, self.agents
        if math.prod(map(len, axes)) > MAX_TRIALS:
            raise Invalid(f"the campaign asks for more than {MAX_TRIALS:,} trials", "repeats")
        return [
            Slot(agent=agent, condition=condition, task=task, repeat=repeat)
            for repeat, task, condition, agent in itertools.product(*axes)
        ]


@attrs.frozen(kw_only=True)
class Slot:
    """A place for one trial that counts."""

    agent: str
    condition: str
    task: str
    repeat: int

    def __str__(self) -> str:
        return f"{self.agent}/{self.condition}/{self.task}/{self.repeat}"

    def folder(self, campaign: Path) -> Path:
        return campaign / "trials" / str(self)


def _check_names(names: Iterable[str], key: str) -> None:
    seen = set()
    for name in names:
        if not re.fullmatch(r"\w[\w.+-]{0,79}", name):
            allowed = "up to 80 letters, digits and . + - _"
            raise Invalid(f"{name[:100]!a} cannot name a folder; allowed: {allowed}", key)
        if name.lower() in seen:
            raise Invalid(f"{name} is given twice", key)
        seen.add(name.lower())


def campaign_file_schema() -> dict[str, Any]:
    return qassay.json_schema(Campaign)
