"""What is settled before a trial begins, and before a job is charged."""

import pytest

from qassay import InputError, Invalid, MissingError
from qassay_kit_gates import Circuits


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"live": False}, "Add --live to allow up to 20,000 shots"),
        ({"target": " "}, "For example toy:one"),
        ({"action": dict}, "some-qtype has actions of another kind"),
        ({"max_shots": 0}, "--backend-option max_shots"),
        ({"live": False, "min_shots": 500}, "in at most 40 circuits"),
        ({"min_shots": 10**6}, "less than min_shots"),
        ({"max_shot": 5}, "max_shots"),
    ],
)
def test_bad_usage_is_refused_before_any_contact(connect, toy, arguments, said):
    with pytest.raises(InputError, match=said):
        connect(**arguments)
    assert toy.calls == []


def test_a_machine_that_is_smaller_than_the_tasks_device_is_refused_up_front(connect):
    with pytest.raises(InputError, match="has 4 qubits, and toy:one has 3"):
        connect(qubits=4)


def test_a_credential_given_as_an_option_is_refused_and_not_repeated(connect):
    with pytest.raises(InputError) as caught:
        connect(token="sesame")
    assert "sesame" not in str(caught.value)


def test_a_local_fake_needs_no_opt_in_and_has_no_hidden_truth(connect):
    backend = connect("fake", live=False, max_shots=77)
    assert (backend.live, backend.source, backend.max_shots) == (True, "a toy", 77)


def test_a_bad_credential_is_tried_once_and_exits_with_3(connect, toy, http_error):
    toy.errors["connect"] = [http_error(401, f"bad key {toy.key}")]
    with pytest.raises(MissingError, match=r"bad key \[hidden\]\nSet TOY_KEY") as caught:
        connect()
    assert (caught.value.exit_code, toy.count("connect")) == (3, 1)
    assert caught.value.__suppress_context__


def test_with_no_network_a_login_gives_up_within_seconds(connect, toy, pauses):
    toy.errors["connect"] = [ConnectionError("no route")] * 100
    with pytest.raises(MissingError, match="no route"):
        connect()
    assert pauses == [1, 2, 4]


def test_a_missing_sdk_is_named(connect, toy):
    toy.errors["connect"] = [ModuleNotFoundError("No module named 'toy_sdk'")]
    with pytest.raises(MissingError, match=r"(?s)toy_sdk.*qassay\[toy\]"):
        connect()


@pytest.mark.parametrize(
    ("widths", "shots", "said"),
    [
        ([1], 1001, "toy:one allows 2 to 1,000"),
        ([1], 1, "toy:one allows 2 to 1,000"),
        ([1, 1], 751, "toy:one allows 1,500 in one job"),
        ([1] * 5, 601, "max_shots of 3,000"),
        ([1, 4], 10, r"circuits\[1\]: it has 4 qubits, and toy:one has 3"),
    ],
)
def test_a_job_over_a_limit_is_refused(connect, toy, job, widths, shots, said):
    backend = connect(max_shots=3000)
    backend.check(job(3, 3, 3, 3, shots=750))
    with pytest.raises(Invalid, match=said):
        backend.check(job(*widths, shots=shots))
    with pytest.raises(Invalid, match=said):
        backend.submit(job(*widths, shots=shots), 0.0, "job-0001")
    assert toy.jobs == {}


def test_a_circuit_that_measures_nothing_is_not_paid_for(connect):
    with pytest.raises(Invalid, match="measures nothing"):
        connect().check(Circuits(circuits=("OPENQASM 2.0; qreg q[1]; creg c[1];",), shots=10))
