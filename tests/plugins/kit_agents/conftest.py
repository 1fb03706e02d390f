import inspect
import io
import json
import os
import sys
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import attrs
import pytest

import qassay
from qassay_kit_agents import Program, run
from qassay_kit_sandbox import isolation

CONFINING = ["bwrap", "landlock"] if sys.platform == "linux" else ["sandbox-exec"]


@pytest.fixture
def use_level(monkeypatch):
    def use(name):
        monkeypatch.setenv("QASSAY_ISOLATION", name)
        try:
            isolation()
        except qassay.MissingError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(error.cause)
        return name

    return use


@pytest.fixture(params=CONFINING)
def level(request, use_level):
    return use_level(request.param)


@pytest.fixture(params=[*CONFINING, "process"])
def any_level(request, use_level):
    return use_level(request.param)


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


class Echo(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(self.path.encode() + body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    """Starts an HTTP server on loopback, and gives its port."""
    servers = []

    def start(handler=Echo, context=None):
        servers.append(server := ThreadingHTTPServer(("127.0.0.1", 0), handler))
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server.server_port

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def assignment(tmp_path, serve):
    trial = tmp_path / "trials" / "this"
    (trial / "work").mkdir(parents=True)
    return qassay.Assignment(
        task=qassay.load("tasks", "coin-bias"),
        work_folder=trial / "work",
        transcript=trial / "transcript.txt",
        url=f"http://127.0.0.1:{serve()}/mcp",
        token="token",
        time_limit_s=120,
    )


@attrs.define
class Agent:
    """Runs a function of a test as an agent, and gives what it returns."""

    assignment: qassay.Assignment
    ending: object = None

    def program(self, function, *arguments, **fields):
        source = textwrap.dedent(inspect.getsource(function))
        call = f"import json\nprint(json.dumps({function.__name__}(*{arguments!r})))"
        return Program(command=["python", "-c", f"{source}\n{call}"], **fields)

    def __call__(self, function, *arguments, **fields):
        output = io.BytesIO()
        program = self.program(function, *arguments, **fields)
        self.ending = run(self.assignment, program, output=output)
        assert self.ending.code == 0, output.getvalue().decode()
        return json.loads(output.getvalue().splitlines()[-1])

    def but(self, **changes):
        return Agent(attrs.evolve(self.assignment, **changes))


@pytest.fixture
def agent(assignment):
    return Agent(assignment)
