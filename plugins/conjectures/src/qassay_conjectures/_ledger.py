"""A folder's ledger. Each change is read, made and written under a lock that others wait for."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import InputError
from qassay_conjectures._conjecture import Conjecture
from qassay_conjectures._markdown import markdown
from qassay_conjectures._records import Entry, Ledger, Status

LEDGER = qassay.Format("qassay.conjectures", 1, Ledger)
JSON_FILE = "conjectures.json"
MARKDOWN_FILE = "conjectures.md"
COUNTEREXAMPLES = "counterexamples"


def read_ledger(folder: str | Path) -> Ledger:
    """Empty for a run that has no conjectures yet. Safe while another process writes."""
    folder = Path(folder)
    if not ((folder / JSON_FILE).exists() or (folder / "run.json").exists()):
        raise InputError(
            f"{folder} has neither a run.json nor a {JSON_FILE}.",
            "Name a folder that `qassay discover frontier` or `qassay conjecture test` printed.",
        )
    return _stored(folder)


def read_counterexample(folder: str | Path, name: str) -> str:
    """The program that a result's `counterexamples` names. No other file can be read this way."""
    return qassay.read_text(Path(folder) / COUNTEREXAMPLES / f"{Path(name).stem}.py")


def now() -> str:
    return f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"


@attrs.define
class Draft:
    """A ledger that is being changed."""

    ledger: Ledger

    def find(self, conjecture: Conjecture) -> Entry | None:
        return next((each for each in self.ledger.entries if each.conjecture == conjecture), None)

    def add(self, conjecture: Conjecture, status: Status, **origin: Any) -> Entry:
        entries = self.ledger.entries
        entry = Entry(id=f"K{len(entries) + 1}", status=status, conjecture=conjecture, **origin)
        self.ledger = attrs.evolve(self.ledger, entries=(*entries, entry))
        return entry

    def update(self, name: str, **changes: Any) -> Entry:
        entry = attrs.evolve(self.ledger.entry(name), **changes)
        entries = (entry if each.id == entry.id else each for each in self.ledger.entries)
        self.ledger = attrs.evolve(self.ledger, entries=tuple(entries))
        return entry


@contextmanager
def changing(folder: str | Path) -> Iterator[Draft]:
    """Nothing is written if the block raises."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    # The folder's own lock is the search's, which holds it for as long as it runs.
    descriptor = os.open(folder / ".conjectures.lock", os.O_RDWR | os.O_CREAT, 0o666)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        draft = Draft(_stored(folder))
        yield draft
        LEDGER.write(folder / JSON_FILE, draft.ledger)
        qassay.write_atomically(folder / MARKDOWN_FILE, markdown(draft.ledger).encode())
    finally:
        os.close(descriptor)


def _stored(folder: Path) -> Ledger:
    file = folder / JSON_FILE
    return LEDGER.read(file) if file.exists() else Ledger()
