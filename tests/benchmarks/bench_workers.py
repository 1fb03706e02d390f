"""Two workers beside one, on local processes and on a Dask cluster of this machine.

A search is timed once its workers have started. A campaign is the whole command. Every way of
running either must give the same results.
"""

import statistics
import tempfile
from functools import partial
from pathlib import Path

from command import qassay
from searches import timed_search
from timing import Row

from qassay_lab import read_trials

ROUNDS = 2
EXECUTORS = {"local": "local processes", "dask": "Dask"}
CAMPAIGN = """
agents: {reference: }
tasks: [t1-basic, drag-gate, ms-gate, logical-memory]
repeats: 8
seed: 1
"""


def search(template, settings, evaluations, out, executor, workers):
    folder, seconds = timed_search(
        template, out, *settings, evaluations=evaluations, workers=workers, executor=executor
    )
    results = [(c.program, c.evaluation and c.evaluation.fitness) for c in folder.candidates()]
    return seconds, results


def campaign(out, executor, workers):
    (file := Path(out) / "timed.campaign.yaml").write_text(CAMPAIGN)
    options = ("--out", out, "--executor", executor, f"--set=workers={workers}")
    seconds = qassay("bench", file, *options).wall_s
    results = sorted((t.verdict.task, str(t.verdict.metrics)) for t in read_trials(out))
    return seconds / len(results), results


DICKE = (
    "evaluator.config.target={kind: dicke, n_qubits: 5, k: 2}",
    "search.candidates_per_generation=12",
)
WORK = {
    "an evaluation in a search for Dicke (5,2)": (partial(search, "state-search", DICKE, 61), 1.7),
    "a campaign's trial": (campaign, 1.7),
    # With such light work, one worker and the scheduler already use more than one of two cores.
    "a W-state evaluation": (partial(search, "w-state", ["mutator.kind=ast"], 800), None),
}


def timed(work, executor, workers):
    with tempfile.TemporaryDirectory() as out:
        return work(out, executor, workers)


def measure():
    for what, (work, target) in WORK.items():
        _, expected = timed(work, "local", 2)
        assert expected
        for executor, where in EXECUTORS.items():
            times = {1: [], 2: []}
            for workers in ROUNDS * list(times):
                seconds, results = timed(work, executor, workers)
                assert results == expected
                times[workers].append(seconds)
            one_s, two_s = map(statistics.median, times.values())
            yield Row(f"{what}, two workers, {where}", two_s, "one worker", one_s, target)
