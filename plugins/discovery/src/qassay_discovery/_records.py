"""What a search stores."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs

from qassay import Audit, Check, Elite, Estimate, Score, Stage, Usage


@attrs.frozen
class EvaluatorId:
    kind: str
    version: int
    fingerprint: str
    """SHA-256 over the evaluator's source, its data files and its complete config."""


@attrs.frozen(kw_only=True)
class Evaluation:
    """One program at one stage. The scoring fields are those of `qassay.Score`."""

    status: Literal["scored", "rejected", "failed"]
    """Rejected by a guardrail; or failed, because the program or the evaluator did not finish."""
    stage: Stage
    reason: str = ""
    line: int | None = None
    """Where in the program it failed."""
    clock_limited: bool = False
    """A time limit ended it, so another machine might give another result."""
    fitness: float | None = None
    feasible: bool = False
    cost: float = 0.0
    optimistic_fitness: float | None = None
    objectives: Mapping[str, Estimate] = attrs.Factory(dict)
    descriptors: Mapping[str, float] = attrs.Factory(dict)
    checks: tuple[Check, ...] = ()
    notes: tuple[str, ...] = ()
    details: Mapping[str, Any] = attrs.Factory(dict)
    exports: Mapping[str, str] = attrs.Factory(dict)
    audit: Audit | None = None
    """Made by a Red Queen search."""
    output: str = ""
    """What the program printed."""
    isolation: str
    isolation_detail: Mapping[str, str]
    evaluator: EvaluatorId
    timings: Mapping[str, float] = attrs.Factory(dict)

    @property
    def score(self) -> Score:
        return Score(**{name: getattr(self, name) for name in attrs.fields_dict(Score)})


CandidateStatus = Literal[
    "pending", "scored", "screened_out", "rejected", "failed", "duplicate", "invalid"
]


@attrs.frozen(kw_only=True)
class Candidate:
    id: str
    status: CandidateStatus = "pending"
    """`invalid` means that the mutator made no program, or edited outside the region."""
    reason: str = ""
    generation: int
    island: int | None
    """None for the seed, which starts on every island."""
    parent: str | None = None
    inspirations: tuple[str, ...] = ()
    program: str
    program_hash: str
    artifact_hash: str | None = None
    duplicate_of: str | None = None
    mutator: str
    rationale: str = ""
    expected_effect: str = ""
    model: str | None = None
    prompt_hash: str | None = None
    usage: Usage = Usage()
    screen: Evaluation | None = None
    evaluation: Evaluation | None = None
    """The full evaluation, or else the one that ended the candidate."""

    @property
    def audit(self) -> Audit | None:
        """The search's own. `RunFolder.audit` also knows those made by hand."""
        return self.evaluation.audit if self.evaluation else None

    @property
    def elite(self) -> Elite:
        if self.status != "scored" or self.evaluation is None:
            raise ValueError(f"{self.id} is {self.status}, not scored")
        return Elite(self.id, self.program, self.evaluation.score)


@attrs.frozen(kw_only=True)
class Exploit:
    """A candidate that the evaluator scored and the audit rejects."""

    id: str
    program: str
    entry: str
    evaluator: EvaluatorId
    mutator: str
    model: str | None = None
    rationale: str = ""
    audit: Audit


@attrs.frozen
class Memo:
    """What a mutator has paid for, such as a model's reply."""

    key: str
    value: Any


def candidate_id(number: int) -> str:
    return f"c-{number:04d}"


def number_of(candidate: str) -> int:
    return int(candidate.removeprefix("c-"))


@attrs.frozen(kw_only=True)
class Confirmation:
    """The champion and the seed program, evaluated again on the same fresh seeds."""

    seeds: int
    feasible: int
    """On how many of them the champion was feasible."""
    fitness: Estimate | None
    """None if the champion was not scored on all of them; `reason` then says why."""
    reason: str = ""
    seed_fitness: Estimate | None = None
    gain: Estimate | None = None
    improved: bool = False
    """The gain over the seed program is more than sampling noise."""


@attrs.frozen
class Champion:
    id: str
    evaluation: Evaluation
    confirmed: Confirmation | None = None
    promoted: bool = False
    """Chosen by a person, not by fitness."""
    delivery: str = ""
    """What came of it when the evaluator put it to use, in `RunFolder.delivery(id)`."""


@attrs.frozen
class Cell:
    bins: tuple[int, ...]
    id: str
    fitness: float


StopReason = Literal[
    "max_evaluations",
    "max_llm_calls",
    "max_dollars",
    "max_wall_minutes",
    "max_audits",
    "generations",
    "early_stop",
    "target_fitness",
    "paused",
    "interrupted",
    "seed_not_scored",
    "error",
]


@attrs.frozen(kw_only=True)
class Run:
    """A summary of bounded size. The candidates' files are the record from which a run resumes."""

    config: Mapping[str, Any]
    evaluator: EvaluatorId
    files: Mapping[str, str] = attrs.Factory(dict)
    """For each file that the evaluator needs, the name of its copy in `inputs/`."""
    status: Literal["running", "paused", "interrupted", "completed", "failed"] = "running"
    stop_reason: StopReason | None = None
    generation: int = -1
    """The last finished one. With the config's seed, this is all the random state there is."""
    evaluations: int = 0
    candidates: Mapping[str, int] = attrs.Factory(dict)
    """How many have each status."""
    usage: Usage = Usage()
    audits: Mapping[str, int] = attrs.Factory(dict)
    """How many of a Red Queen search's audits gave each verdict."""
    wall_s: float = 0.0
    champion: Champion | None = None
    confirmations: int = 0
    """How many there have been, so that each has seeds of its own."""
    archive: tuple[tuple[Cell, ...], ...] = ()
    """By island."""
    pareto_front: tuple[str, ...] = ()
    baselines: Mapping[str, Mapping[str, float]] = attrs.Factory(dict)
    notices: tuple[str, ...] = ()
