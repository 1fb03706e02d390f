"""Whole commands, with compiled kernels cached, beside the times that they are meant to keep."""

import statistics
import tempfile
from pathlib import Path

from command import qassay
from timing import Row

from qassay_lab import read_trials

CAMPAIGN = "{agents: {reference: }, tasks: '*', repeats: 1, workers: 2, seed: 1}"


def measure():
    with tempfile.TemporaryDirectory() as out:
        times = [qassay("run", "t1-basic", "--seed", 1, "--out", out).wall_s for _ in range(8)]
    yield Row(
        "`qassay run t1-basic`", statistics.median(times[1:]), "the goal of about", 2, 1 / 1.1
    )

    with tempfile.TemporaryDirectory() as out:
        (file := Path(out) / "all.campaign.yaml").write_text(CAMPAIGN)
        seconds = qassay("bench", file, "--out", out).wall_s
        outcomes = [trial.verdict.outcome for trial in read_trials(out)]
    assert outcomes == ["pass"] * len(qassay("tasks").result), outcomes
    work = f"the reference solvers on all {len(outcomes)} tasks, two at a time"
    yield Row(work, seconds, "the goal", 600, target=1)
