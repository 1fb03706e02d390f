"""What is particular to Rigetti, through Braket."""

import random

import numpy as np
import pytest
from loopback_service import Fault, Reply
from qiskit import qasm2
from qiskit.quantum_info import Statevector

from qassay import InputError, Invalid, JobFailed, MissingError
from qassay_kit_gates import Circuits
from qassay_lab import run_trial

HEAD = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; creg c[3];'
GATES = {"h": 1, "y": 1, "sx": 1, "t": 1, "rx({})": 1, "ry({})": 1, "rz({})": 1, "u3({},1,2)": 1}
GATES |= {"cx": 2, "cz": 2, "swap": 2, "rzz({})": 2, "cp({})": 2}


@pytest.fixture
def vendor():
    return "rigetti"


def job(*bodies, shots=100):
    texts = tuple(f"{HEAD} {gates} measure q -> c;" for gates in bodies)
    return Circuits(circuits=texts, shots=shots)


def sent_gates(service):
    from fake_rigetti import gates_of

    return [(name, qubits) for name, _angle, qubits in gates_of(service.jobs[-1].payload)]


@pytest.mark.parametrize("device", ["Cepheus-1-108Q", "Ankaa-3"])
def test_routed_native_gates_give_the_probabilities_of_qiskits_state_vector(connect, run, device):
    backend, rng = connect(device), random.Random(0)
    for index in range(2):
        gates = "u3(1, 2, 3) q;"
        for name, size in rng.choices(list(GATES.items()), k=6):
            qubits = ", ".join(f"q[{qubit}]" for qubit in rng.sample(range(3), size))
            gates += f"{name.format(rng.uniform(-7, 7))} {qubits};"
        gates += "cx q[0], q[1]; u3(2, 1, 1) q;"
        (bits,) = run(backend, job(gates, shots=4000), f"job-{index:04d}")
        circuit = qasm2.loads(HEAD + gates, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
        shares = np.bincount(bits @ [1, 2, 4], minlength=8) / 4000
        # Five standard errors, at most.
        assert shares == pytest.approx(Statevector(circuit).probabilities(), abs=0.04)


def test_gates_that_undo_each_other_are_all_sent_on_the_chosen_qubits(connect, service):
    gates = "x q[0]; x q[0]; barrier q; cz q[0], q[1]; cz q[0], q[1];"
    connect(qubits=[7, 4, 5]).submit(job(gates), 0.0, "job-0001")
    assert sent_gates(service) == [("rx", (7,))] * 2 + [("cz", (7, 4))] * 2 + [("rz", (5,))]


def test_a_circuit_of_measurements_alone_runs(connect, run):
    assert np.array_equal(run(connect(), job("")), np.zeros((1, 100, 3)))


def test_qubits_that_cannot_serve_are_refused_before_anything_is_sent(connect, service):
    with pytest.raises(InputError, match="no working qubit 1"):
        connect(qubits=[0, 1])
    with pytest.raises(InputError, match="twice"):
        connect(qubits=[0, 0])
    with pytest.raises(Invalid, match="does not fit"):
        connect(qubits=[0, 8, 3]).check(job("cx q[0], q[1];"))
    with pytest.raises(Invalid, match="allows 10 to"):
        connect(min_shots=1).check(job("", shots=9))
    assert service.count("send") == 0


def test_a_restart_finds_its_tasks_though_braket_has_forgotten_their_tokens(connect, service):
    action = job("x q[0];", "x q[1];", "x q[2];")
    handle = connect().submit(action, 0.0, "job-0001")
    service.tokens.clear()
    assert connect().submit(action, 0.0, "job-0001") == handle
    assert service.count("send") == 3


def test_the_client_token_guards_a_second_attempt_with_no_second_search(connect, service):
    service.faults["send"] = [Fault(None, carried_out=True)]
    connect().submit(job("x q[0];", "x q[1];"), 0.0, "job-0001")
    assert (service.count("send"), len(service.jobs), service.count("search")) == (3, 2, 1)


def test_a_restart_reads_the_right_qubits_after_the_chip_has_changed(connect, service, collect):
    action = job("x q[0]; cx q[0], q[2];")
    handle = connect().submit(action, 0.0, "job-0001")
    service.couplers = [pair for pair in service.couplers if 0 not in pair]
    assert collect(connect(), handle, action)[0, 0].tolist() == [1, 0, 1]


def test_results_go_to_the_bucket_that_is_named_and_none_is_made(connect, service, run):
    service.buckets.add("amazon-braket-mine")
    service.faults["download"] = [Fault(503)]
    assert run(connect(bucket="amazon-braket-mine"), job("x q;")).all()
    assert service.buckets == {service.jobs[0].payload["outputS3Bucket"]}


def test_a_machine_that_is_offline_fails_the_job(connect, service):
    service.faults["send"] = [Fault(424)]
    with pytest.raises(JobFailed, match="DeviceOffline"):
        connect().submit(job(""), 0.0, "job-0001")


def test_keys_that_expire_in_the_queue_are_named_as_the_cause(connect, service, run, monkeypatch):
    expired = Reply(b"<Error><Code>ExpiredToken</Code><Message>Expired.</Message></Error>", 400)
    monkeypatch.setattr(service, "read_object", lambda *_: expired)
    with pytest.raises(MissingError, match="refused the credential"):
        run(connect(), job(""))


@pytest.mark.parametrize(
    ("device", "said"),
    [
        ("Aspen-M-3", "retired"),
        ("Ankaa-99", "no device"),
        ("arn:aws:braket:us-east-1::device/qpu/ionq/Forte-1", "not a machine of Rigetti's"),
    ],
)
def test_a_device_that_cannot_be_used_is_refused(connect, service, device, said):
    with pytest.raises(InputError, match=said):
        connect(device)
    assert service.buckets == set()


def test_with_no_credential_nothing_is_sent(connect, service, monkeypatch):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name)
    with pytest.raises(MissingError, match="no AWS credential"):
        connect()
    monkeypatch.setenv("AWS_PROFILE", "absent")
    with pytest.raises(MissingError, match="absent"):
        connect()
    assert service.requests == []


def test_the_local_simulator_has_our_bit_order_after_a_restart(
    connect, service, collect, asymmetric, asymmetric_bits
):
    handle = connect("local", live=False).submit(asymmetric, 0.0, "job-0001")
    restarted = connect("local", live=False)
    assert (collect(restarted, handle, asymmetric) == np.array(asymmetric_bits)[:, None]).all()
    assert "not hardware" in restarted.source
    assert service.requests == []


def test_bell_basic_passes_on_the_local_simulator_with_no_opt_in(service, tmp_path):
    verdict = run_trial("bell-basic", seed=1, out=tmp_path, backend="rigetti:local")
    assert verdict.outcome == "pass"
    assert service.requests == []


def test_the_fees_for_tasks_are_capped_by_default(connect, service):
    with pytest.raises(InputError, match="20,000 shots a trial, in at most 200 circuits"):
        connect(live=False)
    with pytest.raises(Invalid, match="min_shots is 100"):
        connect().submit(job(*[""] * 50, shots=10), 0.0, "job-0001")
    assert service.count("send") == 0
