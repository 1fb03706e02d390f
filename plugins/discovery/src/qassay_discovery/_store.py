"""A run's folder. Nothing else in the search touches the disk."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import Audit, InputError
from qassay_discovery._config import is_red_queen
from qassay_discovery._records import Candidate, Exploit, Memo, Run, candidate_id, number_of
from qassay_discovery._statement import statement

RUN = qassay.Format("qassay.run", 1, Run)
CANDIDATE = qassay.Format("qassay.candidate", 1, Candidate)
AUDIT = qassay.Format("qassay.audit", 1, Audit)
EXPLOIT = qassay.Format("qassay.exploit", 1, Exploit)
MEMO = qassay.Format("qassay.memo", 1, Memo)


@attrs.frozen
class RunFolder:
    """Reads a run, finished or not. Safe while the search writes."""

    path: Path = attrs.field(converter=Path)

    @property
    def run(self) -> Run:
        return RUN.read(self._run_file())

    def candidate(self, name: str) -> Candidate:
        number = name.lower().removeprefix("c-")
        if number.isdecimal() and (file := self._file(int(number))).exists():
            return CANDIDATE.read(file)
        raise InputError(f"{self.path} has no candidate {name!r}.", "Ids look like c-0012.")

    def candidates(self) -> Iterator[Candidate]:
        """All of them, in order."""
        count = sum(1 for _ in (self.path / "candidates").glob("c-*.json"))
        return (CANDIDATE.read(self._file(number)) for number in range(count))

    def audit(self, candidate: str) -> Audit | None:
        """The audit that found it an exploit; or else its latest, by hand or by the search."""
        chosen = self.candidate(candidate)
        if (file := self._exploit_file(chosen.id)).exists():
            return EXPLOIT.read(file).audit
        file = self._audit_file(chosen.id)
        return AUDIT.read(file) if file.exists() else chosen.audit

    def exploit(self, candidate: str) -> Exploit:
        name = self.candidate(candidate).id
        if not (file := self._exploit_file(name)).exists():
            known = ", ".join(self.exploit_ids()[:20]) or "none"
            raise InputError(
                f"No audit has found {name} to be an exploit. The run's exploits: {known}.",
                f"To audit it: qassay audit DIR --candidate {name}",
            )
        return EXPLOIT.read(file)

    def exploits(self) -> Iterator[Exploit]:
        """All of them, in order."""
        return (EXPLOIT.read(self._exploit_file(name)) for name in self.exploit_ids())

    def exploit_ids(self) -> list[str]:
        stems = (file.stem for file in (self.path / "exploits").glob("c-*.json"))
        return sorted((stem for stem in stems if stem[2:].isdecimal()), key=number_of)

    def red_queen_statement(self) -> str | None:
        """What a Red Queen search has shown and what it has not. None for any other search."""
        run = self.run
        return (
            statement(run, len(self.exploit_ids()))
            if is_red_queen(run.config["mutator"]["kind"])
            else None
        )

    def delivery(self, candidate: str) -> Path:
        """Where the evaluator put a champion to use, if it did."""
        return self.path / "deliveries" / candidate

    def _audit_file(self, candidate: str) -> Path:
        return self.path / "audits" / f"{candidate}.json"

    def _exploit_file(self, candidate: str) -> Path:
        return self.path / "exploits" / f"{candidate}.json"

    def _run_file(self) -> Path:
        if not (self.path / "run.json").exists():
            raise InputError(
                f"{self.path} is not a run's folder: it has no run.json.",
                "Name the folder that `qassay discover` printed.",
            )
        return self.path / "run.json"

    def _file(self, number: int) -> Path:
        return self.path / "candidates" / f"{candidate_id(number)}.json"


@attrs.frozen
class Store(RunFolder):
    """Writes a run. Its user holds the folder's lock."""

    @contextmanager
    def writing(self) -> Iterator[Run]:
        """Lock an existing run's folder, and read the run."""
        with qassay.locked(self._run_file().parent):
            yield self.run

    def write_run(self, run: Run) -> None:
        RUN.write(self.path / "run.json", run)

    def write_candidate(self, candidate: Candidate) -> None:
        (self.path / "candidates").mkdir(exist_ok=True)
        CANDIDATE.write(self._file(number_of(candidate.id)), candidate)

    def write_champion(self, candidate: Candidate) -> None:
        for suffix, text in ({"py": candidate.program} | {**candidate.elite.score.exports}).items():
            qassay.write_atomically(self.path / f"champion.{suffix}", text.encode())

    @contextmanager
    def delivering(self, candidate: str) -> Iterator[Path]:
        """A name for a new folder, which takes its place in the run once it is complete."""
        with tempfile.TemporaryDirectory(prefix=".", suffix=".tmp", dir=self.path) as scratch:
            yield (draft := Path(scratch) / candidate)
            if draft.is_dir():
                (folder := self.delivery(candidate)).parent.mkdir(exist_ok=True)
                shutil.rmtree(folder, ignore_errors=True)  # of a run killed before it was recorded
                draft.rename(folder)

    def remove_champion(self) -> None:
        for file in self.path.glob("champion.*"):
            file.unlink()

    def write_audit(self, candidate: str, audit: Audit) -> None:
        (self.path / "audits").mkdir(exist_ok=True)
        AUDIT.write(self._audit_file(candidate), audit)

    def write_exploit(self, candidate: Candidate, audit: Audit, run: Run) -> None:
        exploit = Exploit(
            id=candidate.id,
            program=candidate.program,
            entry=run.config["entry"],
            evaluator=run.evaluator,
            mutator=candidate.mutator,
            model=candidate.model,
            rationale=candidate.rationale,
            audit=audit,
        )
        (self.path / "exploits").mkdir(exist_ok=True)
        EXPLOIT.write(self._exploit_file(candidate.id), exploit)

    def write_inputs(self, files: Mapping[str, bytes]) -> dict[str, str]:
        """Keep copies, so that the folder can move. Returns the name of each."""
        copies = {}
        for name, content in files.items():
            copies[name] = f"{qassay.digest(content)[:8]}-{Path(name).name}"
            (self.path / "inputs").mkdir(exist_ok=True)
            qassay.write_atomically(self.path / "inputs" / copies[name], content)
        return copies

    def read_input(self, copy: str) -> bytes:
        file = self.path / "inputs" / Path(copy).name
        if not file.is_file() or not copy.startswith(qassay.digest(file.read_bytes())[:8]):
            raise InputError(f"{file} is missing or has been changed.")
        return file.read_bytes()

    def remove_drafts(self) -> None:
        """Clear away the half-written files of a process that was killed."""
        for folder in self.path.glob(".*.tmp/"):
            shutil.rmtree(folder)
        for draft in self.path.rglob(".*.tmp"):
            draft.unlink()

    @property
    def pause_request(self) -> Path:
        """A file that anyone may create, to ask the writer to stop."""
        return self.path / "pause"

    def get(self, key: str) -> Any:
        file = self._memo(key)
        return MEMO.read(file).value if file.exists() else None

    def put(self, key: str, value: Any) -> None:
        self._memo(key).parent.mkdir(exist_ok=True)
        MEMO.write(self._memo(key), Memo(key, value))

    def _memo(self, key: str) -> Path:
        return self.path / "memo" / f"{qassay.digest(key)[:24]}.json"
