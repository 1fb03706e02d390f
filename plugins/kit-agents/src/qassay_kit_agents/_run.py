"""One program from start to end: confine it, probe, connect it, and keep its output."""

import functools
import json
import os
import select
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO

import qassay
from qassay_kit_agents import _home, _paths, _proxy, _python, _relay
from qassay_kit_agents._endpoints import Endpoint
from qassay_kit_agents._probe import Probe
from qassay_kit_agents._program import Ending, Program
from qassay_kit_agents._transcript import Transcript
from qassay_kit_sandbox import confine, isolation

_START_TIMEOUT_S = 120
_TICK_MS = 100
_CHUNK_BYTES = 2**16


def run(
    assignment: qassay.Assignment,
    program: Program,
    *,
    output: IO[bytes] | None = None,
    stop: threading.Event | None = None,
) -> Ending:
    """Run a program in the work folder until it ends, the time is up, or `stop` is set.

    Its stdout and stderr go to `output`, or else to the end of the assignment's transcript. No
    process that it started outlives the call.
    """
    with ExitStack() as stack:
        stream = output or stack.enter_context(assignment.transcript.open("ab"))
        secrets = [*program.secrets, *_home.proxy_logins()]
        transcript = Transcript(stream, program.max_output_bytes, secrets)
        stack.callback(transcript.finish)
        confined, level, network = _start(stack, assignment, program)
        deadline = time.monotonic() + assignment.time_limit_s
        code = _follow(confined, transcript, deadline, stop or threading.Event())
    timed_out = code is None and not (stop and stop.is_set())
    return Ending(code=code, timed_out=timed_out, isolation=level, network=network)


def _start(
    stack: ExitStack, assignment: qassay.Assignment, program: Program
) -> tuple[confine.Confined, str, str]:
    level = isolation().level
    limited = assignment.network == "limited"
    lab = Endpoint.parse(assignment.url)
    local = [lab, *(endpoint for endpoint in program.endpoints if endpoint.local)]
    routes: dict[socket.socket, _relay.Route] = {}
    proxy_port = None
    if limited and (remote := [endpoint for endpoint in program.endpoints if not endpoint.local]):
        proxy = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        routes[proxy] = functools.partial(_proxy.route, remote)
        proxy_port = proxy.getsockname()[1]
        local.append(Endpoint("127.0.0.1", proxy_port))
    # With a network of its own, the program finds each of these at its usual address.
    doors = {(end.host.replace("localhost", "127.0.0.1"), end.port): end for end in local}
    doors = doors if limited and level == "bwrap" else {}
    policy = _policy(assignment, program, [endpoint.port for endpoint in local])

    channel, far_end = socket.socketpair()
    with channel, far_end, Probe(assignment.work_folder.resolve().parent, lab.port) as probe:
        folder = Path(confine.private_folder())
        variables = _home.variables(folder, assignment, program, proxy_port)
        with tempfile.TemporaryFile() as stdin:
            stdin.write(program.stdin)
            stdin.seek(0)
            confined = confine.Confined(
                level,
                policy,
                [*_home.furnish(folder, program, variables), str(far_end.fileno())],
                folder=str(folder),
                environment=confine.environment(str(folder)),
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=[far_end.fileno()],
            )
        stack.enter_context(_output(confined))
        stack.callback(confined.stop)
        far_end.close()
        plan = {
            "command": list(program.command),
            "variables": variables,
            "folder": str(assignment.work_folder),
            "doors": list(doors),
            "canary": probe.canary,
            "decoys": probe.decoys,
        }
        seen, descriptors = _greet(channel, plan, len(doors))
        for descriptor, endpoint in zip(descriptors, doors.values(), strict=False):
            routes[stack.enter_context(socket.socket(fileno=descriptor))] = _relay.to(endpoint)
        if not seen or (seen == b"read" and level != "process"):
            raise _failure(level, confined, "its probe read a private file" if seen else "")
        network = probe.network()
        probe.close()
        if routes:
            stack.enter_context(_relay.relaying(routes))
        channel.sendall(b"go\n")
    return confined, "none" if level == "process" else level, network


def _policy(assignment: qassay.Assignment, program: Program, ports: list[int]) -> confine.Policy:
    declared = [*program.read, *map(Path, _home.certificates(assignment, program).values())]
    readable = _paths.readable(path.absolute() for path in declared)
    return confine.Policy(
        readable=[*readable, *map(str, _python.contents(program.packages).values())],
        writable=[str(assignment.work_folder)],
        hidden=_paths.hidden(assignment, readable),
        network=assignment.network == "open",
        ports=ports,
        general=True,
    )


def _greet(channel: socket.socket, plan: object, doors: int) -> tuple[bytes, list[int]]:
    """What `_entry` made of the canary, and its listeners. Nothing, if it never started."""
    channel.settimeout(_START_TIMEOUT_S)
    with suppress(OSError):
        channel.sendall(json.dumps(plan).encode() + b"\n")
        return socket.recv_fds(channel, 16, doors)[:2]
    return b"", []


def _failure(level: str, confined: confine.Confined, reason: str) -> qassay.MissingError:
    confined.stop()
    printed = _output(confined).read().decode(errors="replace").strip().rpartition("\n")[2]
    return qassay.MissingError(
        f"The isolation level {level} cannot run this agent: {reason or printed}",
        "QASSAY_ISOLATION chooses another; `qassay doctor` lists them.",
    )


def _follow(
    confined: confine.Confined, transcript: Transcript, deadline: float, stop: threading.Event
) -> int | None:
    pipe = _output(confined).fileno()
    watched = select.poll()
    watched.register(pipe, select.POLLIN)
    code = None
    while code is None and time.monotonic() < deadline and not stop.is_set():
        if not watched.poll(_TICK_MS):
            code = confined.process.poll()
        elif data := os.read(pipe, _CHUNK_BYTES):
            transcript.write(data)
        else:
            code = confined.process.wait()  # The keeper holds the pipe to the last.
    confined.stop()
    if watched.poll(0):
        transcript.write(os.read(pipe, _CHUNK_BYTES))
    return code


def _output(confined: confine.Confined) -> IO[bytes]:
    assert confined.process.stdout is not None
    return confined.process.stdout
