"""The user's files that an agent finds in its work folder."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import attrs

from qassay import Invalid, digest
from qassay_agent_cli._options import absolute

MAX_FILES = 10_000
MAX_BYTES = 2**30
_TOO_MUCH = f"may hold {MAX_FILES:,} files and 1 GiB, as each trial gets them; for more, use `read`"


@attrs.frozen
class Copies:
    sources: Mapping[Path, Path]
    """By their places in the work folder."""

    @classmethod
    def of(cls, names: Sequence[str]) -> "Copies":
        sources: dict[Path, Path] = {}
        size = 0
        for index, name in enumerate(names):
            given = Path(os.path.normpath(absolute(name)))
            if not (given.is_file() or given.is_dir()):
                raise Invalid(f"there is no file or folder {given}", "copy", index)
            for file in _files_in(given) if given.is_dir() else [given]:
                place = file.relative_to(given.parent)
                if sources.setdefault(place, file) != file:
                    raise Invalid(f"two files would both be {place}", "copy", index)
                # They would tell the agent its instance, or an earlier agent's answer.
                if file.name in ("secret.json", "evidence.jsonl") and file != given:
                    raise Invalid(f"holds a campaign or a trial: {file.parent}", "copy", index)
                size += file.stat().st_size
                if len(sources) > MAX_FILES or size > MAX_BYTES:
                    raise Invalid(_TOO_MUCH, "copy")
        return cls(sources)

    def fingerprint(self) -> str:
        contents = []
        for place, file in sorted(self.sources.items()):
            with file.open("rb") as stream:
                contents.append(
                    [ascii(str(place)), hashlib.file_digest(stream, "sha256").hexdigest()]
                )
        return digest(contents)[:12]

    def put_in(self, work_folder: Path) -> None:
        for place, file in self.sources.items():
            target = work_folder / place
            # In a resumed trial, the agent may have left a link here that leads out.
            if target.resolve() == work_folder.resolve() / place:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(file, target)


def _files_in(folder: Path) -> Iterator[Path]:
    """Without what is hidden, such as .git and .env, Python's caches, or linked folders."""
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        paths = (Path(parent, name) for name in files if name[0] != ".")
        yield from filter(Path.is_file, paths)
