"""The viewer's folder: what it holds, and the rule that nothing outside it is read."""

import os
import re
import stat
from collections.abc import Collection
from pathlib import Path
from typing import Literal

import attrs

from qassay import InputError

Kind = Literal["run", "trial", "campaign", "folder"]
Stamp = tuple[int, int, int] | None
MAX_FOLDERS = 100_000
_NEVER_OURS = {"node_modules", "__pycache__", "site-packages"}
_MARKS: dict[str, Kind] = {
    "evidence.jsonl": "trial",
    "run.json": "run",
    "campaign.json": "campaign",
}
_REMAINS = ("verdict.json", "instance.json", "candidates", "champion.py")


@attrs.define
class Contents:
    """Paths inside the viewer's folder, sorted."""

    runs: list[str] = attrs.Factory(list)
    trials: list[str] = attrs.Factory(list)
    campaigns: list[str] = attrs.Factory(list)
    problems: list[str] = attrs.Factory(list)


def _resolved(path: str | Path) -> Path:
    return Path(path).resolve()


@attrs.frozen
class Folder:
    root: Path = attrs.field(converter=_resolved)

    def locate(self, at: str) -> tuple[Path, Kind]:
        """Step by step, so that no link is crossed, and no trial is entered: agents write there."""
        path, kind = self.root, _kind_of(self.root)
        for name in at.split("/") if at else ():
            path = path / name
            is_ordinary = name and not name.startswith(".") and "\0" not in name
            if not is_ordinary or kind in ("run", "trial") or not _is_folder(path):
                raise InputError(f"There is no run, trial or campaign at {at}.")
            kind = _kind_of(path)
        return path, kind

    def contents(self, at: str = "") -> Contents:
        """What lies in and under `at`. A campaign further down is listed, and is not entered."""
        found = Contents()
        lists = {"run": found.runs, "trial": found.trials, "campaign": found.campaigns}
        waiting, visited = [at], 0
        while waiting and visited < MAX_FOLDERS:
            place, visited = waiting.pop(), visited + 1
            try:
                with os.scandir(f"{self.root}/{place}") as entries:
                    names = {entry.name: entry.is_dir(follow_symlinks=False) for entry in entries}
            except OSError as error:
                found.problems.append(f"Cannot read {place}: {error.strerror}.")
                continue
            kind = _kind_by(names)
            if kind != "folder" and (place != at or kind != "campaign"):
                lists[kind].append(place)
                continue
            inner = (name for name, is_folder in names.items() if is_folder and _may_be_ours(name))
            waiting += (f"{place}/{name}" if place else name for name in sorted(inner)[::-1])
        if waiting:
            found.problems.append(
                f"Only the first {MAX_FOLDERS:,} folders were searched. View one further down."
            )
        return found

    def file(self, name: str) -> Path:
        """A file that a form names."""
        path = None if "\0" in name else (self.root / os.path.expanduser(name)).resolve()
        if path is None or not (path.is_relative_to(self.root) and path.is_file()):
            raise InputError(f"There is no file {name} inside the viewer's folder.")
        return path

    def relative(self, text: str) -> str:
        """A message without the folder's own path, which a report should not give away."""
        if self.root == self.root.parent:
            return text
        whole = rf"(?<![\w.-]){re.escape(str(self.root))}(/|(?![\w-]))"
        return re.sub(whole, lambda found: "" if found[1] else ".", text)


def stamp(path: str | Path) -> Stamp:
    """Changes whenever the file does."""
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def require_ordinary(path: str | Path) -> None:
    """Refuse a link, which may lead anywhere, and a pipe or device, which may never end."""
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return  # its reader says that it is missing
    if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
        raise InputError(f"{path} is a link or no ordinary file, so it is not read.")


def _is_folder(path: Path) -> bool:
    try:
        return stat.S_ISDIR(path.lstat().st_mode)
    except OSError:
        return False


def _kind_of(path: Path) -> Kind:
    return _kind_by([name for name in (*_MARKS, *_REMAINS) if os.path.lexists(path / name)])


def _kind_by(names: Collection[str]) -> Kind:
    """A folder that has lost its chief file is still known by what remains."""
    if "verdict.json" in names and "instance.json" in names:
        return "trial"
    for mark, kind in _MARKS.items():
        if mark in names:
            return kind
    return "run" if "candidates" in names and "champion.py" in names else "folder"


def _may_be_ours(name: str) -> bool:
    return not name.startswith(".") and name not in _NEVER_OURS
