"""Grades the evidence that the lab left, and writes Harbor's reward.

When the trial does not count there is no reward file, which Harbor reports as an error.
"""

import sys
from pathlib import Path

import qassay
from qassay.terminal import say, show_checks
from qassay_lab import Verdict, grade


def rewards(verdict: Verdict) -> dict[str, float]:
    if verdict.outcome != "pass":
        return {"reward": 0}
    race = qassay.load("tasks", verdict.task).race
    metric = {race.metric: verdict.metrics[race.metric].value} if race else {}
    return metric | {"reward": 1}


def main(trials: Path, logs: Path) -> None:
    folders = list(trials.glob("*/"))
    if len(folders) != 1:
        sys.exit(f"The lab should have left one trial in {trials}, but left {len(folders)}.")
    try:
        verdict = grade(folders[0])
    except qassay.QassayError as error:
        sys.exit(str(error))
    say(f"{verdict.task}: {verdict.outcome}")
    show_checks(verdict.checks)
    (logs / "verdict.json").write_text(qassay.to_json(verdict, indent=1), encoding="utf-8")
    if verdict.outcome == "infrastructure":
        sys.exit("The lab or the grader failed, so the trial has no reward. Run it again.")
    (logs / "reward.json").write_text(qassay.to_json(rewards(verdict)), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
