"""One trial's folder, read for a person: it may be running, half written or damaged."""

import os
import stat
from pathlib import Path

import attrs

from qassay import InputError, Record
from qassay_lab._entries import Entry
from qassay_lab._grading import VERDICT_FILE
from qassay_lab._history import History, LoggedJob, history_of
from qassay_lab._log import LOG_FILE, read_so_far
from qassay_lab._records import StoredRecord
from qassay_lab._setup import SEALED, SEALED_FILE, is_committed
from qassay_lab._stored import REVIEWS_FILE, StoredTrial, _read
from qassay_lab._trial import TRANSCRIPT_FILE


@attrs.frozen
class TrialFolder:
    """Loads no plugin, follows no link, and never looks in the agent's work folder."""

    path: Path = attrs.field(converter=Path)

    def stored(self) -> StoredTrial | None:
        """The verdict and its reviews, or None before grading. Damage raises `InputError`."""
        if not self._has(VERDICT_FILE):
            return None
        self._has(REVIEWS_FILE)
        return _read(self.path)

    def history(self) -> History:
        """Damage never raises: it is listed in `problems`, beside all that could be read."""
        problems = []
        try:
            stored = self.stored()
        except InputError as error:
            stored = None
            problems.append(error.cause)
        try:
            entries, damage = read_so_far(self.path) if self._has(LOG_FILE) else ([], "")
        except InputError as error:
            entries, damage = [], error.cause
        history = history_of(entries, graded=stored is not None)
        history.problems += problems
        if damage:
            history.problems.append(f"{damage} Nothing from there on is shown.")
        elif stored and (not entries or entries[-1].hash != stored.verdict.evidence_head):
            history.problems.append(
                "The log does not end where the verdict says: it was shortened or rewritten."
            )
        if stored and history.task:
            try:
                self._unseal(history, entries[0])
            except InputError as error:
                history.problems.append(error.cause)
        return history

    def record(self, job: LoggedJob) -> Record:
        """The arrays of one of the history's jobs, checked against their digest."""
        if job.record is None:
            raise InputError(f"{job.job} has no record.")
        stored = StoredRecord.of(job.record)
        file = stored.file(self.path)
        is_there = not file.parent.is_symlink() and self._has(f"records/{file.name}")
        if not (is_there and stored.is_intact(self.path)):
            raise InputError(f"The record of {job.job} is missing or altered.")
        return stored.load(self.path)

    def transcript(self, max_bytes: int) -> str:
        """The agent's output. Of a longer one, both ends, with a line that says what is cut."""
        if not self._has(TRANSCRIPT_FILE):
            return ""
        with (self.path / TRANSCRIPT_FILE).open("rb") as stream:
            cut = os.fstat(stream.fileno()).st_size - max_bytes
            if cut <= 0:
                return stream.read(max_bytes).decode(errors="replace")
            start = stream.read(max_bytes // 2)
            stream.seek(cut, os.SEEK_CUR)
            gap = f"\n\n[{cut:,} bytes of {TRANSCRIPT_FILE} are left out here]\n\n".encode()
            return (start + gap + stream.read(max_bytes - len(start))).decode(errors="replace")

    def _unseal(self, history: History, opened: Entry) -> None:
        self._has(SEALED_FILE)
        sealed = SEALED.read(self.path / SEALED_FILE)
        if not is_committed(sealed, opened.body["commitment"]):
            raise InputError(f"{SEALED_FILE} is not the instance that the log opens with.")
        instance = sealed.instance
        history.notebook, history.given = instance.notebook, instance.given
        history.hidden = {"device": instance.device, "withheld": instance.withheld}

    def _has(self, name: str) -> bool:
        """Whether there is such a file. Raises if something else stands in its place."""
        path = os.path.join(self.path, name)  # noqa: PTH118 - pathlib is slow for thousands
        try:
            mode = os.lstat(path).st_mode
        except (FileNotFoundError, NotADirectoryError):
            return False
        if not stat.S_ISREG(mode):
            raise InputError(f"{path} is a link or no ordinary file, so it is not read.")
        return True
