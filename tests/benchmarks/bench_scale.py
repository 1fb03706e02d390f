"""A long search beside a short one, by the whole command, on the trivial evaluator.

The short one runs before and after the long one, and its two times are averaged. The last row is
the CPU time of the one process that selects, mutates and stores, beside the time for which an
evaluation holds a worker: so its ratio is how many workers one search can keep busy.
"""

import tempfile
import time

from command import qassay
from searches import TOY, timed_search
from timing import Row

SHORT, LONG = 5_000, 50_000


def search(out, evaluations):
    settings = [f"budget.max_evaluations={evaluations}", "budget.max_concurrent_evaluations=2"]
    done = qassay("discover", TOY, "--out", out, *(f"--set={each}" for each in settings))
    assert done.result["evaluations"] == evaluations
    return done


def measure():
    with tempfile.TemporaryDirectory() as out:
        before, long, after = (search(out, evaluations) for evaluations in (SHORT, LONG, SHORT))
        short_s = (before.wall_s + after.wall_s) / 2 / SHORT
        work = f"a candidate in a search of {LONG:,}"
        yield Row(work, long.wall_s / LONG, f"one in a search of {SHORT:,}", short_s, target=1)

        further = f"--set=budget.max_evaluations={LONG + 12}"
        resumed = qassay("discover", "--resume", long.result["directory"], further)
        assert resumed.result["evaluations"] == LONG + 12
        peak_mb = max(long.peak_mb, resumed.peak_mb)
        yield Row("its peak memory", peak_mb, "the goal", 1000, target=1, unit="MB")
        yield Row("resuming it for one more generation", resumed.wall_s, "the goal", 10, target=1)

        start = time.process_time()
        _, held_s = timed_search("w-state", out, "mutator.kind=ast", evaluations=2000, workers=1)
        scheduler_s = (time.process_time() - start) / 2000
        work = "the scheduler's CPU time for a W-state evaluation, with `ast`"
        yield Row(work, scheduler_s, "that evaluation on one worker", held_s, target=None)
