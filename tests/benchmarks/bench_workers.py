"""Two workers beside one, on local processes and on a Dask cluster of this machine.

A search is timed once its workers have started. A campaign is the whole command. Every way of
running either must give the same results.
"""

import statistics
import tempfile
from pathlib import Path

from command import qassay
from searches import timed_search
from timing import Row

from qassay_lab import read_trials

ROUNDS = 3
EXECUTORS = {"local": "local processes", "dask": "Dask"}
CAMPAIGN = """
agents: {reference: }
tasks: [t1-basic, drag-gate, ms-gate, logical-memory]
repeats: 4
seed: 1
"""


def search(out, executor, workers):
    settings = ("mutator.kind=ast", "search.candidates_per_generation=24")
    folder, seconds = timed_search(
        "tfim-ansatz", out, *settings, evaluations=200, workers=workers, executor=executor
    )
    results = [(c.program, c.evaluation and c.evaluation.fitness) for c in folder.candidates()]
    return seconds, results


def campaign(out, executor, workers):
    (file := Path(out) / "timed.campaign.yaml").write_text(CAMPAIGN)
    options = ("--out", out, "--executor", executor, f"--set=workers={workers}")
    seconds = qassay("bench", file, *options).wall_s
    results = sorted((trial.task, str(trial.metrics)) for trial in read_trials(out))
    return seconds / len(results), results


def timed(work, executor, workers):
    with tempfile.TemporaryDirectory() as out:
        return work(out, executor, workers)


def measure():
    for work, what in (
        (search, "an evaluation of `tfim-ansatz`"),
        (campaign, "a campaign's trial"),
    ):
        _, expected = timed(work, "local", 2)
        assert expected
        for executor, where in EXECUTORS.items():
            times = {1: [], 2: []}
            for workers in ROUNDS * list(times):
                seconds, results = timed(work, executor, workers)
                assert results == expected
                times[workers].append(seconds)
            one_s, two_s = map(statistics.median, times.values())
            yield Row(f"{what}, two workers, {where}", two_s, "one worker", one_s, target=1.7)
