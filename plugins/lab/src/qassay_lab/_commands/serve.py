"""Serve a task's lab over MCP, for your own agent or notebook."""

import shlex
import signal
import threading
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any, Unpack

import click

import qassay
from qassay import AgentReport, hookimpl
from qassay.terminal import json_option, say, show_json
from qassay_lab._commands.shared import (
    minutes_option,
    out_option,
    report,
    rig_options,
    seed_option,
)
from qassay_lab._doors.http import Address, listen, serving
from qassay_lab._doors.shared_folder import sharing
from qassay_lab._lab import LabServer
from qassay_lab._rig import Rig, RigOptions
from qassay_lab._trial import EXTERNAL, opened
from qassay_lab_client import ADDRESS_FILE


@click.command()
@click.argument("task", required=False)
@click.option("--qtype", help="In place of a task: serve this qtype, as given by --device.")
@click.option("--http", is_flag=True, help="Serve on loopback HTTP, not on stdin and stdout.")
@click.option("--port", type=click.IntRange(0, 65535), help="The HTTP port; by default a free one.")
@click.option(
    "--no-token",
    is_flag=True,
    help="Serve on HTTP to every process on this machine, as suits a container.",
)
@click.option(
    "--work-folder",
    type=click.Path(exists=True, file_okay=False, writable=True, resolve_path=True, path_type=Path),
    help="Exchange files with the agent in this folder, not in one inside the trial's.",
)
@rig_options
@seed_option
@out_option
@minutes_option
@json_option
def serve(
    task: str | None,
    qtype: str | None,
    http: bool,
    port: int | None,
    no_token: bool,
    work_folder: Path | None,
    seed: int | None,
    out: Path,
    minutes: float,
    as_json: bool,
    **rig: Unpack[RigOptions],
) -> None:
    """Open a lab for TASK, and grade the trial when the client leaves or on Ctrl-C.

    On stdio the verdict goes to stderr, because stdout carries the protocol.
    """
    runs_on = Rig(**rig)
    if task and not qtype:
        setup = runs_on.setup_of_task(task, seed, None)
    elif qtype and not task:
        setup = runs_on.setup_of_device(qtype, seed)
    else:
        raise click.UsageError("Name either a TASK, or a --qtype with its --device FILE.")
    if work_folder and out.resolve().is_relative_to(work_folder):
        raise qassay.InputError(
            f"The evidence would be kept in {out}, inside the agent's work folder.",
            "Name a folder outside it with --out.",
        )
    listener = listen(port or 0) if http or no_token or port is not None else None
    # A queue, because `put` is safe inside a signal handler. Harnesses send several signals in
    # quick succession, and none of them may cut the closing of the trial short.
    endings: SimpleQueue[str] = SimpleQueue()
    usual = _end_on_signals(endings, live=rig["live"])
    with (
        opened(setup, agent=EXTERNAL, rig=runs_on, out=out) as trial,
        sharing(trial.work_folder, work_folder) as folder,
    ):
        say(f"Work folder: {folder}", err=True)
        if not trial.awaits_agent:
            say("The agent had already left, so only the grading remains.", err=True)
        elif listener:
            with serving(trial.lab, listener, with_token=not no_token) as address:
                trial.report = AgentReport(ending=_over_http(address, folder, endings, minutes))
        else:
            threading.Thread(target=_over_stdio, args=(trial.lab, endings), daemon=True).start()
            trial.report = AgentReport(ending=_wait(endings, minutes))
        if rig["live"]:  # the grader's own jobs may wait in a queue for hours
            for number, handler in usual.items():
                signal.signal(number, handler)
    if task:
        report(trial.verdict, as_json, err=listener is None)
    if as_json:
        show_json({"qtype": qtype, "directory": trial.folder}, err=listener is None)
    else:
        flags = f"--qtype {qtype} --backend replay --recording {shlex.quote(str(trial.folder))}"
        say(f"Serve its records again: qassay serve {flags}", err=listener is None)


def _end_on_signals(endings: SimpleQueue[str], live: bool) -> dict[int, Any]:
    """Returns the usual handlers. When live, SIGTERM and SIGHUP keep theirs and suspend it."""
    numbers = [signal.SIGINT] if live else [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
    heard = (n for n in numbers if n != signal.SIGHUP or signal.getsignal(n) != signal.SIG_IGN)
    return {number: signal.signal(number, lambda *_: endings.put("finished")) for number in heard}


def _over_http(address: Address, folder: Path, endings: SimpleQueue[str], minutes: float) -> str:
    file = folder / ADDRESS_FILE
    file.unlink(missing_ok=True)
    file.touch(0o600, exist_ok=False)  # the token is for this user alone
    file.write_text(qassay.to_json(address), encoding="utf-8")
    say(f"MCP: {address.url}", err=True)
    if address.token:
        say(f"Header: Authorization: Bearer {address.token}", err=True)
    say(f"Python: lab = qassay_lab_client.connect({str(folder)!r})", err=True)
    say("Press Ctrl-C to end the trial.", err=True)
    ending = _wait(endings, minutes)
    with suppress(OSError):  # whatever the agent has put there must not spoil the trial
        file.unlink()
    return ending


def _over_stdio(lab: LabServer, endings: SimpleQueue[str]) -> None:
    try:
        from qassay_lab._doors.mcp import serve_stdio

        serve_stdio(lab)
    except* BrokenPipeError:
        pass  # the client left without reading its last reply
    except* Exception as errors:  # noqa: BLE001
        lab.fault(errors.exceptions[0])
    finally:
        endings.put("finished")


def _wait(endings: SimpleQueue[str], minutes: float) -> str:
    try:
        return endings.get(timeout=60 * minutes)
    except Empty:
        return "reached the time limit"


@hookimpl
def qassay_command() -> click.Command:
    return serve
