"""The gateway's loopback door, which passes calls on as they are."""

import json
import secrets
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

from qassay_agent_cli._gateway import wire
from qassay_agent_cli._gateway.ledger import BROKEN, Call, Ledger
from qassay_agent_cli._gateway.upstream import Response
from qassay_agent_cli._gateway.wire import Fault

MAX_REQUEST_BYTES = 32 * 2**20
MAX_REPLY_BYTES = 32 * 2**20
"""Of a whole reply, or of one event in a stream."""
MAX_CALLS_AT_ONCE = 16
_SILENCE_S = 3600
"""A harness gives up on a silent call sooner, by its own rule."""
_OURS = {"host", "authorization", "x-api-key", "accept-encoding", "connection", "expect"}
_RETURNED = ("content-type", "retry-after", "x-should-retry", "request-id", "x-request-id")


class Gateway(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self, ledger: Ledger, limited: bool) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.ledger = ledger
        self.limited = limited
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.token = f"trial-{secrets.token_hex(16)}"
        """What the agent uses for a key. It is worth nothing once the trial ends."""
        self.places = threading.Semaphore(MAX_CALLS_AT_ONCE)
        self.closed = False

    @contextmanager
    def serving(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield
        finally:
            self.closed = True
            self.shutdown()
            self.server_close()


class _Refused(Exception):
    def __init__(self, status: int, message: str) -> None:
        self.status, self.message = status, message


def _within_limit(read: Callable[[int], bytes]) -> bytes:
    if len(data := read(MAX_REPLY_BYTES + 1)) > MAX_REPLY_BYTES:
        raise OSError(f"the reply is over {MAX_REPLY_BYTES // 2**20} MiB")
    return data


class _Handler(BaseHTTPRequestHandler):
    server: Gateway
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(OSError):
            super().handle()

    def log_message(self, *_arguments: object) -> None:
        pass

    def do_POST(self) -> None:
        try:
            with self.server.places:
                call = self._call()
                # Counting tokens is free, and says nothing of the model's health.
                if call.path != wire.COUNTING and not self.server.ledger.admit(call):
                    raise _Refused(403, "This trial may make no more calls.")
                self._pass_on(call)
        except _Refused as refused:
            self._refuse(refused.status, refused.message)

    def _call(self) -> Call:
        upstream = self.server.ledger.upstream
        size = self.headers.get("content-length", "")
        if not size.isdecimal() or len(size) > 20 or int(size) > MAX_REQUEST_BYTES:
            raise _Refused(413, f"A request needs a Content-Length up to {MAX_REQUEST_BYTES}.")
        body = self.rfile.read(int(size))
        keys = [self.headers.get(name, "") for name in ("x-api-key", "authorization")]
        token = self.server.token.encode()
        if not any(secrets.compare_digest(k.removeprefix("Bearer ").encode(), token) for k in keys):
            raise _Refused(401, "Use the key that is in this trial's environment.")
        path, mark, query = self.path.removeprefix("/v1").partition("?")
        if path not in wire.PATHS[upstream.provider]:
            raise _Refused(404, f"Allowed: {', '.join(wire.PATHS[upstream.provider])}.")
        try:
            request = json.loads(body)
            model = request["model"]
        except (ValueError, RecursionError, KeyError, TypeError):
            raise _Refused(400, "The request is not a JSON object that names a model.") from None
        if model != upstream.model:
            raise _Refused(400, f"This trial's model is {upstream.model}.")
        if self.server.limited and (found := wire.web_access(request)):
            raise _Refused(400, f"This trial's network is limited, so {found} is not allowed.")
        headers = {
            name: " ".join(value.split())
            for name, value in self.headers.items()
            if name.lower() not in _OURS and not name.lower().startswith(("content-", "transfer-"))
        }
        return Call(path, mark + query, body, headers)

    def _pass_on(self, call: Call) -> None:
        """The ledger learns of each end before the agent does, which may exit at once."""
        ledger = self.server.ledger
        began = False
        try:
            with ledger.send(call, _SILENCE_S) as response:
                began = True
                self._begin(response)
                if response.status != 200:
                    fault, rest = ledger.refusal(response)
                    self._end(call, fault)
                    self._write(rest)
                elif call.path == wire.COUNTING:
                    self._write(_within_limit(response.read))
                else:
                    self._stream(call, response, ledger.begin())
        except BROKEN as error:
            self._end(call, Fault(str(error)))
            if not began:
                self._refuse(502, f"The provider cannot be reached: {error}")

    def _stream(self, call: Call, response: Response, reply: wire.Reply) -> None:
        if "event-stream" not in response.headers.get("content-type", ""):
            reply.read_whole(body := _within_limit(response.read))
            self._end(call, reply.fault)
            self._write(body)
            return
        settled = False
        # To the end, even if the agent has hung up: the cost comes last.
        while not self.server.closed and (line := _within_limit(response.readline)):
            reply.read_line(line)
            if not settled and (reply.whole or reply.fault):
                settled = True
                self._end(call, reply.fault)
            self._write(line)
        if not settled:
            self._end(call, Fault("the reply broke off"))

    def _end(self, call: Call, fault: Fault | None) -> None:
        if call.path != wire.COUNTING and not self.server.closed:
            self.server.ledger.end(call, fault)

    def _begin(self, response: Response) -> None:
        with suppress(OSError):
            self.send_response(response.status or 502)
            for name in _RETURNED:
                if value := response.headers.get(name):
                    self.send_header(name, value)
            self.end_headers()

    def _write(self, data: bytes) -> None:
        with suppress(OSError):
            self.wfile.write(self.server.ledger.upstream.scrubbed(data))

    def _refuse(self, status: int, message: str) -> None:
        kind = "api_error" if status >= 500 else "invalid_request_error"
        with suppress(OSError):
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
        error = {"type": "error", "error": {"type": kind, "message": message}}
        self._write(json.dumps(error).encode())
