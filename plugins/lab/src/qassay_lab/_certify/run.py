"""Certifies tasks in parallel."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

import qassay
from qassay import Events, Streams, Task
from qassay_kit_workers import Workers
from qassay_lab._certify.probes import Batch, Finding, probe
from qassay_lab._certify.rules import Certificate, certificate
from qassay_lab._events import Progress

INSTANCES = 20


def certify(
    tasks: Sequence[str],
    *,
    instances: int = INSTANCES,
    seed: int | None = None,
    rerun: bool = True,
    workers: int | None = None,
    executor: str = "local",
    executor_options: Mapping[str, Any] | None = None,
    observers: Iterable[object] = (),
) -> list[Certificate]:
    """Run every probe on new instances of each task. A miss that may be chance is rerun once.

    Workers import the main module, so a script must call this under `if __name__ == "__main__":`.
    """
    if instances < 1:
        raise qassay.InputError(f"A task is certified on one instance or more, not {instances}.")
    loaded: dict[str, Task] = {
        qassay.find("tasks", name).name: qassay.load("tasks", name) for name in tasks
    }
    streams = Streams.fresh() if seed is None else Streams.from_seed(seed)
    events = Events(observers)
    with Workers(executor, workers or os.cpu_count() or 1, executor_options or {}) as pool:
        results = _round(loaded, instances, streams.branch("first"), pool, events)
        unlucky = {name: loaded[name] for name in loaded if rerun and results[name].may_be_chance}
        more = 3 * instances if instances < 10 else max(60, 3 * instances)
        for name, second in _round(unlucky, more, streams.branch("rerun"), pool, events).items():
            results[name] = attrs.evolve(second, first_try=results[name])
    return list(results.values())


def _round(
    tasks: Mapping[str, Task], instances: int, streams: Streams, pool: Workers, events: Events
) -> dict[str, Certificate]:
    batches = [
        Batch(name, tuple(streams.rng(name, start).integers(2**53, size=2).tolist()), counted)
        for name in tasks
        for start in range(0, instances, 2)
        for counted in [min(2, instances - start)]
    ]
    findings: dict[str, list[Finding]] = defaultdict(list)
    done = dict.fromkeys(tasks, 0)
    for batch, found in pool.unordered(probe, batches):
        findings[batch.task] += found
        done[batch.task] += batch.counted
        place = f"{batch.task}: {done[batch.task]} of {instances} instances"
        events.emit(Progress(sum(done.values()), instances * len(tasks), place))
    return {name: certificate(name, tasks[name], instances, findings[name]) for name in tasks}
