"""The evidence log: append-only JSON lines, each holding the hash of the one before."""

import functools
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import attrs

import qassay
from qassay import InputError, Invalid
from qassay_lab._entries import Entry, Kind, is_well_formed

LOG_FILE = "evidence.jsonl"
FORMAT = {"format": "qassay.evidence", "format_version": 1}
AGENTS_JOB = "job-"
GRADERS_JOB = "check-"
MAX_ENTRY_BYTES = 64 * 2**20
UNKNOWN_FORM = "is in a form that this qassay does not read"
_OF_A_JOB = ("submitted", "record", "job_failed")


class Log:
    """The writer. An entry is on the disk by the time `append` returns."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / LOG_FILE
        self._lock = threading.Lock()
        self._count = 0
        self._size = 0
        self._head = ""

    def take_up(self) -> None:
        """Go on from the end of an interrupted log."""
        with self._file.open("r+b") as stream:
            self._size = stream.read().rfind(b"\n") + 1
            stream.truncate(self._size)  # a line that was never finished was never acted on
        entries = list(_chain(self._file))
        self._count, self._head = len(entries), entries[-1].hash

    def append(self, kind: Kind, **body: object) -> None:
        with self._lock:
            entry = {
                "number": self._count + 1,
                "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
                "kind": kind,
                "body": qassay.to_plain(body),
                "previous": self._head,
            }
            head = qassay.digest(entry)
            line = (qassay.to_json(entry | {"hash": head}) + "\n").encode()
            with self._file.open("ab") as stream:
                stream.truncate(self._size)  # drops the stub of a write that a full disk cut short
                stream.write(line)
                stream.flush()
                os.fsync(stream.fileno())
            self._count, self._size, self._head = self._count + 1, self._size + len(line), head


def read_log(folder: Path) -> list[Entry]:
    """The entries of a whole, unaltered log. Anything else is refused at its first bad entry."""
    entries = list(_chain(_file_in(folder)))
    if entries and entries[-1].kind != "closed" and _is_resumable(entries[0]):
        raise InputError(
            f"The live trial in {folder} has not ended.",
            "If it was interrupted, repeat its command with --resume and this folder.",
        )
    if not entries or entries[-1].kind != "closed":
        raise damaged(
            folder,
            len(entries) + 1,
            "is missing. The log was shortened, or the trial was killed or is still running",
        )
    return entries


def read_resumable(folder: Path) -> list[Entry]:
    """The log so far of a live trial that was interrupted or quarantined."""
    _file_in(folder)
    entries, damage = read_so_far(folder)
    if not entries:
        raise InputError(damage or f"The log in {folder} is empty.")
    if entries[-1].kind == "closed" and not entries[-1].body["resumable"]:
        raise InputError(f"The trial in {folder} has ended.", f"See: qassay grade {folder}")
    if not _is_resumable(entries[0]):
        raise InputError(f"The trial in {folder} sent nothing to a device.", "Run it again.")
    return entries


def read_so_far(folder: Path) -> tuple[list[Entry], str]:
    """The entries before the first bad one, and what is wrong with that one, if anything."""
    entries: list[Entry] = []
    try:
        for entry in _chain(folder / LOG_FILE):
            entries.append(entry)
    except InputError as error:
        return entries, error.cause
    except OSError as error:
        return entries, f"Cannot read {folder / LOG_FILE}: {error.strerror}."
    return entries, ""


@contextmanager
def blaming(folder: Path, entry: Entry) -> Iterator[None]:
    """Report as damage whatever the block cannot rebuild from this entry."""
    try:
        yield
    except (InputError, Invalid, KeyError):
        raise damaged(folder, entry.number, UNKNOWN_FORM) from None


def damaged(folder: Path, number: int, problem: str) -> InputError:
    return InputError(f"Damaged evidence in {folder / LOG_FILE}: entry {number} {problem}.")


def _file_in(folder: Path) -> Path:
    if not (folder / LOG_FILE).is_file():
        raise InputError(
            f"{folder} is not a trial's folder: it has no {LOG_FILE}.",
            "Name the folder that `qassay run` or `qassay serve` printed.",
        )
    return folder / LOG_FILE


def _check_format(folder: Path, first: Entry) -> None:
    if not (isinstance(first.body, dict) and first.body.items() >= FORMAT.items()):
        raise InputError(
            f"{folder / LOG_FILE} is in a format that this qassay does not read.", "Upgrade it."
        )


def _is_resumable(first: Entry) -> bool:
    return first.body["live"] and not first.body["replays"]


def _chain(file: Path) -> Iterator[Entry]:
    previous, jobs = "", set()
    with file.open("rb") as stream:
        lines = iter(functools.partial(stream.readline, MAX_ENTRY_BYTES + 1), b"")
        for number, line in enumerate(filter(bytes.strip, lines), start=1):
            if len(line) > MAX_ENTRY_BYTES:
                raise damaged(file.parent, number, f"is over {MAX_ENTRY_BYTES // 2**20} MiB")
            try:
                entry = Entry(**json.loads(line))
                content = attrs.asdict(entry, recurse=False, filter=attrs.filters.exclude("hash"))
                intact = qassay.digest(content) == entry.hash
            except (ValueError, TypeError, RecursionError):
                raise damaged(file.parent, number, "is cut off or unreadable") from None
            if not intact:
                raise damaged(file.parent, number, "was altered: it does not match its hash")
            if entry.number != number:
                problem = f"is missing or out of order: entry {entry.number} stands in its place"
                raise damaged(file.parent, number, problem)
            if entry.previous != previous:
                raise damaged(file.parent, number, "does not follow from the entry before it")
            if number == 1:
                _check_format(file.parent, entry)
            if not is_well_formed(entry):
                raise damaged(file.parent, number, UNKNOWN_FORM)
            if entry.kind == "job":
                jobs.add(entry.body["job"])
            elif entry.kind in _OF_A_JOB and entry.body["job"] not in jobs:
                raise damaged(file.parent, number, "tells of a job that was never asked for")
            previous = entry.hash
            yield entry
