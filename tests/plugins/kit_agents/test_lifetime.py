import fcntl
import io
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qassay_kit_agents import Program, run
from qassay_kit_agents._transcript import Transcript


def leave_a_daemon(stay):
    """The daemon holds a lock for as long as it lives."""
    import fcntl
    import os
    import pathlib
    import signal
    import time

    if os.fork() == 0:
        os.setsid()
        if os.fork():
            os._exit(0)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        fcntl.flock(os.open("lock", os.O_CREAT | os.O_RDWR), fcntl.LOCK_EX)
        pathlib.Path("ready").touch()
        time.sleep(300)
    while stay or not pathlib.Path("ready").exists():
        time.sleep(0.01)


def daemon_lives(folder):
    with (folder / "lock").open() as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def test_a_daemon_ends_with_the_program(agent, any_level):
    agent(leave_a_daemon, False)
    assert not daemon_lives(agent.assignment.work_folder)


def test_everything_ends_when_another_thread_says_stop(agent, any_level):
    folder, stop = agent.assignment.work_folder, threading.Event()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, agent.assignment, agent.program(leave_a_daemon, True), stop=stop)
        until((folder / "ready").exists)
        lived = daemon_lives(folder)
        stop.set()
    assert lived
    assert running.result().report().ending == "was stopped"
    assert not daemon_lives(folder)


def test_the_time_limit_ends_a_program_that_never_stops_printing(agent, level):
    assignment = agent.but(time_limit_s=1).assignment
    ending = run(assignment, Program(command=["yes"], max_output_bytes=1000))
    assert (ending.code, ending.report().ending) == (None, "reached the time limit")
    assert assignment.transcript.stat().st_size < 1100
    assert b"bytes left out" in assignment.transcript.read_bytes()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill-9"])
def test_everything_ends_with_qassay(cli, agent, level, number):
    script = cli.folder / "daemon.py"
    script.write_text(agent.program(leave_a_daemon, True).command[-1])
    options = ("--command", "python daemon.py", "--option", "copy=[daemon.py]")
    with cli.start("run", "coin-bias", "--agent", "command", *options) as qassay:
        try:
            folder = until(lambda: list(cli.folder.glob("trials/*/work/ready")))[0].parent
            assert daemon_lives(folder)
        finally:
            os.kill(qassay.pid, number)
            qassay.communicate()
    assert qassay.returncode == (130 if number == signal.SIGINT else -number)
    until(lambda: not daemon_lives(folder))


def test_input_output_and_the_exit_code_come_through(assignment, level):
    program = Program(command=["sh", "-c", "cat; echo ' key' >&2; exit 3"], stdin=b"a" * 200_000)
    assert run(assignment, program).report().ending == "exited with code 3"
    assert run(assignment, Program(command=["no-such-program"])).code == 127
    printed = assignment.transcript.read_bytes()
    assert printed.startswith(b"a" * 200_000 + b" key\nno-such-program: ")


@given(
    pieces=st.lists(st.sampled_from([b"s3cret", b"s3c", b"ret", b"x" * 9, b"\n"]), max_size=30),
    step=st.integers(1, 20),
    most=st.sampled_from([8, 40, 1000]),
)
def test_a_transcript_is_the_masked_output_or_its_two_ends(pieces, step, most):
    output, stream = b"".join(pieces), io.BytesIO()
    transcript = Transcript(stream, most, ["s3cret", ""])
    for start in range(0, len(output), step):
        transcript.write(output[start : start + step])
    transcript.finish()
    expected = output.replace(b"s3cret", b"[hidden]")
    if (excess := len(expected) - most) > 0:
        gap = f"\n[{excess} bytes left out]\n".encode()
        expected = expected[: most * 3 // 4] + gap + expected[-most // 4 :]
    assert stream.getvalue() == expected
