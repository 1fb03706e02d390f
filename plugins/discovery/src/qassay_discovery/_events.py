"""What a search tells its observers, through the `qassay_event` hook.

An event may come a moment before the files that record it.
"""

from pathlib import Path

import attrs

from qassay_discovery._records import Candidate, Run


@attrs.frozen
class Progress:
    """The run has started, or finished a generation."""

    directory: Path
    run: Run


@attrs.frozen
class Evaluated:
    candidate: Candidate


@attrs.frozen
class Audited:
    """A Red Queen search has audited the candidate, whose `audit` has the verdict."""

    candidate: Candidate


@attrs.frozen
class Notice:
    text: str


@attrs.frozen
class Confirming:
    champion: str
    seeds: int
