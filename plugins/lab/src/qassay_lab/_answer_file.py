"""Reads an answer from the agent's folder, and from nowhere else."""

import json
import os
import stat
from collections import Counter
from pathlib import Path

from qassay_lab._tools import MAX_ANSWER_BYTES, Refused


def read_answer(work_folder: Path, name: str) -> object:
    try:
        with os.fdopen(_open_inside(work_folder.resolve(), name), "rb") as stream:
            data = stream.read(MAX_ANSWER_BYTES + 1)
    except OSError as error:
        raise Refused(f"Cannot read {name!a}: {error.strerror}.") from None
    except RecursionError:
        raise Refused(f"Cannot read {name!a}: it leads through too many links.") from None
    if len(data) > MAX_ANSWER_BYTES:
        raise Refused(f"{name!a} is over the limit of {MAX_ANSWER_BYTES // 2**20} MiB.")
    try:
        return json.loads(data, object_pairs_hook=_each_key_once)
    except json.JSONDecodeError as error:
        found = ascii(error.doc[error.pos :][:20]) if error.doc[error.pos :] else "the end"
        raise Refused(f"{name!a} must hold the whole answer as JSON: {error}, at {found}") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"{name!a} must hold the whole answer as JSON: {error}") from None


def _each_key_once(pairs: list[tuple[str, object]]) -> dict[str, object]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        ((twice, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {twice[:60]!a} is given twice")
    return mapping


def _open_inside(root: Path, name: str) -> int:
    path = root if "\0" in name else Path(os.path.realpath(root / name))
    if root not in path.parents:
        raise Refused(f"{name!a} must be a file inside the work folder, {root}.")
    # Step by step and through no link, since the agent may change the folder meanwhile.
    flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
    descriptor = os.open(root, flags)
    for part in path.relative_to(root).parts:
        parent = descriptor
        try:
            descriptor = os.open(part, flags, dir_fd=parent)
        finally:
            os.close(parent)
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
        os.close(descriptor)
        raise Refused(f"{name!a} must be an ordinary file, with no other hard link to it.")
    return descriptor
