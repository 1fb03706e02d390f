"""The run file, with the ranges of schema 2. `_schema1` narrows them."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs

from qassay import Invalid, MutatorSettings, setting

MILLION = 1_000_000


def is_red_queen(mutator: str) -> bool:
    return mutator.lower() == "red_queen"


def check_entry(entry: str) -> None:
    if not entry.isidentifier():
        raise Invalid(f"got {entry!r}; allowed: the name of a Python function", "entry")


@attrs.frozen(kw_only=True)
class EvaluatorChoice:
    kind: str = setting("An installed evaluator, or a local `.py` file.", length=1000)
    config: Mapping[str, Any] = setting("The evaluator's options.", default=attrs.Factory(dict))


@attrs.frozen(kw_only=True)
class Grid:
    descriptors: tuple[str, ...] | None = setting(
        "The archive's axes; by default the evaluator's first two.", default=None, items=(2, 2)
    )
    bins: tuple[int, ...] = setting(
        "Cells on each axis.", default=(8, 8), min=2, max=64, items=(2, 2)
    )

    def __attrs_post_init__(self) -> None:
        if self.descriptors and len({name.lower() for name in self.descriptors}) < 2:
            raise Invalid("names one descriptor twice; allowed: two different ones", "descriptors")


@attrs.frozen(kw_only=True)
class Search:
    islands: int = setting("Archives that evolve apart.", default=3, min=1, max=64)
    generations: int = setting("The most generations.", default=25, min=1, max=MILLION)
    candidates_per_generation: int = setting(
        "Children in a generation, dealt round the islands.", default=6, min=1, max=10_000
    )
    archive: Grid = setting("Each island's MAP-Elites grid.", default=Grid())
    migration_interval: int = setting(
        "Generations between migrations; 0 for none.", default=5, min=0, max=MILLION
    )
    exploration: float = setting(
        "The chance that a parent is any elite, not a tournament's winner.",
        default=0.15,
        min=0,
        max=1,
    )
    early_stop_patience: int = setting(
        "Stop after this many generations with no new best; 0 for never.",
        default=10,
        min=0,
        max=MILLION,
    )
    target_fitness: float | None = setting("Stop once a feasible program has it.", default=None)


@attrs.frozen(kw_only=True)
class Cascade:
    cascade: bool = setting("Screen each child cheaply first.", default=True)
    promote_if: Literal["island_median", "island_best", "always"] = setting(
        "What a screen's optimistic fitness must reach.", default="island_median"
    )


@attrs.frozen(kw_only=True)
class RedQueen:
    audit_every: Literal["improvement", "all", "top_k"] = setting(
        "Which candidates are audited.", default="improvement"
    )
    top_k: int = setting("How many, under `top_k`.", default=5, min=1, max=100)
    max_audits: int = setting("The most audits.", default=50, min=1, max=MILLION)


@attrs.frozen(kw_only=True)
class Budget:
    max_evaluations: int = setting(
        "Candidates evaluated, the seed included. Duplicates are free.",
        default=200,
        min=1,
        max=MILLION,
    )
    max_llm_calls: int = setting("Replies from models.", default=160, min=0, max=MILLION)
    max_dollars: float | None = setting("Spending on models.", default=None, min=0)
    max_wall_minutes: float = setting(
        "Time, over all resumptions.", default=90, above=0, max=MILLION
    )
    max_concurrent_evaluations: int = setting(
        "Workers. It changes the speed, never the result.", default=3, min=1, max=1000
    )


@attrs.frozen(kw_only=True)
class Confirm:
    seeds: int = setting("Fresh seeds for the champion.", default=3, min=0, max=100)


@attrs.frozen(kw_only=True)
class RunConfig:
    schema: Literal[1, 2] = setting("The version of this format.")
    type: Literal["discovery"] = setting("What the file describes.", default="discovery")
    name: str = setting(
        "Names the run's folder; by default the file's name.", default="", length=100
    )
    description: str = setting("The aim, which a model also reads.", default="", length=20_000)
    program: str = setting("The seed program's file.", length=4096)
    entry: str = setting("The function that the evaluator calls.", default="build", length=200)
    evaluator: EvaluatorChoice = setting("What scores the programs.")
    search: Search = setting("The population.", default=Search())
    evaluation: Cascade = setting("The cascade.", default=Cascade())
    mutator: MutatorSettings = setting("What proposes children.", default=MutatorSettings())
    red_queen: RedQueen = setting("Read only when the mutator is `red_queen`.", default=RedQueen())
    budget: Budget = setting("Limits that are never passed.", default=Budget())
    confirm: Confirm = setting("The champion's last test.", default=Confirm())
    seed: int = setting("Fixes the whole run.", default=7, min=0)
    notes: str | None = setting("Free text.", default=None, length=100_000)

    @property
    def is_red_queen(self) -> bool:
        return is_red_queen(self.mutator.kind)

    def __attrs_post_init__(self) -> None:
        check_entry(self.entry)
