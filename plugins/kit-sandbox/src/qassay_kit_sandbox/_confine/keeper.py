"""The process that stands between the host and a confined command, outside the confinement.

It holds the reading end of a pipe that only the host has open. When that closes, even by kill -9,
or when the command ends, it kills all the command's descendants and deletes its private folder.
The kernel's parent-death signal cannot do this from the host: it fires when the starting *thread*
ends, reaches one process, and tidies nothing.
"""

import contextlib
import os
import select
import signal
import sys
from pathlib import Path
from typing import NoReturn

from qassay_kit_sandbox._confine import folders, landlock, linux
from qassay_kit_sandbox._confine.policy import Policy

_CANNOT_START = 126


def main(command: list[str], lifeline: int, folder: str, landlocked: list[object] | None) -> None:
    os.set_inheritable(lifeline, False)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    if sys.platform == "linux":
        linux.adopt_orphans()
    signals = signal_pipe(signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
    pid = os.fork()
    if pid == 0:
        _become(command, Policy._make(landlocked) if landlocked else None)
    if landlocked:
        # Landlock's rule for /proc/self is on an inode, which may be dropped unless it is open.
        with contextlib.suppress(OSError):
            os.open(f"/proc/{pid}", os.O_RDONLY)
    status = _wait(pid, lifeline, signals)
    _kill_descendants(pid)
    folders.remove(folder)
    # A shell's convention: death by signal n is 128 + n.
    os._exit(status if status >= 0 else 128 - status)


def signal_pipe(*numbers: int) -> int:
    """A descriptor from which each of these signals can be read as a byte."""
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)
    for number in numbers:
        signal.signal(number, lambda *_: None)
    return reader


def _become(command: list[str], landlocked: Policy | None) -> NoReturn:
    try:
        os.setsid()
        if sys.platform == "linux":
            linux.die_with_parent()
        if landlocked:
            landlock.restrict(landlocked)
        # Python ignores these, and an ignored signal stays so through exec.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        os.execvp(command[0], command)
    except OSError as error:
        print(error, file=sys.stderr, flush=True)
    finally:
        os._exit(_CANNOT_START)


def _wait(pid: int, lifeline: int, signals: int) -> int:
    # The lifeline keeps the number that it had in the host, which may be too high for select.
    watched = select.poll()
    for descriptor in (lifeline, signals):
        watched.register(descriptor, select.POLLIN)
    while lifeline not in dict(watched.poll()) and set(os.read(signals, 256)) == {signal.SIGCHLD}:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == pid:
                return os.waitstatus_to_exitcode(ended[1])
    os.kill(pid, signal.SIGKILL)
    return -signal.SIGKILL


def _kill_descendants(group: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    # Those that left the group come to us as their parents die, a generation at a time.
    with contextlib.suppress(ChildProcessError):
        while True:
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                children = _children()
                for child in children:
                    os.kill(child, signal.SIGKILL)
                for child in children:
                    os.waitpid(child, 0)


def _children() -> list[int]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            # After the name, which may hold anything, come the state and the parent.
            parent = (process / "stat").read_bytes().rpartition(b")")[2].split()[1]
            if int(parent) == os.getpid():
                found.append(int(process.name))
    return found
