"""Tests a ledger's accepted conjectures, and enters each result as soon as it is known."""

import functools
import os
import time
from collections.abc import Iterable, Mapping, Sequence
from importlib import resources
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import InputError
from qassay_conjectures._archive import Seen
from qassay_conjectures._counterexamples import write_counterexample
from qassay_conjectures._drawing import draw_circuits
from qassay_conjectures._judging import examine
from qassay_conjectures._ledger import changing, now, read_ledger
from qassay_conjectures._records import Draws, Effort, Entry, Evidence, Result
from qassay_conjectures._verdicts import notes_of, summary_of, verdict_of
from qassay_kit_workers import Workers

SAVE_EVERY_S = 10.0
"""How much of a long test a crash can cost. It changes when evidence is stored, never what."""
_COMPUTING_PACKAGES = ("qassay_conjectures", "qassay_kit_circuits", "qassay_kit_pauli")


@attrs.frozen(kw_only=True)
class Progress:
    """An event, as is each `Result`."""

    id: str
    drawn: int
    tested: int
    wanted: int


def run_tests(
    folder: str | Path,
    ids: Sequence[str] = (),
    *,
    seed: int = 0,
    effort: Effort | None = None,
    workers: int | None = None,
    executor: str = "local",
    executor_options: Mapping[str, Any] | None = None,
    observers: Iterable[object] = (),
) -> tuple[Result, ...]:
    """Test the named conjectures, or all that are accepted.

    Evidence that the ledger already holds is reused, so a second call resumes the first.
    """
    folder = Path(folder)
    entries = _chosen(folder, ids)
    seen, events = Seen.in_folder(folder), qassay.Events(observers)
    with Workers(executor, workers or os.cpu_count() or 1, executor_options or {}) as pool:
        tester = _Tester(folder, seen, seed, effort or Effort(), pool, events)
        return tuple(map(tester.test, entries))


def _chosen(folder: Path, ids: Sequence[str]) -> list[Entry]:
    ledger = read_ledger(folder)
    named = [ledger.entry(name) for name in ([ids] if isinstance(ids, str) else ids)]
    if unready := next((entry for entry in named if entry.status != "accepted"), None):
        raise InputError(
            f"{unready.id} is {unready.status}, and only an accepted conjecture is tested.",
            f"Accept it with: qassay conjecture review {folder} --accept {unready.id}",
        )
    if entries := named or [entry for entry in ledger.entries if entry.status == "accepted"]:
        return entries
    raise InputError(
        f"{folder} has no accepted conjecture.",
        f"Next: qassay conjecture {'review' if ledger.entries else 'propose'} {folder}\n"
        f"Or test your own: qassay conjecture test FILE --run {folder}",
    )


@attrs.frozen
class _Tester:
    folder: Path
    seen: Seen
    seed: int
    effort: Effort
    pool: Workers
    events: qassay.Events

    def test(self, entry: Entry) -> Result:
        earlier = [result for result in entry.results if result.key == self._key(entry)]
        if whole := next((result for result in earlier if not result.stopped), None):
            # Entered again, since a crash may have left the page behind the ledger.
            result = self._enter(whole)
        else:
            result = self._run(entry, {e.draw: e for part in earlier for e in part.evidence})
        self.events.emit(result)
        return result

    def _run(self, entry: Entry, found: dict[int, Evidence]) -> Result:
        conjecture = entry.conjecture

        def report(drawn: int, tested: int = 0) -> None:
            self.events.emit(
                Progress(id=entry.id, drawn=drawn, tested=tested, wanted=conjecture.circuits)
            )

        def save() -> Result:
            return self._enter(self._result(entry, found, draws, len(found) < len(members)))

        members, draws = draw_circuits(conjecture, self.seed, self.seen, self.pool, report)
        study = functools.partial(examine, conjecture, self.seen.sizes, self.effort)
        waiting = [(draw, member) for draw, member in members.items() if draw not in found]
        saved_at = time.monotonic()
        try:
            for _, evidence in self.pool.unordered(study, waiting):
                found[evidence.draw] = evidence
                if time.monotonic() - saved_at >= SAVE_EVERY_S:
                    save()
                    saved_at = time.monotonic()
                report(len(members), len(found))
            return save()
        except BaseException:
            if found:
                save()
            raise

    def _key(self, entry: Entry) -> str:
        seen = attrs.asdict(self.seen) | {"identities": sorted(self.seen.identities)}
        return qassay.digest([entry.conjecture, self.seed, self.effort, seen, tester_fingerprint()])

    def _result(
        self, entry: Entry, found: Mapping[int, Evidence], draws: Draws, stopped: bool
    ) -> Result:
        conjecture, seen = entry.conjecture, self.seen
        evidence = [found[draw] for draw in sorted(found)]
        for index, each in enumerate(evidence):
            if each.outcome == "violated":
                file = write_counterexample(self.folder, entry, each, seen.sizes)
                evidence[index] = attrs.evolve(each, counterexample=file)
        return Result(
            id=entry.id,
            key=self._key(entry),
            verdict=verdict_of(evidence),
            summary=summary_of(conjecture, evidence, seen),
            notes=notes_of(conjecture, evidence, draws, stopped),
            partial=len(evidence) < conjecture.circuits,
            stopped=stopped,
            sizes=conjecture.sizes,
            feature_sizes=seen.sizes,
            evidence=tuple(evidence),
            draws=draws,
            archive_circuits=len(seen.identities),
            seed=self.seed,
            effort=self.effort,
            evaluator_fingerprint=seen.evaluator_fingerprint,
            tester_fingerprint=tester_fingerprint(),
            prompt_hash=entry.prompt_hash,
            time=now(),
        )

    def _enter(self, result: Result) -> Result:
        """A result takes the place of its own unfinished forms, and of nothing else."""
        with changing(self.folder) as draft:
            results = draft.ledger.entry(result.id).results
            if covering := next((each for each in results if _covers(each, result)), None):
                return covering
            kept = [each for each in results if not _covers(result, each)]
            draft.update(result.id, results=(*kept, result))
            return result


def _covers(result: Result, other: Result) -> bool:
    """Whether it is the same test, taken at least as far."""
    draws = {each.draw for each in result.evidence}
    return result.key == other.key and all(each.draw in draws for each in other.evidence)


@functools.cache
def tester_fingerprint() -> str:
    """SHA-256 over the source of this package and of the kits that it computes with."""
    folders = [Path(str(resources.files(package))) for package in _COMPUTING_PACKAGES]
    files = [file for folder in folders for file in sorted(folder.glob("*.py"))]
    return qassay.digest([qassay.digest(file.read_bytes()) for file in files])
