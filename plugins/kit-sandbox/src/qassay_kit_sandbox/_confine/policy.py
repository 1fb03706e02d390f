"""What a confined command may reach."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

Level = Literal["bwrap", "landlock", "sandbox-exec", "process"]

DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
"""Open to every command, for reading and writing."""


class Policy(NamedTuple):
    """Absolute paths of existing files and folders. A folder includes all that is below it."""

    readable: Sequence[str]
    writable: Sequence[str] = ()
    network: bool = False
    hidden: Sequence[str] = ()
    """Folders cut out of the readable ones. A readable path below one of them is still readable."""
    ports: Sequence[int] = ()
    """TCP ports left open with no `network`. Under bwrap they lead nowhere: it has its own."""
    general: bool = False
    """For programs of any kind, which need shared memory, parts of /proc and TCP sockets."""


def within(path: str, roots: Iterable[str]) -> bool:
    """Whether a normalised path is one of the roots or lies below one."""
    return f"{path}/".startswith(tuple(f"{root.rstrip('/')}/" for root in roots))


def outermost(paths: Iterable[str]) -> list[str]:
    """Each path as written and with its links resolved, less those that another one covers."""
    kept: list[str] = []
    forms = {form(path) for path in paths for form in (os.path.normpath, os.path.realpath)}
    for path in sorted(forms):
        if not within(path, kept):
            kept.append(path)
    return kept
