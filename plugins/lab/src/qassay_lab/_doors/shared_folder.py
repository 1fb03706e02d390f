"""A work folder outside the trial's, for an agent that cannot see the trial's folder at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def sharing(work_folder: Path, shared: Path | None) -> Iterator[Path]:
    """Make the trial's empty work folder a link to `shared`, and yield the one that is in use."""
    if shared is None:
        yield work_folder
        return
    work_folder.rmdir()
    work_folder.symlink_to(shared)
    try:
        yield shared
    finally:
        work_folder.unlink()
        work_folder.mkdir()


def with_shared_paths(reply: dict[str, Any]) -> dict[str, Any]:
    """Name a delivered file by the path at which the agent sees it."""
    for key in ("file", "reply_file"):
        if isinstance(file := reply.get(key), dict) and {"path", "sha256"} <= file.keys():
            path = Path(file["path"])
            if path.parent.is_symlink():
                return reply | {key: file | {"path": str(path.parent.readlink() / path.name)}}
    return reply
