"""The difference between two agents' pass rates, paired by instance and clustered by task."""

import statistics
from collections import defaultdict
from collections.abc import Sequence

from qassay import Comparison, Estimate, InputError, TrialResult, mean_interval, student_t95

POWER_Z = statistics.NormalDist().inv_cdf(0.8)

Passes = dict[str, list[bool]]
"""One agent's results on one task, by instance."""


def compare(trials: Sequence[TrialResult], first: str, second: str) -> Comparison:
    if first == second:
        raise InputError("A comparison needs two different agents.")
    mine, theirs = _by_task(trials, first), _by_task(trials, second)
    paired = [_gaps(mine[task], theirs[task]) for task in sorted(mine.keys() & theirs.keys())]
    if len(paired) < 2:
        raise InputError(
            f"{first} and {second} have {len(paired)} scored pass-fail tasks in common.",
            "An interval that is clustered by task needs at least two.",
        )
    gaps = [gap for gap, _ in paired]
    estimate = mean_interval(gaps)
    half, method = estimate.high - estimate.value, "95%, Student's t over the tasks' differences"
    if half < 1e-12:
        # No spread was seen, yet up to this share of all tasks could go wholly the other way.
        unseen = 1 - 0.05 ** (1 / len(gaps))
        half, method = unseen * (1 + abs(estimate.value)), "95%; every task gave one difference"
    if unpaired := sum(not pairs for _, pairs in paired):
        method += f"; on {unpaired} of the tasks they met no instance in common"
    t = student_t95(len(gaps) - 1)
    low, high = max(-1.0, estimate.value - half), min(1.0, estimate.value + half)
    return Comparison(
        difference=Estimate(estimate.value, low, high, method),
        detectable=min(1.0, half * (t + POWER_Z) / t),
        tasks=len(gaps),
        pairs=sum(pairs for _, pairs in paired),
    )


def _by_task(trials: Sequence[TrialResult], agent: str) -> dict[str, Passes]:
    results: dict[str, Passes] = defaultdict(lambda: defaultdict(list))
    for trial in trials:
        if trial.agent == agent:
            results[trial.task][trial.instance].append(trial.outcome == "pass")
    return results


def _gaps(mine: Passes, theirs: Passes) -> tuple[float, int]:
    """A task's difference, on the instances that both met if there are any, and its pairs."""
    shared = [(mine[name], theirs[name]) for name in sorted(mine.keys() & theirs.keys())]
    groups = shared or [(_pooled(mine), _pooled(theirs))]
    gap = statistics.fmean(statistics.fmean(a) - statistics.fmean(b) for a, b in groups)
    return gap, sum(min(len(a), len(b)) for a, b in shared)


def _pooled(results: Passes) -> list[bool]:
    return [passed for group in results.values() for passed in group]
