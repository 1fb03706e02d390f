"""The live viewer."""

import json
import socket
import threading
import time

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.types import ASGIApp

import qassay
from qassay import InputError, QassayError
from qassay_viewer._actions import Wish, order_for
from qassay_viewer._address import Address
from qassay_viewer._errands import Errands, TooBusy
from qassay_viewer._guard import Guard
from qassay_viewer._page import TEMPLATES
from qassay_viewer._pages import content
from qassay_viewer._shell import assets
from qassay_viewer._site import Site

MAX_REQUEST_BYTES = 2**20
READ_AHEAD = 3


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(
            f"Cannot listen on port {port}: {error.strerror}.", "Choose another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener


def server_for(site: Site, token: str) -> uvicorn.Server:
    config = uvicorn.Config(
        application(site, token),
        ws="none",
        lifespan="off",
        proxy_headers=False,
        access_log=False,
        log_level="error",
        timeout_graceful_shutdown=1,
    )
    return uvicorn.Server(config)


def application(site: Site, token: str) -> ASGIApp:
    errands = Errands(site.folder)
    files = assets()
    # One page at a time: a second request then finds what the first has read.
    reading = threading.Lock()

    def shell(_: Request) -> Response:
        return HTMLResponse(TEMPLATES.get_template("shell.html").render(report=None))

    def asset(request: Request) -> Response:
        name = request.path_params["name"]
        if name not in files:
            return PlainTextResponse("There is no such file.", 404)
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        return Response(files[name], media_type=kind, headers={"Cache-Control": "max-age=86400"})

    def page(request: Request) -> Response:
        with reading:
            text = content(site, Address.parse(request.url.query)).encode(errors="replace")
        version = f'"{qassay.digest(text)}"'
        if request.headers.get("if-none-match") == version:
            return Response(status_code=304, headers={"ETag": version})
        return PlainTextResponse(text, headers={"ETag": version})

    async def act(request: Request) -> Response:
        body = bytearray()
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_REQUEST_BYTES:
                return _json({"error": "The request is over the limit of 1 MiB."}, 413)
        return await run_in_threadpool(start, bytes(body))

    def start(body: bytes) -> Response:
        try:
            order = order_for(site, qassay.parse(Wish, json.loads(body)))
            return _json({"id": errands.start(order)}, 202)
        except TooBusy as error:
            return _json({"error": str(error)}, 429)
        except QassayError as error:
            return _json({"error": site.folder.relative(str(error))}, 400)
        except (ValueError, RecursionError, OSError) as error:
            return _json({"error": f"The request cannot be carried out: {error}"}, 400)

    def errand(request: Request) -> Response:
        news = errands.news(request.path_params["id"])
        return _json(news) if news else _json({"error": "There is no such action."}, 404)

    def read_ahead() -> None:
        """While the user is still finding the link, so that a large run opens at once."""
        found = site.folder.contents()
        newest = sorted(found.runs, key=lambda at: at.rpartition("/")[2])[::-1][:READ_AHEAD]
        for at in dict.fromkeys(["", *newest, *found.campaigns[:READ_AHEAD]]):
            with reading:
                content(site, Address(at))
            time.sleep(0.02)  # so that a waiting request gets the lock

    threading.Thread(target=read_ahead, daemon=True).start()
    routes = [
        Route("/", shell),
        Route("/page", page),
        Route("/actions", act, methods=["POST"]),
        Route("/actions/{id}", errand),
        Route("/static/{name}", asset),
    ]
    return Guard(Starlette(routes=[Mount(f"/{token}", routes=routes)]), token)


def _json(document: object, status: int = 200) -> Response:
    return Response(qassay.to_json(document), status, media_type="application/json")
