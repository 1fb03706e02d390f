"""Someone who types a page's examples into one terminal, in an empty folder."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import attrs
from manual_pages import ROOT

GUARD = ROOT / "tests/vendors/guard"
KEEP_STATE = "trap 'env -0 > \"$MANUAL_STATE\"' EXIT"
INHERITED = re.compile(r"PATH|LANG|TMPDIR|CI|OPENBLAS_NUM_THREADS|(PIP|UV|SSL)_\w+")
"""So no key or account of the developer's is in reach."""


@attrs.define
class Step:
    """One example, which the stand-ins adapt before it runs."""

    text: str
    code: int = 0
    variables: dict = attrs.Factory(dict)
    """For this step alone."""
    visit: object = None
    """For a server: a function of its process, which sees it answer and then stops it."""
    checks: list = attrs.Factory(list)
    """Functions of the output, which must be true of it."""
    stack: contextlib.ExitStack = attrs.Factory(contextlib.ExitStack)

    def replace(self, pattern, value):
        self.text = re.sub(pattern, lambda _: str(value), self.text)


class Reader:
    def __init__(self, page, scratch):
        self.page, self.scratch, self.home = page, scratch, scratch / "home"
        self.attempts_to_leave = scratch / "attempts-to-leave.txt"
        self.attempts_to_leave.touch()
        (self.home / "work").mkdir(parents=True)
        self.variables = {k: v for k, v in os.environ.items() if INHERITED.fullmatch(k)} | {
            "HOME": str(self.home),
            "PWD": str(self.home / "work"),
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "PYTHONPATH": str(GUARD),
            "LOOPBACK_ONLY_LOG": str(self.attempts_to_leave),
            "MANUAL_STATE": str(scratch / "state"),
        }

    @property
    def folder(self):
        return Path(self.variables["PWD"])

    def path_with(self, programs):
        return f"{programs}:{self.variables['PATH']}"

    @contextlib.contextmanager
    def start(self, command, **variables):
        process = subprocess.Popen(
            ["bash", "-e", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.variables | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        with process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, command, code=0):
        self.take(Step(command, code))

    def take(self, step):
        """What it exports, and the folder that it changes to, last until the page ends."""
        print("$", step.text)
        command = f"exec {step.text}" if step.visit else f"{KEEP_STATE}\n{step.text}"
        with self.start(command, **step.variables) as process:
            if step.visit:
                step.visit(process)
            output = process.communicate()[0]
        print(output)
        assert process.returncode == step.code, f"exit code {process.returncode}: {step.text}"
        assert "Traceback" not in output
        assert self.attempts_to_leave.read_text() == ""
        for check in step.checks:
            assert check(output), f"it did not do what the page says: {step.text}"
        if not step.visit:
            state = Path(self.variables["MANUAL_STATE"]).read_text().split("\0")[:-1]
            pairs = (entry.split("=", 1) for entry in state)
            self.variables |= {k: v for k, v in pairs if k not in step.variables}


def wait_for(process, pattern):
    for line in process.stdout:
        print(line, end="")
        if found := re.search(pattern, line):
            return found
    raise AssertionError(f"it ended without saying {pattern!r}")
