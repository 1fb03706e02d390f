"""Floods what stands between an agent and the rest, all on loopback, and prints what it saw."""

import contextlib
import functools
import http.client
import json
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path

import qassay
from qassay_agent_cli._gateway.ledger import Ledger
from qassay_agent_cli._gateway.server import Gateway
from qassay_agent_cli._gateway.upstream import Upstream
from qassay_kit_agents import Endpoint, _proxy, _relay
from qassay_lab._campaign.order import _packed

GIB = 2**30


class Provider(BaseHTTPRequestHandler):
    """Answers without end if the request says so, and otherwise once it is let go."""

    waiting = threading.Semaphore(0)
    let_go = threading.Event()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not request.get("endless"):
            self.waiting.release()
            self.let_go.wait()
        self.send_response(200)
        self.send_header("content-type", request.get("endless", "application/json"))
        self.end_headers()
        with contextlib.suppress(OSError):
            while request.get("endless"):
                self.wfile.write(b" " * 2**20)
            self.wfile.write(b'{"id": "reply"}')

    def log_message(self, *arguments):
        pass


def post(gateway, length=None, **request):
    body = json.dumps({"model": "m", **request})
    headers = {"x-api-key": gateway.token, "content-length": length or str(len(body))}
    with contextlib.closing(http.client.HTTPConnection(*gateway.server_address)) as connection:
        connection.request("POST", "/v1/responses", None if length else body, headers)
        reply = connection.getresponse()
        return reply.status, len(reply.read())


def gateway_cases():
    ThreadingHTTPServer.request_queue_size = 128
    provider = ThreadingHTTPServer(("127.0.0.1", 0), Provider)
    threading.Thread(target=provider.serve_forever, daemon=True).start()
    upstream = Upstream.find("openai", "m", f"http://127.0.0.1:{provider.server_port}/v1", None)
    gateway = Gateway(Ledger(upstream, None, 3600), limited=True)
    with gateway.serving(), ThreadPoolExecutor(60) as callers:
        yield "requests", [post(gateway, n)[0] for n in (str(8 * GIB), "0" * 12 + str(8 * GIB))]
        kinds = ("application/json", "text/event-stream")
        yield "replies", [post(gateway, endless=kind)[1] for kind in kinds]
        calls = [callers.submit(post, gateway) for _ in range(60)]
        arrived = 0
        while Provider.waiting.acquire(timeout=60 if arrived < 16 else 0.5):
            arrived += 1
        Provider.let_go.set()
        yield "calls", [arrived, sum(call.result()[0] == 200 for call in calls)]


def relay_cases():
    with contextlib.ExitStack() as stack:
        lab, door, proxy = (
            stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=512))
            for _ in range(3)
        )
        routes = {door: _relay.to(Endpoint(*lab.getsockname()))}
        stack.enter_context(_relay.relaying(routes | {proxy: functools.partial(_proxy.route, [])}))
        for _ in range(400):
            stack.enter_context(socket.create_connection(door.getsockname()))
        joined = 0
        with contextlib.suppress(TimeoutError):
            while True:
                lab.settimeout(60 if joined < 64 else 0.5)
                stack.enter_context(lab.accept()[0])
                joined += 1
        yield "connections", joined

        client, sent = stack.enter_context(socket.create_connection(proxy.getsockname())), 0
        with contextlib.suppress(ConnectionError):
            while sent < 8 * GIB:
                sent += client.send(b"x" * 2**20)
        yield "head", sent


def file_cases():
    work = Path("trial/work")
    (work / ("deep/" * 200)).mkdir(parents=True)
    for name in ("small", "huge", "deep/" * 200 + "lost"):
        with (work / name).open("wb") as stream:
            stream.truncate(8 * GIB if name == "huge" else 1)
    yield "sent back", zipfile.ZipFile(BytesIO(_packed(work.parent))).namelist()

    Path("many").mkdir()
    for number in range(20_000):
        Path("many", str(number)).hardlink_to(work / "small")
    for name in ("many", "trial/work/huge"):
        try:
            qassay.load("agents", "command", options={"command": "true", "copy": [name]})
        except qassay.Invalid as error:
            yield name, error.cause


print(json.dumps(dict([*gateway_cases(), *relay_cases(), *file_cases()])))
