"""Trials' verdicts, in bulk. Only those that have changed are read again."""

import functools
from collections.abc import Iterable

import attrs

from qassay_lab import StoredTrial, TrialFolder, count_once
from qassay_viewer._folder import stamp
from qassay_viewer._site import Site


@attrs.frozen
class Listed:
    at: str
    stored: StoredTrial | None
    state: str
    """Its outcome after any review; or `superseded`, `unfinished` or `damaged`."""


def read_trial_list(site: Site, places: Iterable[str], problems: list[str]) -> list[Listed]:
    """As `qassay_lab.read_trials`, except that one damaged verdict spoils no other."""
    read = []
    for at in places:
        known = len(problems)
        stored = read_stored(site, at, problems)
        read.append(Listed(at, stored, "damaged" if len(problems) > known else "unfinished"))
    marked = iter(count_once(trial.stored for trial in read if trial.stored))
    return [_finished(trial.at, next(marked)) if trial.stored else trial for trial in read]


def _finished(at: str, stored: StoredTrial) -> Listed:
    return Listed(at, stored, "superseded" if stored.superseded else stored.outcome)


def read_stored(site: Site, at: str, problems: list[str]) -> StoredTrial | None:
    path = f"{site.folder.root}/{at}"
    version = stamp(f"{path}/verdict.json"), stamp(f"{path}/reviews.json")
    return site.attempt((at, "verdict"), version, functools.partial(_stored, path), problems)


def _stored(path: str) -> StoredTrial | None:
    return TrialFolder(path).stored()
