"""What the ledger stores."""

from collections.abc import Mapping
from typing import Any, Literal

import attrs
import cattrs

import qassay
from qassay import Estimate, InputError, Usage, setting
from qassay_conjectures._conjecture import Conjecture
from qassay_conjectures._features import FeatureSizes
from qassay_kit_pauli import Study

Verdict = Literal["supported", "refuted", "inconclusive"]
Outcome = Literal["met", "violated", "undecided"]
Status = Literal["proposed", "accepted", "rejected", "replaced"]

# A stored conjecture is checked as strictly as a new one, since its words go into a program.
cattrs.register_structure_hook(Conjecture, lambda data, _: qassay.parse(Conjecture, data))


@attrs.frozen(kw_only=True)
class Effort:
    """The limits of one circuit's study. Work is counted, never timed."""

    max_frontier: int = setting(
        "The most Pauli strings held for one term.", default=200_000, min=2, max=5_000_000
    )
    work_s: float = setting(
        "The work for one circuit, in nominal seconds.", default=10.0, unit="s", above=0, max=86_400
    )


@attrs.frozen(kw_only=True)
class Evidence:
    """One test circuit."""

    draw: int
    axes: tuple[str, ...]
    """A row for each layer, with a letter for each qubit."""
    features: Mapping[str, Any]
    study: Study
    observed: Estimate | None
    """The predicted number with its interval. None for a law, or if there is no interval."""
    outcome: Outcome
    reason: str
    counterexample: str | None = None
    """Its program's file, relative to the ledger's folder."""


@attrs.frozen(kw_only=True)
class Draws:
    """How many circuits were drawn, and why some were passed over."""

    made: int = 0
    outside_predicate: int = 0
    in_archive: int = 0
    repeated: int = 0


@attrs.frozen(kw_only=True)
class Result:
    """One test of one conjecture."""

    id: str
    """The conjecture's."""
    key: str
    """A digest of everything that fixes the result."""
    verdict: Verdict
    summary: str
    notes: tuple[str, ...]
    partial: bool
    """Fewer circuits were tested than the conjecture asks for."""
    stopped: bool
    """The test was cut short, or is still running."""
    sizes: tuple[int, ...]
    feature_sizes: FeatureSizes
    evidence: tuple[Evidence, ...]
    draws: Draws
    archive_circuits: int
    """The distinct circuits of the search, against which each draw was checked."""
    seed: int
    effort: Effort
    evaluator_fingerprint: str | None
    """None if the ledger belongs to no run."""
    tester_fingerprint: str
    prompt_hash: str | None
    """None if no model proposed the conjecture."""
    time: str

    @property
    def counterexamples(self) -> tuple[str, ...]:
        return tuple(each.counterexample for each in self.evidence if each.counterexample)


@attrs.frozen(kw_only=True)
class Entry:
    """Its conjecture never changes. An edit makes a new entry, so a verdict keeps its meaning."""

    id: str
    status: Status
    conjecture: Conjecture
    model: str | None = None
    prompt_hash: str | None = None
    edited_from: str | None = None
    results: tuple[Result, ...] = ()
    """From the oldest."""

    @property
    def standing(self) -> Result | None:
        """A refutation stands, whatever later seeds find. Otherwise, the latest whole test."""
        refuting = [result for result in self.results if result.verdict == "refuted"]
        results = refuting or self.results
        whole = [result for result in results if not result.stopped]
        return (whole or results)[-1] if results else None


@attrs.frozen
class Dropped:
    """Something that a model offered and that could not be used."""

    reason: str
    text: str = ""


@attrs.frozen(kw_only=True)
class Round:
    """One reply from a model."""

    model: str
    prompt_hash: str
    usage: Usage
    proposed: tuple[str, ...]
    dropped: tuple[Dropped, ...]
    time: str


@attrs.frozen(kw_only=True)
class Ledger:
    entries: tuple[Entry, ...] = ()
    rounds: tuple[Round, ...] = ()

    def entry(self, id: str) -> Entry:
        """By an id such as K2, in either letter case, or by its number alone."""
        wanted = "K" + id.strip().upper().removeprefix("K")
        if found := next((entry for entry in self.entries if entry.id == wanted), None):
            return found
        known = f"The ids run from K1 to K{len(self.entries)}." if self.entries else "It is empty."
        raise InputError(f"The ledger has no conjecture {id[:40]!r}.", known)
