"""Serves the lab over HTTP, on loopback, behind a token made for the trial."""

import secrets
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import attrs

from qassay import InputError
from qassay_lab._lab import LabServer

HOST = "127.0.0.1"
MAX_CONNECTIONS = 128


@attrs.frozen
class Address:
    url: str
    token: str


@contextmanager
def serving(
    lab: LabServer,
    listener: socket.socket,
    *,
    with_token: bool = True,
    first: Callable[[], object] | None = None,
) -> Iterator[Address]:
    """Serve in the background. Connections queue while the server loads and `first` runs."""
    token = secrets.token_hex(16) if with_token else ""
    address = Address(f"http://{HOST}:{listener.getsockname()[1]}/mcp", token)
    loaded, stop = threading.Event(), threading.Event()
    # A daemon, since the server takes 0.2 s to wind down, which nothing need wait for.
    arguments = (lab, listener, token, first, loaded, stop)
    threading.Thread(target=_serve, args=arguments, daemon=True).start()
    try:
        yield address
    finally:
        stop.set()
        loaded.wait()  # two threads that import SciPy at once may each see half of it


def listen(port: int = 0) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error}.", "Choose another.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _serve(
    lab: LabServer,
    listener: socket.socket,
    token: str,
    first: Callable[[], object] | None,
    loaded: threading.Event,
    stop: threading.Event,
) -> None:
    try:
        import uvicorn

        from qassay_lab._doors.web import Doors

        class Server(uvicorn.Server):
            async def on_tick(self, counter: int) -> bool:
                return await super().on_tick(counter) or stop.is_set()

        config = uvicorn.Config(
            Doors(lab, token),
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="critical",
            limit_concurrency=MAX_CONNECTIONS + 1,
            timeout_graceful_shutdown=1,
        )
        if first and not stop.is_set():
            first()
        loaded.set()
        Server(config).run([listener])
    except (Exception, SystemExit) as error:  # noqa: BLE001
        lab.fault(error)
    finally:
        loaded.set()
        listener.close()
