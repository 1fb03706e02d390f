"""Handing jobs over once, and collecting them through trouble."""

import contextlib
import random
import re
import time

import numpy as np
import pytest

from qassay import JobFailed, MissingError, QassayError

KEY = "job-0001"


def collect(backend, handle, action):
    while (record := backend.result(handle, action)) is None:
        time.sleep(1)
    return record


def test_a_large_job_is_split_and_put_together_in_order(connect, toy, job):
    backend, action = connect(), job(1, 3, 2, 1, 2)
    handle = backend.submit(action, 0.0, KEY)
    assert handle == "id0,id1,id2"
    assert all(re.fullmatch(r"[a-z0-9-]{1,63}", tag) for tag in toy.jobs)
    toy.waiting = {"id1"}
    assert backend.result(handle, action) is None
    toy.waiting = set()
    bits = backend.result(handle, action)["bits"]
    assert bits.shape == (5, 10, 3)
    assert bits[:, 0].sum(axis=1).tolist() == [1, 3, 2, 1, 2]
    assert toy.calls.count(("fetch", "id0")) == 1


@pytest.mark.parametrize("seed", range(20))
def test_no_mix_of_outages_and_crashes_sends_a_part_twice(connect, toy, job, http_error, seed):
    rng = random.Random(seed)
    mishaps = [None, None, http_error(429), http_error(502), TimeoutError(), KeyboardInterrupt()]
    for method in ["find", "send", "acknowledge"]:
        toy.errors[method] = rng.choices(mishaps, k=4)
    action, handle, record = job(1, 1, 1, 1, 1), None, None
    while record is None:
        with contextlib.suppress(KeyboardInterrupt):
            backend = connect(patience_s=10**4)
            handle = handle or backend.submit(action, 0.0, KEY)
            record = collect(backend, handle, action)
    assert [job_id for method, job_id in toy.calls if method == "fetch"] == ["id0", "id1", "id2"]
    assert toy.count("acknowledge") == 3


def test_trials_with_no_name_share_no_job(connect, job):
    assert connect(trial="").submit(job(1), 0.0, KEY) != connect(trial="").submit(job(1), 0.0, KEY)


def test_pauses_double_up_to_a_limit_and_heed_the_vendor(connect, toy, job, http_error):
    toy.errors["send"] = [http_error(429, **{"Retry-After": "7"})] + [http_error(503)] * 7
    backend = connect()
    collect(backend, backend.submit(job(1), 0.0, KEY), job(1))
    assert np.diff(toy.times["send"]).tolist() == [7, 2, 4, 8, 16, 32, 60, 60]


def test_an_outage_leaves_the_lab_free_to_stop_and_withdraw(connect, toy, job, http_error, pauses):
    toy.errors["acknowledge"] = [None, http_error(503)]
    toy.errors["find"] = [None, None] + [http_error(503)] * 2
    backend, action = connect(), job(1, 1, 1, 1, 1)
    handle = backend.submit(action, 0.0, KEY)
    assert backend.result(handle, action) is None
    assert sum(pauses) <= 5
    assert handle.split(",")[:2] == ["id0", list(toy.jobs)[1]]
    backend.cancel(handle)
    assert [job_id for method, job_id in toy.calls if method == "cancel"] == ["id0", "id1"]
    assert len(toy.jobs) == 2


def test_an_error_that_the_sdk_wraps_keeps_its_meaning(connect, toy, job, http_error):
    wrapped = RuntimeError("Failed to run")
    wrapped.__context__ = http_error(429)
    toy.errors["send"] = [wrapped]
    assert connect().submit(job(1), 0.0, KEY) == "id0"


def test_a_job_that_may_have_arrived_is_a_fault_that_gives_its_tag(connect, toy, job, pauses):
    toy.errors["acknowledge"] = [TimeoutError()]
    toy.errors["find"] = [None] + [TimeoutError()] * 100
    backend = connect(patience_s=20)
    with pytest.raises(QassayError) as caught:
        collect(backend, backend.submit(job(1), 0.0, KEY), job(1))
    assert next(iter(toy.jobs)) in caught.value.remedy
    assert sum(pauses) <= 20


def test_when_one_part_is_refused_the_others_are_withdrawn(connect, toy, job, http_error):
    toy.errors["send"] = [None, http_error(400, "too deep")]
    with pytest.raises(JobFailed, match="too deep"):
        connect().submit(job(1, 1, 1), 0.0, KEY)
    assert toy.calls[-1] == ("cancel", "id0")


def test_when_one_part_fails_those_that_wait_are_withdrawn(connect, toy, job, http_error):
    backend, action = connect(), job(1, 1, 1, 1, 1)
    handle = backend.submit(action, 0.0, KEY)
    toy.errors["fetch"] = [None, JobFailed(f"lost by {toy.key}")]
    toy.errors["cancel"] = [http_error(409)]
    with pytest.raises(JobFailed, match=r"lost by \[hidden\]"):
        backend.result(handle, action)
    assert toy.calls[-2:] == [("cancel", "id1"), ("cancel", "id2")]


def test_a_day_of_outage_does_not_lose_a_job_or_flood_the_vendor(connect, toy, job, http_error):
    backend, action = connect(), job(1)
    handle = backend.submit(action, 0.0, KEY)
    toy.errors["fetch"] = [http_error(503)] * 24 * 60
    while backend.result(handle, action) is None:
        time.sleep(30)
    assert time.monotonic() > 23 * 3600
    assert toy.count("cancel") == 0


def test_a_job_that_is_not_listed_at_first_is_asked_for_again(connect, toy, job, http_error):
    backend, action = connect(), job(1)
    handle = backend.submit(action, 0.0, KEY)
    toy.errors["fetch"] = [http_error(404), KeyError("status")]
    assert collect(backend, handle, action)["bits"].shape == (1, 10, 1)


@pytest.mark.parametrize(
    ("status", "kind", "polls"), [(404, QassayError, 8), (401, MissingError, 1)]
)
def test_a_job_that_cannot_be_read_is_left_with_the_vendor(
    connect, toy, job, http_error, status, kind, polls
):
    backend, action = connect(), job(1)
    handle = backend.submit(action, 0.0, KEY)
    token = "eyJhbGciOi.eyJpYXQ.c2ln"
    toy.errors["fetch"] = [http_error(status, f"{toy.key} {token}")] * 100
    for _ in range(polls - 1):
        assert backend.result(handle, action) is None
        time.sleep(60)
    with pytest.raises(kind, match=r"(?s)\[hidden\] \[hidden\].*console has the job id0"):
        backend.result(handle, action)
    assert toy.count("cancel") == 0


def test_fewer_shots_than_were_asked_for_fail_the_job(connect, toy, job):
    backend, action = connect(), job(2)
    toy.lost_shots = 1
    with pytest.raises(JobFailed, match=r"\(9, 2\).*\(10, 2\)"):
        backend.result(backend.submit(action, 0.0, KEY), action)
