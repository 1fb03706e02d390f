"""Finished trials as they lie in a folder, and what people have decided about them since."""

import os
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import attrs

import qassay
from qassay import InputError, Outcome, TrialResult
from qassay_lab._grading import VERDICT_FILE, Verdict, stored_verdict
from qassay_lab._log import LOG_FILE
from qassay_lab._setup import SEALED_FILE, ordinary

STANDARD = "standard"
"""The condition of a campaign that names none."""
REVIEWS_FILE = "reviews.json"


@attrs.frozen(kw_only=True)
class Review:
    outcome: Outcome
    why: str
    source: str
    time: str


@attrs.frozen
class Reviews:
    reviews: tuple[Review, ...]


REVIEWS = qassay.Format("qassay.reviews", 1, Reviews)


@attrs.frozen
class StoredTrial:
    verdict: Verdict
    """The grader's, which no review changes."""
    reviews: tuple[Review, ...] = ()
    superseded: bool = False
    """It is a copy of an earlier trial, or one already counts in its place in a campaign."""

    @property
    def outcome(self) -> Outcome:
        return self.reviews[-1].outcome if self.reviews else self.verdict.outcome

    @property
    def counts(self) -> bool:
        return not (self.outcome == "infrastructure" or self.superseded or self.verdict.seen_grade)

    @property
    def contestant(self) -> str:
        """The name under which it is ranked."""
        verdict = self.verdict
        if not verdict.condition:
            return f"{verdict.agent}:{verdict.model}" if verdict.model else verdict.agent
        plain = verdict.condition == STANDARD
        return verdict.agent if plain else f"{verdict.agent}@{verdict.condition}"

    @property
    def result(self) -> TrialResult:
        verdict, race = self.verdict, self.verdict.race
        return TrialResult(
            agent=self.contestant,
            task=verdict.task,
            outcome=self.outcome,
            instance=verdict.instance,
            repeat=verdict.repeat,
            category=verdict.category,
            layers=verdict.layers,
            metric=verdict.metrics[race.metric].value if race and self.outcome == "pass" else None,
            direction=race.direction if race else None,
        )


def read_trials(folder: str | Path) -> list[StoredTrial]:
    """Every finished trial in or under a folder, on its verdict's word. `grade` verifies one."""
    trials = []
    for name, subfolders, files in os.walk(folder):
        if LOG_FILE not in files and not {VERDICT_FILE, SEALED_FILE} <= set(files):
            subfolders[:] = sorted(sub for sub in subfolders if not sub.startswith("."))
            continue
        subfolders.clear()  # an agent may have written anything below here
        if VERDICT_FILE in files:
            trials.append(_read(Path(name)))
    return count_once(trials)


def count_once(trials: Iterable[StoredTrial]) -> list[StoredTrial]:
    """The same trials, with copies and a campaign's spares marked as superseded."""
    marked, heads, filled = [], set(), set()
    for trial in trials:
        verdict = trial.verdict
        superseded = verdict.evidence_head in heads
        heads.add(verdict.evidence_head)
        if verdict.repeat and trial.counts and not superseded:
            place = verdict.directory.parts[:-1], trial.contestant, verdict.task, verdict.repeat
            superseded = place in filled
            filled.add(place)
        marked.append(attrs.evolve(trial, superseded=True) if superseded else trial)
    return marked


def review(folder: str | Path, outcome: Outcome, *, why: str, source: str) -> StoredTrial:
    """Set the outcome with which a trial is ranked. `infrastructure` quarantines it."""
    folder = Path(folder)
    if not (folder / VERDICT_FILE).is_file():
        raise InputError(
            f"{folder} is not the folder of a finished trial: it has no {VERDICT_FILE}.",
            "In a campaign they are trials/AGENT/CONDITION/TASK/REPEAT/*.",
        )
    if not (why.strip() and source.strip()):
        raise InputError("A review needs a reason and a source.")
    with qassay.locked(folder):
        trial = _read(folder)
        race = trial.verdict.race
        if outcome == "pass" and race and race.metric not in trial.verdict.metrics:
            raise InputError(f"This trial cannot pass the race: it has no {race.metric} to rank.")
        time = datetime.now(UTC).isoformat(timespec="seconds")
        reviews = (*trial.reviews, Review(outcome=outcome, why=why, source=source, time=time))
        REVIEWS.write(folder / REVIEWS_FILE, Reviews(reviews))
    return StoredTrial(trial.verdict, reviews)


def _read(folder: Path) -> StoredTrial:
    verdict = attrs.evolve(stored_verdict(folder), directory=folder)
    file = folder / REVIEWS_FILE
    reviews = REVIEWS.read(ordinary(file)).reviews if file.exists() else ()
    return StoredTrial(verdict, reviews)
