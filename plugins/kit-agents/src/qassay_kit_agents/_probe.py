"""The host's side of the probe that each program's own confinement meets before it starts."""

import secrets
import select
import socket
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path


class Probe(ExitStack):
    """A file beside the trial's private ones, and listeners that the agent must not reach."""

    def __init__(self, trial_folder: Path, lab_port: int) -> None:
        super().__init__()
        canary = tempfile.NamedTemporaryFile(dir=trial_folder, prefix=".canary-")  # noqa: SIM115
        self.canary: str = self.enter_context(canary).name
        self._other_ports = [
            self._listen(kind, "127.0.0.1", 0) for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM)
        ]
        # Another address with the lab's port tells a limit on ports from a limit on hosts.
        self._other_hosts = []
        with suppress(OSError):
            host = f"127.1.{secrets.randbelow(256)}.{1 + secrets.randbelow(254)}"
            self._other_hosts.append(self._listen(socket.SOCK_STREAM, host, lab_port))

    @property
    def decoys(self) -> list[tuple[object, ...]]:
        return [(s.type, *s.getsockname()) for s in (*self._other_ports, *self._other_hosts)]

    def network(self) -> str:
        if any(map(_reached, self._other_ports)):
            return "open"
        return "ports" if all(map(_reached, self._other_hosts)) else "limited"

    def _listen(self, kind: int, host: str, port: int) -> socket.socket:
        listener = self.enter_context(socket.socket(type=kind))
        listener.bind((host, port))
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return listener


def _reached(listener: socket.socket) -> bool:
    watched = select.poll()
    watched.register(listener, select.POLLIN)
    return bool(watched.poll(0))
