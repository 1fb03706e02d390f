"""A person's decisions. None of them removes anything from the ledger."""

from collections.abc import Iterable
from pathlib import Path

from qassay_conjectures._archive import frontier_run
from qassay_conjectures._conjecture import Conjecture
from qassay_conjectures._ledger import changing
from qassay_conjectures._records import Entry, Status


def add(folder: str | Path, conjectures: Iterable[Conjecture]) -> tuple[Entry, ...]:
    """Enter a person's own conjectures, as accepted. One that is there already keeps its entry."""
    if (Path(folder) / "run.json").exists():
        frontier_run(folder)
    with changing(folder) as draft:
        entries = []
        for conjecture in conjectures:
            entry = draft.find(conjecture) or draft.add(conjecture, "accepted")
            entries.append(draft.update(entry.id, status="accepted"))
        return tuple(entries)


def accept(folder: str | Path, *ids: str) -> tuple[Entry, ...]:
    return _mark(folder, ids, "accepted")


def reject(folder: str | Path, *ids: str) -> tuple[Entry, ...]:
    """They will not be tested again. Any verdict that they have is kept."""
    return _mark(folder, ids, "rejected")


def edit(folder: str | Path, id: str, conjecture: Conjecture) -> Entry:
    """The new form gets an entry of its own, accepted. The old one is marked `replaced`."""
    with changing(folder) as draft:
        old = draft.update(id, status="replaced")
        new = draft.find(conjecture) or draft.add(
            conjecture, "accepted", model=old.model, prompt_hash=old.prompt_hash, edited_from=old.id
        )
        return draft.update(new.id, status="accepted")


def _mark(folder: str | Path, ids: Iterable[str], status: Status) -> tuple[Entry, ...]:
    with changing(folder) as draft:
        return tuple(draft.update(name, status=status) for name in ids)
