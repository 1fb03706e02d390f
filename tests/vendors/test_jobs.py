"""Every vendor's real SDK, through our backend, against that vendor's fake service."""

import time

import attrs
import numpy as np
import pytest
from loopback_service import Fault

from qassay import InputError, Invalid, JobFailed, MissingError
from qassay_kit_gates import Circuits


@pytest.fixture
def single(asymmetric):
    return attrs.evolve(asymmetric, circuits=asymmetric.circuits[:1])


def test_every_shot_has_our_bit_order(connect, run, asymmetric, asymmetric_bits):
    bits = run(connect(), asymmetric)
    assert bits.shape == (2, 100, 6)
    assert (bits == np.array(asymmetric_bits)[:, None]).all()


def test_shots_keep_their_correlations_and_any_part_of_them_is_fair(connect, run):
    text = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[2]; creg c[2];'
    text += "ry(pi/3) q[0]; cx q[0], q[1]; measure q -> c;"
    (bits,) = run(connect(), Circuits(circuits=(text,), shots=2000))
    assert (bits[:, 0] == bits[:, 1]).all()
    # sin²(π/6), within five standard errors.
    assert bits[:1000, 0].mean() == pytest.approx(0.25, abs=0.07)
    assert bits[1000:, 0].mean() == pytest.approx(0.25, abs=0.07)


def test_nothing_is_sent_without_the_opt_in(connect, service):
    with pytest.raises(InputError, match="--live"):
        connect(live=False)
    assert service.requests == []


def test_with_no_device_the_error_says_what_to_type(connect, service, vendor):
    with pytest.raises(InputError, match=f"--backend {vendor}:") as caught:
        connect("")
    assert caught.value.remedy
    assert service.requests == []


def test_a_long_queue_is_waited_out(connect, service, collect, single, asymmetric_bits):
    service.holding = True
    backend = connect(patience_s=0)
    handle = backend.submit(single, 0.0, "job-0001")
    assert [backend.result(handle, single) for _ in range(20)] == [None] * 20
    assert service.count("poll") >= 20
    service.holding = False
    assert (collect(backend, handle, single) == asymmetric_bits[0]).all()
    assert [job.id for job in service.jobs] == [handle]


def test_a_failed_job_gives_the_vendors_reason_without_the_credential(
    connect, service, run, single
):
    service.fate, service.reason = "failed", f"Calibration broke for {service.credential}."
    with pytest.raises(JobFailed, match="Calibration broke") as caught:
        run(connect(), single)
    assert service.credential not in str(caught.value)
    assert len(service.jobs) == 1


def test_a_job_that_the_vendor_cancels_fails_and_the_next_one_runs(connect, service, run, single):
    backend = connect()
    service.fate = "cancelled"
    with pytest.raises(JobFailed, match=r"(?i)cancel"):
        run(backend, single)
    service.fate = "done"
    assert run(backend, single, "job-0002").shape == (1, 100, 6)


def test_cancelling_withdraws_all_that_waits(connect, service, asymmetric):
    service.holding = True
    backend = connect()
    backend.cancel(backend.submit(asymmetric, 0.0, "job-0001"))
    assert {job.state for job in service.jobs} == {"cancelled"}


def test_a_job_that_the_vendor_refuses_fails_and_is_not_sent_again(connect, service, single):
    backend = connect()
    service.faults["send"] = [Fault(400)]
    with pytest.raises(JobFailed, match="refused") as caught:
        backend.submit(single, 0.0, "job-0001")
    assert service.credential not in str(caught.value)
    assert (service.count("send"), service.jobs) == (1, [])


def test_rate_limits_and_outages_only_delay_a_job(connect, service, run, single, asymmetric_bits):
    backend = connect()
    service.faults["send"] = [Fault(429), Fault(429), Fault(503)]
    service.faults["poll"] = [Fault(429), Fault(500), Fault(None), Fault(503)]
    started = time.monotonic()
    assert (run(backend, single) == asymmetric_bits[0]).all()
    assert time.monotonic() - started > 0.01 + 0.02 + 0.04
    assert service.faults["send"] == service.faults["poll"] == []
    assert len(service.jobs) == 1


@pytest.mark.parametrize("status", [502, None])
def test_a_job_whose_acceptance_is_lost_is_not_paid_for_twice(connect, service, single, status):
    backend = connect()
    service.faults["send"] = [Fault(status, carried_out=True)]
    handle = backend.submit(single, 0.0, "job-0001")
    assert [job.id for job in service.jobs] == [handle]


def test_a_bad_credential_fails_at_once(connect, service, monkeypatch):
    wrong = "wrong-credential-5b90c2d7e1f348"
    for name, value in service.environment(wrong).items():
        monkeypatch.setenv(name, value)
    with pytest.raises(MissingError, match="credential") as caught:
        connect()
    assert wrong not in str(caught.value)
    asked = [(request.method, request.path) for request in service.requests]
    assert 0 < len(asked) == len(set(asked))


def test_a_credential_that_is_revoked_later_is_not_tried_again(connect, service, single):
    backend = connect()
    service.faults["send"] = [Fault(403)] * 5
    with pytest.raises(MissingError) as caught:
        backend.submit(single, 0.0, "job-0001")
    assert service.credential not in str(caught.value)
    assert service.count("send") == 1


def test_too_many_shots_are_refused_before_anything_is_sent(connect, service, single):
    circuits, shots = service.too_much
    with pytest.raises(Invalid, match="allows"):
        connect(max_shots=10**9).check(Circuits(circuits=single.circuits * circuits, shots=shots))
    with pytest.raises(Invalid, match="max_shots of 99"):
        connect(max_shots=99, min_shots=1).submit(single, 0.0, "job-0001")
    assert service.count("send") == 0


def test_a_restart_collects_a_logged_handle(connect, service, collect, asymmetric, asymmetric_bits):
    service.holding = True
    handle = connect().submit(asymmetric, 0.0, "job-0001")
    sent = service.count("send")
    service.holding = False
    assert collect(connect(), handle, asymmetric)[:, 0].tolist() == asymmetric_bits
    assert service.count("send") == sent


def test_a_restart_finds_a_job_that_was_sent_but_not_logged(connect, service, asymmetric):
    handle = connect().submit(asymmetric, 0.0, "job-0001")
    paid = len(service.jobs)
    restarted = connect()
    assert restarted.submit(asymmetric, 0.0, "job-0001") == handle
    assert len(service.jobs) == paid
    assert restarted.submit(asymmetric, 0.0, "job-0002") != handle
    assert connect(trial="another-trial").submit(asymmetric, 0.0, "job-0001") != handle
    assert len(service.jobs) == 3 * paid


def test_a_job_that_is_put_off_is_sent_once_even_across_a_restart(
    connect, service, collect, single, asymmetric_bits
):
    service.faults["send"] = [Fault(503, carried_out=True)]
    handle = connect(backoff_s=60).submit(single, 0.0, "job-0001")
    assert handle.startswith("qassay-")
    assert (collect(connect(), handle, single) == asymmetric_bits[0]).all()
    assert len(service.jobs) == 1
