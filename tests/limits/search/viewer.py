"""A viewer of the current folder, asked for far too much."""

import http.client
import json
import subprocess
import threading
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
from outcomes import finish, note

from qassay import Record
from qassay_viewer import _errands, _folder
from qassay_viewer._address import Address
from qassay_viewer._lab.records import plots_of
from qassay_viewer._pages import content
from qassay_viewer._search.diagram import diagram_of
from qassay_viewer._search.source import listing
from qassay_viewer._server import listen, server_for
from qassay_viewer._site import Site
from qassay_viewer._wording import data

with Path("huge.npy").open("wb") as file:
    file.truncate(8 * 2**30)
Path("run").mkdir()
Path("run/run.json").touch()
folder, listener = _folder.Folder("."), listen(0)
port = listener.getsockname()[1]
server = server_for(Site(folder, live=True), "token")
threading.Thread(target=server.run, args=([listener],), daemon=True).start()


def ask(route, body=None):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    headers = {"Origin": f"http://127.0.0.1:{port}"}
    connection.request("POST" if body else "GET", f"/token/{route}", body, headers)
    response = connection.getresponse()
    return response.status, json.loads(response.read())


def act(action, **wish):
    return ask("actions", json.dumps({"action": action, **wish}))


note("request", ask("actions", b" " * 2**26))
note("nested request", ask("actions", b"[" * 2**19)[0])
TARGET = {"evaluator.config.target.kind": "vector", "evaluator.config.target.file": "huge.npy"}
note("data file", act("discover", id="w-state", fields=TARGET))

# Commands that wait stand in for searches, which would take minutes.
started, popen = [], subprocess.Popen


def waiting(_, **options):
    options["stdout"].write(b"x" * 2**18)
    options["stdout"].flush()
    started.append(popen(["sleep", "600"], **options))
    return started[-1]


with mock.patch.object(_errands.subprocess, "Popen", waiting):
    try:
        note("running", Counter(act("confirm", at="run")[0] for _ in range(200)))
        note("pauses", Counter(act("pause", at="run")[0] for _ in range(200)))
        note("output", len(ask("actions/1")[1]["output"]))
        for _ in range(400):
            for process in started:
                process.kill()
                process.wait()
            newest = act("confirm", at="run")[1]["id"]
        note("remembered", sum(ask(f"actions/{n + 1}")[0] == 200 for n in range(int(newest))))
    finally:
        for process in started:
            process.kill()

for number in range(1000):
    Path(f"many/{number}").mkdir(parents=True)
with mock.patch.object(_folder, "MAX_FOLDERS", 100):
    note("folders", _folder.Folder("many").contents().problems)
note("most folders", _folder.MAX_FOLDERS)

Path("trial").mkdir()
Path("trial/evidence.jsonl").touch()
with Path("trial/transcript.txt").open("wb") as file:
    file.write(b"a" * 2**21)
    file.seek(8 * 2**30)
    file.write(b"z" * 2**21)
note("transcript", len(content(Site(folder, live=True), Address("trial", "transcript"))))

diagram = diagram_of({"stim": "H " + " ".join(map(str, range(500_000)))})
note("diagram", diagram.note)
lines = listing("#" * 500_000 + "\n" * 500_000 + "0")
note("listing", [len(lines), max(len(line.html) for line in lines) < 1100])
note("details", len(data({str(key): [0] * 100 for key in range(20_000)})))
shots = Record({"i": np.random.default_rng(0).random(10_000_000)}, {"i": ("shot",)})
note("plots", len(json.dumps(plots_of(shots))))
finish()
