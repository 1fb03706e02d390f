"""What is particular to IBM."""

import json

import numpy as np
import pytest
from loopback_service import Fault

from qassay import InputError, Invalid, MissingError
from qassay_kit_gates import Circuits
from qassay_lab import run_trial

HEAD = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; creg c[3];'


@pytest.fixture
def vendor():
    return "ibm"


@pytest.fixture
def sent(service):
    from fake_ibm import circuits_of

    return lambda: circuits_of(service.jobs[-1].payload)[0]


@pytest.fixture
def account_file(service, monkeypatch):
    """No account in the environment. The SDK settles where its file is when it is imported."""
    file = service.home / "qiskit-ibm.json"
    name = "qiskit_ibm_runtime.accounts.management._DEFAULT_ACCOUNT_CONFIG_JSON_FILE"
    monkeypatch.setattr(name, str(file))
    monkeypatch.delenv("QISKIT_IBM_TOKEN")
    return file


def job(gates, shots=50):
    return Circuits(circuits=(f"{HEAD} {gates} measure q -> c;",), shots=shots)


def test_a_fake_device_needs_no_opt_in_and_keeps_the_bit_order_under_its_noise(
    connect, service, collect, asymmetric, asymmetric_bits
):
    backend = connect("Fake_Manila", live=False)
    assert "fake" in backend.source
    asymmetric = Circuits(circuits=asymmetric.circuits, shots=1000)
    handle = backend.submit(asymmetric, 0.0, "job-0001")
    means = collect(connect("fake_manila", live=False), handle, asymmetric).mean(axis=1)
    assert 0 < abs(means - asymmetric_bits).max() < 0.25
    assert service.requests == []


def test_a_fake_device_misreads_as_its_calibration_says(connect, run):
    from fake_ibm import PROPERTIES

    errors = [
        next(entry["value"] for entry in qubit if entry["name"] == "readout_error")
        for qubit in PROPERTIES["qubits"][:3]
    ]
    (bits,) = run(connect("fake_manila"), job("", shots=20_000))
    assert bits.mean(axis=0) == pytest.approx(errors, abs=0.01)


def test_bell_basic_passes_on_a_fake_device(tmp_path):
    verdict = run_trial("bell-basic", seed=1, out=tmp_path, backend="ibm:fake_manila")
    assert verdict.outcome == "pass"
    assert 0.8 < verdict.metrics["fidelity"].value < 0.97


def test_an_unknown_device_gets_the_names_that_exist(connect):
    with pytest.raises(InputError, match="Did you mean fake_manila"):
        connect("fake_manilla", live=False)
    with pytest.raises(InputError, match="It has ibm:ibm_loopback"):
        connect("ibm_elsewhere")


def test_gates_that_undo_each_other_are_all_sent(connect, run, sent):
    run(connect(), job("x q[0]; x q[0]; id q[2]; cx q[0], q[1]; cx q[0], q[1]; cx q[0], q[1];"))
    assert sent().count_ops() == {"x": 2, "id": 1, "cx": 3, "measure": 3}


def test_bits_keep_their_meaning_when_a_layout_needs_swaps(connect, run, sent):
    bits = run(connect(qubits=[4, 2, 0]), job("x q[0]; cx q[0], q[2]; x q[0];"))
    assert (bits == [0, 0, 1]).all()
    first = sent().get_instructions("x")[0]
    assert sent().find_bit(first.qubits[0]).index == 4
    assert sent().count_ops()["cx"] > 1


def test_a_layout_that_does_not_fit_is_refused(connect):
    with pytest.raises(InputError, match="qubits 0 to 4"):
        connect(qubits=[0, 5])
    with pytest.raises(InputError, match="twice"):
        connect(qubits=[1, 1])
    with pytest.raises(Invalid, match="it has 3 qubits"):
        connect(qubits=[0, 1]).check(job(""))


def test_with_no_account_the_error_says_what_to_set(connect, service, account_file):
    with pytest.raises(MissingError, match="QISKIT_IBM_TOKEN"):
        connect()
    assert service.requests == []


def test_a_saved_account_is_used_and_kept_out_of_messages(connect, service, account_file):
    url = service.environment("")["QISKIT_IBM_URL"]
    account = {"channel": "ibm_quantum_platform", "token": service.credential, "url": url}
    account_file.write_text(json.dumps({"mine": account}))
    backend = connect()
    service.faults["send"] = [Fault(403)]
    with pytest.raises(MissingError, match=r"Not now, \[hidden\]"):
        backend.submit(job(""), 0.0, "job-0001")


def test_an_outage_at_login_is_not_blamed_on_the_credential(connect, service, run):
    service.faults["other"] = [Fault(503)]
    assert np.all(run(connect(), job("x q;")))
