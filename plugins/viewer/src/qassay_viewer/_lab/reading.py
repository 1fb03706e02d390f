"""Trials' verdicts, in bulk. Only those that have changed are read again."""

import functools
from collections.abc import Iterable

import attrs

from qassay_lab import StoredTrial, TrialFolder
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
    trials, heads, filled = [], set(), set()
    for at in places:
        known = len(problems)
        stored = read_stored(site, at, problems)
        if stored is None:
            trials.append(Listed(at, None, "damaged" if len(problems) > known else "unfinished"))
            continue
        verdict = stored.verdict
        if verdict.evidence_head in heads:
            stored = attrs.evolve(stored, superseded=True)
        heads.add(verdict.evidence_head)
        if verdict.repeat and stored.counts:
            slot = at.rpartition("/")[0], stored.contestant, verdict.task, verdict.repeat
            if slot in filled:
                stored = attrs.evolve(stored, superseded=True)
            filled.add(slot)
        trials.append(Listed(at, stored, "superseded" if stored.superseded else stored.outcome))
    return trials


def read_stored(site: Site, at: str, problems: list[str]) -> StoredTrial | None:
    path = f"{site.folder.root}/{at}"
    version = stamp(f"{path}/verdict.json"), stamp(f"{path}/reviews.json")
    return site.attempt((at, "verdict"), version, functools.partial(_stored, path), problems)


def _stored(path: str) -> StoredTrial | None:
    return TrialFolder(path).stored()
