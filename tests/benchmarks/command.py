"""Runs the installed program, and measures the process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Done:
    result: Any
    wall_s: float
    peak_mb: float
    """Of the process, or of the largest child that it waited for."""


def qassay(*arguments):
    command = [Path(sys.executable).with_name("qassay"), *map(str, arguments), "--json"]
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors) as process:
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        errors.seek(0)
        assert status == 0, (arguments, printed[-2000:], errors.read()[-2000:])
    return Done(json.loads(printed), wall_s, usage.ru_maxrss / 1024)
