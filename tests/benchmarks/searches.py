"""Timing a search from inside, once its workers have started."""

import time
from pathlib import Path

import qassay
from qassay_discovery import Progress, discover

TOY = Path(__file__).with_name("toy") / "point.discovery.yaml"
WARMING_GENERATIONS = 2


class Clock:
    """The time at the end of each generation, with the evaluations so far."""

    def __init__(self):
        self.marks = []

    @qassay.hookimpl
    def qassay_event(self, event):
        if isinstance(event, Progress) and event.run.generation >= WARMING_GENERATIONS:
            self.marks.append((time.perf_counter(), event.run.evaluations))

    @property
    def seconds_each(self):
        (start, before), (end, after) = self.marks[0], self.marks[-1]
        return (end - start) / (after - before)


def timed_search(source, out, *settings, evaluations, workers=2, executor="local"):
    """Its folder, and its seconds for each evaluation. Duplicates take time, but do not count."""
    clock = Clock()
    settings = [
        f"budget.max_evaluations={evaluations}",
        f"budget.max_concurrent_evaluations={workers}",
        "search.generations=1000000",
        "search.early_stop_patience=0",
        "confirm.seeds=0",
        *settings,
    ]
    folder = discover(source, settings=settings, out=out, executor=executor, observers=[clock])
    assert folder.run.evaluations == evaluations
    return folder, clock.seconds_each
