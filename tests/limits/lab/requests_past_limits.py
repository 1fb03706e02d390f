"""Goes far past each limit of an open lab, and prints what it is told, by case."""

import contextlib
import http.client
import json
import os
import socket
from unittest.mock import patch
from urllib.parse import urlsplit

import qassay_lab_client
from qassay_lab import Refused, open_trial
from qassay_lab._budget import Budget
from qassay_lab._doors.http import listen, serving

SUBMIT = "submit_final_answer"
os.fsync = lambda descriptor: None  # thousands of entries, whose durability is not the subject
told = {}


def repeat(case, times, act):
    """Keep how often it worked, and the last refusal."""
    worked, reason = 0, ""
    for _ in range(times):
        try:
            act()
            worked += 1
        except (Refused, qassay_lab_client.Refused) as refusal:
            reason = str(refusal)
    told[case] = [worked, reason]


def post(address, path, body, length):
    headers = {
        "Authorization": f"Bearer {address.token}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "Content-Length": str(length),
    }
    with contextlib.closing(http.client.HTTPConnection(urlsplit(address.url).netloc)) as connection:
        connection.request("POST", path, body, headers)
        return connection.getresponse().status


def over_http(lab):
    with serving(lab, listen()) as address:
        client = qassay_lab_client.connect(url=address.url, token=address.token)
        told["huge request"] = [post(address, path, "", 2**40) for path in ("/mcp", "/mcp/call")]
        told["deep request"] = [
            post(address, path, "[" * 10**6, 10**6) for path in ("/mcp", "/mcp/call")
        ]
        repeat("huge answer", 1, lambda: client.answer({"jobs": ["x" * 10**8]}))
        with contextlib.ExitStack() as idle:
            place = urlsplit(address.url)
            for _ in range(400):
                idle.enter_context(socket.create_connection((place.hostname, place.port)))
            repeat("connections", 1, client.budget)


with open_trial("coin-bias") as trial:
    call = trial.lab.call
    over_http(trial.lab)
    repeat("long note", 1, lambda: call("add_notebook_entry", {"text": "x" * 10**8}))
    repeat("long wait", 1, lambda: call("get_job_result", {"job": "job-0001", "wait_s": 1e9}))
    file = trial.work_folder / "answer.json"
    with file.open("wb") as stream:
        stream.truncate(2**40)
    repeat("huge file", 1, lambda: call(SUBMIT, {"answer_file": file.name}))
    file.write_text("[" * 10**6)
    repeat("deep file", 1, lambda: call(SUBMIT, {"answer_file": file.name}))
    repeat("long entry", 1, lambda: call(SUBMIT, {"answer": {"value": 1, "jobs": ["x" * 10**8]}}))
    repeat("notes", 5000, lambda: call("add_notebook_entry", {"text": "x" * 100}))
    repeat("answers", 5000, lambda: call(SUBMIT, {"answer": {"value": 99}}))
    job = call("run_toss", {"shots": 100_000})["job"]
    replies = [call("get_lab_notebook"), call("get_job_result", {"job": job})]
    told["reply bytes"] = [len(json.dumps(reply)) for reply in replies]
told["outcome"] = trial.verdict.outcome
with (trial.folder / "evidence.jsonl").open() as log:
    kinds = [json.loads(line)["kind"] for line in log]
told["logged refusals"] = [kinds.count("refused"), kinds.count("answer_refused")]

with open_trial("coin-bias") as trial:
    large = {"answer": {"value": 1, "jobs": ["x" * 8 * 10**6]}}
    # Any text may be cited, and the disk is spared a quarter of a gigabyte.
    with patch("toy_coin.Guess.admit", return_value=()), patch("qassay_lab._log.Log.append"):
        repeat("bytes of answers", 50, lambda: trial.lab.call(SUBMIT, large))

budget = Budget({}, has_device=True)
repeat("jobs", 200_000, lambda: budget.charge({"jobs": 1}))
print(json.dumps(told))
