"""Islands of MAP-Elites grids, and the choice of parents from them."""

import statistics
from collections.abc import Mapping, Sequence

import attrs
import numpy as np

from qassay import Descriptor, Elite, Objective
from qassay_discovery._records import Cell, number_of

TOURNAMENT = 3


def merit(elite: Elite) -> tuple[float, float, int]:
    """Higher fitness wins; then lower cost; then the earlier candidate."""
    # Rounded, so that the last bits of a fit decide nothing.
    return round(elite.score.fitness, 9), -elite.score.cost, -number_of(elite.id)


def is_exploit(elite: Elite) -> bool:
    return elite.score.audit is not None and elite.score.audit.verdict == "exploit"


def appeal(elite: Elite) -> tuple[bool, tuple[float, float, int]]:
    """As a parent. This is a Red Queen search's reward: an exploit beats any honest program."""
    return is_exploit(elite), merit(elite)


@attrs.frozen
class Axis:
    name: str
    range: Descriptor
    bins: int

    def bin_of(self, elite: Elite) -> int:
        offset = elite.score.descriptors[self.name] - self.range.low
        position = offset * self.bins / (self.range.high - self.range.low)
        return int(min(max(position, 0), self.bins - 1))


@attrs.define
class Island:
    axes: Sequence[Axis]
    elites: dict[tuple[int, ...], Elite] = attrs.Factory(dict)

    def offer(self, elite: Elite) -> None:
        cell = tuple(axis.bin_of(elite) for axis in self.axes)
        self.elites[cell] = max(self.elites.get(cell, elite), elite, key=appeal)

    @property
    def best(self) -> Elite:
        return max(self.elites.values(), key=appeal)

    def parent(self, rng: np.random.Generator, exploration: float) -> Elite:
        elites = list(self.elites.values())
        entrants = 1 if rng.random() < exploration else TOURNAMENT
        drawn: list[Elite] = [elites[index] for index in rng.integers(len(elites), size=entrants)]
        return max(drawn, key=appeal)

    def inspirations(self, parent: Elite, count: int) -> tuple[Elite, ...]:
        others = (elite for elite in self.elites.values() if elite.id != parent.id)
        return tuple(sorted(others, key=appeal, reverse=True)[:count])

    def bar(self, promote_if: str) -> float | None:
        """The optimistic fitness that a screened child needs to be evaluated in full."""
        fitnesses = [e.score.fitness for e in self.elites.values() if not is_exploit(e)]
        if promote_if == "always" or not fitnesses:
            return None
        return max(fitnesses) if promote_if == "island_best" else statistics.median(fitnesses)

    def cells(self) -> tuple[Cell, ...]:
        return tuple(
            Cell(bins, elite.id, elite.score.fitness) for bins, elite in sorted(self.elites.items())
        )


def migrate(islands: Sequence[Island]) -> None:
    """Copy each island's best to the next in the ring, all at once."""
    migrants = [island.best for island in islands]
    for index, island in enumerate(islands):
        island.offer(migrants[index - 1])


@attrs.define
class ParetoFront:
    """The candidates that no other matches or beats in every objective."""

    objectives: Mapping[str, Objective]
    members: dict[str, tuple[float, ...]] = attrs.Factory(dict)

    def offer(self, elite: Elite) -> None:
        losses = tuple(
            elite.score.objectives[name].value * (1 if objective.direction == "min" else -1)
            for name, objective in self.objectives.items()
        )
        if not any(_covers(other, losses) for other in self.members.values()):
            kept = {id: other for id, other in self.members.items() if not _covers(losses, other)}
            self.members = kept | {elite.id: losses}


def _covers(first: Sequence[float], second: Sequence[float]) -> bool:
    return all(a <= b for a, b in zip(first, second, strict=True))
