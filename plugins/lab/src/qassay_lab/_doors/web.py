"""The two doors on HTTP: MCP at /mcp, and the Python client's plain JSON beneath it.

Importing the MCP SDK takes longer than most trials by a script, so that waits for an MCP client.
"""

import asyncio
import importlib
import json
import re
import secrets
from typing import Any

import anyio.to_thread
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from qassay_lab._lab import LabServer
from qassay_lab._tools import Refused

MAX_REQUEST_BYTES = 4 * 2**20
_LOOPBACK = r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?"


class Doors:
    def __init__(self, lab: LabServer, token: str) -> None:
        self._lab = lab
        self._token = token
        self._mcp: asyncio.Future[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        app: ASGIApp | None = self._turned_away(request)
        if app is None and scope["path"] == "/mcp/tools":
            app = _json([tool.listed_as(name) for name, tool in self._lab.tools.items()])
        elif app is None and scope["path"] == "/mcp/call":
            app = await self._call(request)
        await (app or await self._mcp_app())(scope, receive, send)

    def _turned_away(self, request: Request) -> Response | None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        has_token = secrets.compare_digest(given.encode(), self._token.encode())
        if self._token and not (scheme.lower() == "bearer" and has_token):
            message = "Send this trial's token in the header 'Authorization: Bearer TOKEN'."
            return PlainTextResponse(message, 401, {"WWW-Authenticate": "Bearer"})
        # A web page must not reach a lab that has no token, under its own name or another.
        if not re.fullmatch(_LOOPBACK, request.headers.get("host", "")):
            return PlainTextResponse("The lab answers only to a loopback name.", 421)
        if not re.fullmatch(f"(http://{_LOOPBACK})?", request.headers.get("origin", "")):
            return PlainTextResponse("The lab answers no web page.", 403)
        return None

    async def _call(self, request: Request) -> Response:
        if "content-length" not in request.headers or "transfer-encoding" in request.headers:
            return PlainTextResponse("State the request's length.", 411)
        if int(request.headers["content-length"]) > MAX_REQUEST_BYTES:
            return PlainTextResponse("A request may be 4 MiB. Send a large answer as a file.", 413)
        try:
            asked = json.loads(await request.body())
            tool, arguments = str(asked["tool"]), asked["arguments"]
        except (ValueError, RecursionError, KeyError, TypeError, ClientDisconnect):
            return PlainTextResponse("Send JSON with the keys `tool` and `arguments`.", 400)
        try:
            reply = await anyio.to_thread.run_sync(
                self._lab.call, tool, arguments, abandon_on_cancel=True
            )
        except Refused as refusal:
            return _json({"refused": str(refusal)})
        return _json({"reply": reply})

    async def _mcp_app(self) -> ASGIApp:
        if self._mcp is None:
            self._mcp = asyncio.get_running_loop().create_future()
            self._running = asyncio.create_task(self._run_mcp(self._mcp))
        return await asyncio.shield(self._mcp)

    async def _run_mcp(self, ready: asyncio.Future[ASGIApp]) -> None:
        try:
            door = await asyncio.to_thread(importlib.import_module, "qassay_lab._doors.mcp")
            app = door.server_for(self._lab).streamable_http_app(
                stateless_http=True, json_response=True, max_request_body_size=MAX_REQUEST_BYTES
            )
        except Exception as error:  # noqa: BLE001
            ready.set_result(PlainTextResponse(self._lab.fault(error), 500))
            return
        async with app.router.lifespan_context(app):
            ready.set_result(app)
            await asyncio.Event().wait()  # until the server's loop ends


def _json(document: Any) -> Response:
    return Response(json.dumps(document), media_type="application/json")
