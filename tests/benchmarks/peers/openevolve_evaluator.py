"""The two evaluators that OpenEvolve is given. `WORK` says which, and `SCORES` where to log."""

import json
import math
import os
import runpy
import subprocess
import sys
import time
from pathlib import Path


def point(path):
    return -math.dist(runpy.run_path(path)["build"](), (3, 1))


def w_state(path):
    script = Path(__file__).with_name("w_state_score.py")
    done = subprocess.run([sys.executable, "-P", script, path], capture_output=True, text=True)
    return None if done.returncode else float(done.stdout)


def evaluate(path):
    score = {"point": point, "w_state": w_state}[os.environ["WORK"]](path)
    line = {"program": Path(path).read_text().strip(), "score": score, "at_s": time.monotonic()}
    with Path(os.environ["SCORES"]).open("a") as log:
        log.write(json.dumps(line) + "\n")
    return {"combined_score": -1e9 if score is None else score}
