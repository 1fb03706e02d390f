"""Starting a confined command, from the host."""

import os
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from typing import IO, Any

from qassay_kit_sandbox._confine import bwrap, folders, interpreter, seatbelt
from qassay_kit_sandbox._confine.policy import Level, Policy

_Stream = int | IO[Any] | None
_PATIENCE_S = 30


def private_folder() -> str:
    return os.path.realpath(tempfile.mkdtemp(prefix="qassay-sandbox-"))


class Confined:
    """A command that, with all its descendants, ends no later than this object or this process.

    It starts in `folder`, may write there, and takes that folder with it when it ends. It has a
    session of its own, so Ctrl-C at the terminal reaches only the host.
    """

    def __init__(
        self,
        level: Level,
        policy: Policy,
        command: Sequence[str],
        *,
        folder: str,
        environment: Mapping[str, str],
        stdin: _Stream = subprocess.DEVNULL,
        stdout: _Stream = None,
        stderr: _Stream = None,
        pass_fds: Sequence[int] = (),
    ) -> None:
        self._folder = folder
        self._owner = os.getpid()
        policy = policy._replace(writable=[*policy.writable, folder])
        reader, writer = os.pipe()
        self._lifeline = os.fdopen(writer, "wb", buffering=0)
        _running.add(self)
        try:
            keeper = interpreter.command(
                "qassay_kit_sandbox._confine.keeper",
                command=[*_wrapper(level, policy, folder), *command],
                lifeline=reader,
                folder=folder,
                landlocked=policy if level == "landlock" else None,
            )
            self.process = subprocess.Popen(
                keeper,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=environment,
                pass_fds=[reader, *pass_fds],
                start_new_session=True,
            )
        except BaseException:
            self._lifeline.close()
            folders.remove(folder)
            raise
        finally:
            os.close(reader)

    @property
    def running(self) -> bool:
        return not self._lifeline.closed and self.process.poll() is None

    def stop(self) -> None:
        """Kill whatever is left, and wait until it has gone."""
        self._lifeline.close()
        if self._owner != os.getpid():
            return
        try:
            self.process.wait(_PATIENCE_S)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        # The keeper has done this, unless it was killed itself.
        folders.remove(self._folder)


def _wrapper(level: Level, policy: Policy, folder: str) -> list[str]:
    if level == "bwrap":
        return [_tool("bwrap"), *bwrap.options(policy, folder)]
    if level == "sandbox-exec":
        return [_tool("sandbox-exec"), "-p", seatbelt.profile(policy)]
    return []


def _tool(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise FileNotFoundError(f"{name} is not installed")
    return os.path.realpath(path)


def _let_go() -> None:
    """A forked copy of the host must not keep the original's commands alive."""
    for confined in _running:
        confined._lifeline.close()


_running: weakref.WeakSet[Confined] = weakref.WeakSet()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_let_go)
