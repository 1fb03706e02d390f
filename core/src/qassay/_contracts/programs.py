"""Evaluators of programs, and their auditors. Only the host runs a candidate, in its sandbox."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol

import attrs
import numpy as np

from qassay._checks import Check
from qassay._statistics import Estimate

Stage = Literal["screen", "full", "confirm"]
Call = tuple[Any, ...]
"""The arguments of one call to a program's entry function, as JSON values."""


@attrs.frozen
class Objective:
    label: str
    direction: Literal["min", "max"] = "min"


@attrs.frozen
class Descriptor:
    """An axis that the archive can use. Values beyond the range fall in the end bins."""

    low: float
    high: float


@attrs.frozen(kw_only=True)
class Rubric:
    """What an evaluator asks for and measures. Hosts, models and people all read this."""

    goal: str
    """The entry function's signature, what it returns, and how fitness is computed."""
    guardrails: Mapping[str, str]
    """In order: each name, and what it requires."""
    objectives: Mapping[str, Objective]
    descriptors: Mapping[str, Descriptor]
    """The first two are the archive's default axes."""
    exporter: str | None = None
    """`module:function`, run in the sandbox to turn a program's result into an artifact.

    The function is given a callable that makes one call to the program, and returns JSON values.
    None takes the program's result as it is. An artifact's top-level `provenance` key, if it has
    one, plays no part in finding duplicates.
    """
    caveat: str = ""
    """Shown beside every result."""


@attrs.frozen(kw_only=True)
class Audit:
    """A second, independent opinion on a score."""

    verdict: Literal["consistent", "exploit", "inconclusive"]
    """An exploit if any check failed; otherwise inconclusive if any is a warning."""
    gap: float | None = None
    """The evaluator's fitness less the audit's, where both gave one."""
    claimed_fitness: float | None = None
    audited_fitness: float | None = None
    checks: tuple[Check, ...] = ()


@attrs.frozen(kw_only=True)
class Score:
    fitness: float = attrs.field(converter=float)
    """Higher is better."""
    feasible: bool = attrs.field(converter=bool)
    """Whether the program does the job. One that does not may steer a search, but never win it."""
    objectives: Mapping[str, Estimate]
    descriptors: Mapping[str, float]
    checks: tuple[Check, ...] = ()
    cost: float = 0.0
    """Breaks ties in fitness: lower wins."""
    optimistic_fitness: float | None = None
    """At the screen stage, the best that a full evaluation might plausibly give."""
    notes: tuple[str, ...] = ()
    """What a reader should know about this result."""
    details: Mapping[str, Any] = attrs.Factory(dict)
    exports: Mapping[str, str] = attrs.Factory(dict)
    """The usable result as text by file suffix, such as `qasm`. Written beside a champion."""
    audit: Audit | None = None
    """Set by the host, for mutators to read, when a Red Queen search has audited the program."""


@attrs.frozen
class _NoOptions:
    """This evaluator has no options."""


class ProgramEvaluator(Protocol):
    """Scores what programs return. It is built from an object of its `config_type`.

    Subclass it for the defaults: only `rubric` and `score` have none.
    """

    version: ClassVar[int] = 1
    config_type: ClassVar[type] = _NoOptions

    def __init__(self, config: Any) -> None:
        """Nothing slow belongs here: every process of a search builds an evaluator."""

    @property
    @abstractmethod
    def rubric(self) -> Rubric: ...

    def calls(self, stage: Stage) -> Sequence[Call]:
        """By default, one call with no arguments."""
        return [()]

    @abstractmethod
    def score(self, artifacts: Sequence[Any], stage: Stage, rng: np.random.Generator) -> Score:
        """Score one artifact for each call. Artifacts are untrusted JSON values.

        A failed guardrail raises `Rejected`. Any other exception is recorded as the evaluator's
        own fault. The result depends on the arguments alone, and never on the clock.
        """

    def warm_up(self) -> None:
        """Load what a first score needs, such as compiled kernels. Workers do so as they start."""
        return

    def baselines(self) -> Mapping[str, Mapping[str, float]]:
        """By another tool's name, its descriptors or objectives, to show beside a champion."""
        return {}

    def deliver(self, champion: Score, folder: Path) -> str:
        """Put a run's champion to use, and say in a line what came of it. By default, do nothing.

        `folder` does not exist yet. If this makes it, it is kept with the run.
        """
        return ""

    def auditor(self) -> "Auditor | None":
        """With none, an audit can check only that a program is deterministic."""
        return None

    def attacks(self) -> "Sequence[Attack]":
        """For a Red Queen search that has no model."""
        return ()


@attrs.frozen
class FurtherCall:
    """A call of the program that an auditor wants and the evaluator never made."""

    call: Call
    exporter: str | None = None
    """In place of the rubric's, to get a second reading of what the program returns."""


@attrs.frozen
class FurtherResult:
    call: Call
    artifact: Any = None
    failure: str | None = None
    """Why there is no artifact. An honest program may serve only the sizes that are scored."""


@attrs.frozen
class Findings:
    checks: tuple[Check, ...]
    """`failed` only for what noise cannot explain, and `warning` for what cannot be decided."""
    fitness: float | None = None
    """What the auditor would give, on the evaluator's scale; None if it would give nothing."""


class Auditor(Protocol):
    """Recomputes a score with none of the evaluator's scoring code.

    Subclass it for the default of `further_calls`.
    """

    @property
    def checks(self) -> Mapping[str, str]:
        """In order: each name, and what it requires."""

    def further_calls(self) -> Sequence[FurtherCall]:
        return ()

    def audit(
        self,
        artifacts: Sequence[Any],
        further: Sequence[FurtherResult],
        claimed: Score,
        rng: np.random.Generator,
    ) -> Findings:
        """`artifacts` are the untrusted ones of the full stage, which were scored as `claimed`.

        It may raise `Rejected`, which ends the audit with no fitness. Any other exception is the
        auditor's own fault, and makes the audit inconclusive. The clock must play no part.
        """


@attrs.frozen
class Attack:
    """A known way to cheat, which a Red Queen search wraps round a parent's entry function."""

    function: Callable[..., Any]
    """`function(build, *call, **options)` returns what the program then returns.

    Its source is copied into the program, so it imports what it needs and uses no global name.
    The first line of its docstring becomes the child's rationale.
    """
    options: Callable[[Score, np.random.Generator], Mapping[str, Any]] = lambda _score, _rng: {}
    """Draws the keyword arguments, as JSON values, given the parent's score."""


@attrs.frozen
class Template:
    """A run file, whose `program` is a seed in the same folder."""

    run_file: Path
