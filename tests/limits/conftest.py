"""Every row of docs/limits.md is a `limit` mark on a test here, which goes past it under a cap."""

import os
import resource
import subprocess
import sys

import pytest

MEMORY_BYTES = 2 * 2**30
CPU_S = 30
"""Far above what a refusal takes, and far below what the work that it refuses would."""


def _cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_S, CPU_S))


@pytest.fixture
def capped(tmp_path):
    """Run `qassay ARGUMENTS` under the caps, in `tmp_path`, and return all that it printed.

    With `script=True`, the first argument is a Python file to run in its place.
    """

    def run(*arguments, code=2, script=False, stdin=""):
        done = subprocess.run(
            [sys.executable, *([] if script else ["-m", "qassay"]), *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ,
            input=stdin,
            capture_output=True,
            text=True,
            preexec_fn=_cap,
        )
        printed = done.stdout + done.stderr
        assert done.returncode == code, printed[-3000:]
        assert "Traceback" not in done.stderr
        assert "MemoryError" not in printed
        return printed

    return run
