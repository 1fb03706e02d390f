"""MCP over streamable HTTP, on loopback, behind a token made for the trial."""

from __future__ import annotations

import secrets
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import attrs

from qassay import InputError
from qassay_lab._lab import Lab

if TYPE_CHECKING:
    from starlette.types import ASGIApp, Receive, Scope, Send

HOST = "127.0.0.1"
MAX_REQUEST_BYTES = 4 * 2**20


@attrs.frozen
class Address:
    url: str
    token: str


@contextmanager
def serving(lab: Lab, listener: socket.socket, *, with_token: bool = True) -> Iterator[Address]:
    """Serve in the background. Connections queue from the start, while the server still loads."""
    token = secrets.token_hex(16) if with_token else ""
    address = Address(f"http://{HOST}:{listener.getsockname()[1]}/mcp", token)
    stop = threading.Event()
    threading.Thread(target=_serve, args=(lab, listener, token, stop)).start()
    try:
        yield address
    finally:
        stop.set()  # the server takes 0.2 s to wind down, which grading need not wait for


def listen(port: int = 0) -> socket.socket:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error}.", "Choose another.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def _serve(lab: Lab, listener: socket.socket, token: str, stop: threading.Event) -> None:
    try:
        import uvicorn

        from qassay_lab._doors.mcp import server_for

        class Server(uvicorn.Server):
            async def on_tick(self, counter: int) -> bool:
                return await super().on_tick(counter) or stop.is_set()

        # For a loopback host the SDK also checks the Host and Origin headers.
        app = server_for(lab).streamable_http_app(
            host=HOST,
            stateless_http=True,
            json_response=True,
            max_request_body_size=MAX_REQUEST_BYTES,
        )
        config = uvicorn.Config(
            _behind_token(app, token) if token else app,
            ws="none",
            log_config=None,
            log_level="critical",
            timeout_graceful_shutdown=1,
        )
        Server(config).run([listener])
    except (Exception, SystemExit) as error:  # noqa: BLE001
        lab.fault(error)
    finally:
        listener.close()


def _behind_token(app: ASGIApp, token: str) -> ASGIApp:
    from starlette.responses import PlainTextResponse

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        scheme, _, given = dict(scope.get("headers", ())).get(b"authorization", b"").partition(b" ")
        if scope["type"] == "lifespan" or (
            scheme.lower() == b"bearer" and secrets.compare_digest(given, token.encode())
        ):
            await app(scope, receive, send)
        else:
            message = "Send this trial's token in the header 'Authorization: Bearer TOKEN'."
            await PlainTextResponse(message, 401, {"WWW-Authenticate": "Bearer"})(
                scope, receive, send
            )

    return guarded
