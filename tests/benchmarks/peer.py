"""Calls a script of `peers/` in the environment that `make bench` made for its peer."""

import json
import subprocess
from pathlib import Path

HERE = Path(__file__).parent


def python_of(peer):
    return HERE.parents[1] / f".venv-bench-{peer}/bin/python"


def ask(peer, script, **job):
    command = [python_of(peer), "-P", HERE / "peers" / script]
    done = subprocess.run(command, input=json.dumps(job), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout.splitlines()[-1])
