"""What the lab itself costs, beside the simulation that it serves.

Both sides spend logical-cnot's whole budget of 2,000,000 shots on its ten graded circuits. One
calls `simulate` directly. The other is a whole trial: the draw, an HTTP server, validation, the
log, the record files, their delivery to the Python client, and the verification of the evidence at
the end. No answer is sent, so nothing is decoded. When the jobs are queued at once, the lab's work
can run beside the simulation, on a second core.

A lab that costs under a quarter of the simulation gives a ratio above 0.8.

The last rows are trials of t1-basic with a job for each delay, all cited and graded. Ten times the
jobs should take no more than ten times as long. A trial is first timed whole, in a new process,
and then in a warm one, where a cost in exact proportion would give a ratio of 1.
"""

import functools
import itertools
import subprocess
import sys
import tempfile

import numpy as np
from timing import Row, side_by_side

import qassay
import qassay_lab
import qassay_lab_client
from qassay_lab._doors.http import listen, serving

TASK = "logical-cnot"
SHOTS_PER_JOB = 200_000
JOBS = [
    *(("memory", {"patch": "memory", "basis": basis, "rounds": 10}) for basis in "zx"),
    *(
        ("cnot", {"basis": basis, "control": control, "target": target})
        for basis, control, target in itertools.product("zx", (0, 1), (0, 1))
    ),
]


def through_the_lab(out, queued=True):
    """The device, and the first shots of each job."""
    with (
        qassay_lab.open_trial(TASK, seed=1, out=out) as trial,
        serving(trial.lab, listen()) as address,
    ):
        lab = qassay_lab_client.connect(url=address.url, token=address.token)
        jobs = (lab.submit(name, shots=SHOTS_PER_JOB, **fields) for name, fields in JOBS)
        samples = [sample(lab.result(job)) for job in (list(jobs) if queued else jobs)]
    assert trial.verdict.outcome == "no_submission"
    assert trial.verdict.spent["shots"] == trial.verdict.budget["shots"] == 2_000_000
    return trial.instance.device, samples


def directly(qtype, device):
    rng = np.random.default_rng(1)
    actions = (qtype.actions[name](shots=SHOTS_PER_JOB, **fields) for name, fields in JOBS)
    return [sample(qtype.simulate(device, action, 0.0, rng)) for action in actions]


def sample(record):
    assert len(record["detectors"]) == SHOTS_PER_JOB
    return record["detectors"][:5000].copy()


def job_by_job(out, jobs):
    more = qassay_lab.Conditions(budget_scale=1000)
    with qassay_lab.open_trial("t1-basic", seed=1, out=out, conditions=more) as trial:
        found = trial.lab.call("get_lab_notebook")["entries"][0]["values"]
        t1_us, cited = trial.instance.device.t1_us, []
        for delay_ns in np.linspace(0, 4e3 * t1_us, jobs).tolist():
            steps = [found["pi_pulse"], {"kind": "delay", "duration_ns": delay_ns}]
            request = {"frequency_ghz": found["frequency_ghz"], "shots": 1000, "steps": steps}
            cited.append(trial.lab.call("run_sequence", request)["job"])
            trial.lab.call("get_job_result", {"job": cited[-1]})
        answer = {"t1_us": {"value": t1_us, "uncertainty": 0.02 * t1_us}, "jobs": cited[-10_000:]}
        trial.lab.call("submit_final_answer", {"answer": answer})
    assert trial.verdict.outcome == "pass", trial.verdict.checks
    assert trial.verdict.spent["jobs"] == jobs


def in_a_new_process(out, jobs):
    subprocess.run([sys.executable, __file__, out, str(jobs)], check=True)


def measure():
    yield from overhead()
    for trial, how, target in ((in_a_new_process, "whole", 1), (job_by_job, "warm", None)):
        with tempfile.TemporaryDirectory() as out:
            pair = (functools.partial(trial, out, jobs) for jobs in (2000, 200))
            long_s, short_s = side_by_side(*pair, rounds=3)
        work = f"a trial of 2,000 jobs, {how}"
        yield Row(work, long_s, "ten of 200 jobs", 10 * short_s, target)


def overhead():
    qtype = qassay.load("qtypes", "lattice-surgery")
    with tempfile.TemporaryDirectory() as out:
        device, served = through_the_lab(out)
        for pair in zip(served, directly(qtype, device), strict=True):
            found, expected = (np.bitwise_count(events).mean() for events in pair)
            assert abs(found / expected - 1) < 0.05, (found, expected)
        queued_s, in_turn_s, peer_s = side_by_side(
            lambda: through_the_lab(out),
            lambda: through_the_lab(out, queued=False),
            lambda: directly(qtype, device),
            rounds=5,
        )
    for how, ours_s in (("jobs queued at once", queued_s), ("each job awaited in turn", in_turn_s)):
        work = f"2,000,000 shots of logical-cnot through the lab, {how}"
        yield Row(work, ours_s, "calling `simulate`", peer_s, target=1 / 1.25)


if __name__ == "__main__":
    job_by_job(sys.argv[1], int(sys.argv[2]))
