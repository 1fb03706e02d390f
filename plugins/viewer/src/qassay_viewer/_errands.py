"""Commands that the viewer has started. Each goes on when the page or the viewer closes."""

import itertools
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from typing import IO

import attrs

from qassay import InputError
from qassay_viewer._address import Address
from qassay_viewer._folder import Folder

MAX_OUTPUT_BYTES = 8000
MAX_RUNNING = 16
MAX_REMEMBERED = 200
"""Each holds a file open."""


class TooBusy(InputError):
    pass


@attrs.frozen(kw_only=True)
class Order:
    title: str
    arguments: tuple[str, ...]
    """Of `qassay`, run in the viewer's folder."""
    new_run_in: str = ""
    """Where the command will make a run, to which the page then turns."""


@attrs.frozen
class News:
    title: str
    command: str
    state: str
    output: str
    link: str


@attrs.frozen
class _Errand:
    order: Order
    process: subprocess.Popen[bytes]
    output: IO[bytes]
    earlier_runs: frozenset[str]

    @property
    def ended(self) -> bool:
        return self.process.returncode is not None


class Errands:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._started: dict[str, _Errand] = {}
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()

    def start(self, order: Order) -> str:
        with self._lock:
            ended = [id for id, each in self._started.items() if each.ended]
            # A pause is how room is made.
            room = MAX_RUNNING * (2 if order.arguments[0] == "pause" else 1)
            if len(self._started) - len(ended) >= room:
                raise TooBusy(f"{room} actions are running.", "Wait for one, or pause a search.")
            if len(self._started) >= MAX_REMEMBERED:
                self._started.pop(ended[0]).output.close()
            id = str(next(self._numbers))
            self._started[id] = self._launch(order)
            return id

    def news(self, id: str) -> News | None:
        with self._lock:
            return self._news(self._started[id]) if id in self._started else None

    def _launch(self, order: Order) -> _Errand:
        earlier = frozenset(self._runs(order))
        # A file, since writing to a pipe would end the command once the viewer had gone.
        output = tempfile.TemporaryFile()  # noqa: SIM115
        process = subprocess.Popen(
            # With -P, no file in the viewer's folder can stand in for a module.
            [sys.executable, "-P", "-m", "qassay", *order.arguments],
            cwd=self._folder.root,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        threading.Thread(target=process.wait, daemon=True).start()
        return _Errand(order, process, output, earlier)

    def _news(self, errand: _Errand) -> News:
        code = errand.process.returncode
        descriptor = errand.output.fileno()
        start = max(0, os.fstat(descriptor).st_size - MAX_OUTPUT_BYTES)
        output = os.pread(descriptor, MAX_OUTPUT_BYTES, start).decode(errors="replace")
        made = sorted(set(self._runs(errand.order)) - errand.earlier_runs)
        return News(
            title=errand.order.title,
            command=shlex.join(["qassay", *errand.order.arguments]),
            # 1 is a negative verdict, such as an exploit found: the command did its work.
            state="running" if code is None else "done" if code in (0, 1) else "failed",
            output=self._folder.relative(output.strip()),
            link=Address(made[0]).link() if made else "",
        )

    def _runs(self, order: Order) -> list[str]:
        return self._folder.contents(order.new_run_in).runs if order.new_run_in else []
