"""Puts an exported task on the disk, whole or not at all."""

import contextlib
import tempfile
from collections.abc import Mapping
from pathlib import Path

from qassay import InputError

_MARK = "environment/lab/serve.sh"


def check_room(folder: Path, files: Mapping[str, bytes], replace: bool) -> None:
    """Refuse to lose anything, except an earlier export when `replace` allows it."""
    if not folder.exists():
        return
    if not (folder / _MARK).is_file():
        raise InputError(f"{folder} exists, and is not an exported task.", "Choose another --out.")
    if not replace and _read(folder) != files:
        raise InputError(
            f"{folder} holds an export that differs from this one.",
            "Add --replace to discard it, or choose another --out.",
        )


def write(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=folder.parent) as scratch:
            draft = Path(scratch, "new")
            for name, data in files.items():
                path = draft / name
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                path.chmod(0o755 if path.suffix == ".sh" else 0o644)
            with contextlib.ExitStack() as undo:
                if folder.exists():
                    undo.callback(folder.rename(Path(scratch, "old")).rename, folder)
                draft.rename(folder)
                undo.pop_all()
    except OSError as error:
        raise InputError(
            f"Cannot write {folder}: {error.strerror}.", "Choose another --out."
        ) from None


def _read(folder: Path) -> dict[str, bytes]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
