"""Timing two things side by side. Run with a benchmark's name, it prints that one's rows."""

import importlib
import statistics
import sys
import time
from dataclasses import dataclass

MISSED = ", **missed**"


@dataclass(frozen=True)
class Row:
    work: str
    ours_s: float
    peer: str
    peer_s: float
    target: float | None
    """How many times as fast as the peer we aim to be."""
    unit: str = ""
    """Of both figures, if they are not times."""

    @property
    def met(self):
        return self.target is None or self.peer_s / self.ours_s >= self.target

    @property
    def cells(self):
        ours, theirs = (
            f"{figure:.0f} {self.unit}" if self.unit else _time(figure)
            for figure in (self.ours_s, self.peer_s)
        )
        target = "" if self.target is None else _rounded(self.target)
        ratio = _rounded(self.peer_s / self.ours_s)
        return (
            self.work,
            ours,
            self.peer,
            theirs,
            ratio,
            target + ("" if self.met else MISSED),
        )


def side_by_side(*contenders, rounds=7, least_s=0.1):
    """Median seconds for a call of each. They take turns, so a busy spell slows all alike."""
    for contender in contenders:
        contender()
    times = [[_per_call(contender, least_s) for contender in contenders] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def _per_call(contender, least_s):
    calls, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < least_s:
        contender()
        calls += 1
    return elapsed / calls


def _time(seconds):
    unit, scale = next(u for u in (("s", 1), ("ms", 1e-3), ("µs", 0)) if seconds >= u[1])
    return f"{_rounded(seconds / (scale or 1e-6))} {unit}"


def _rounded(number):
    return f"{float(f'{number:.3g}'):,g}"


if __name__ == "__main__":
    for row in importlib.import_module(f"bench_{sys.argv[1]}").measure():
        print(f"| {' | '.join((sys.argv[1], *row.cells))} |", flush=True)
