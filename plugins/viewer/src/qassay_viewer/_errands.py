"""Commands that the viewer has started. Each goes on when the page or the viewer closes."""

import os
import shlex
import subprocess
import sys
import tempfile
import threading
from typing import IO

import attrs

from qassay_viewer._address import Address
from qassay_viewer._folder import Folder

MAX_OUTPUT_BYTES = 8000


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


class Errands:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._started: list[_Errand] = []
        self._lock = threading.Lock()

    def start(self, order: Order) -> int:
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
        with self._lock:
            self._started.append(_Errand(order, process, output, earlier))
            return len(self._started) - 1

    def news(self, number: int) -> News | None:
        if number >= len(self._started):
            return None
        errand = self._started[number]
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
