"""What is particular to IonQ."""

import random

import attrs
import numpy as np
import pytest
from loopback_service import Fault
from qiskit import qasm2
from qiskit.quantum_info import Statevector

from qassay import InputError, Invalid, JobFailed, MissingError, QassayError
from qassay_kit_gates import Circuits

HEAD = 'OPENQASM 2.0; include "qelib1.inc"; qreg q[3]; creg c[3];'
GATES = {"h": 1, "y": 1, "sx": 1, "t": 1, "rx({})": 1, "ry({})": 1, "rz({})": 1, "u3({},1,2)": 1}
GATES |= {"cx": 2, "cz": 2, "swap": 2, "rxx({})": 2, "rzz({})": 2, "cp({})": 2, "ccx": 3}


@pytest.fixture
def vendor():
    return "ionq"


def job(gates, shots=600):
    return Circuits(circuits=(f"{HEAD} {gates} measure q -> c;",), shots=shots)


def random_gates(rng):
    for name, size in rng.choices(list(GATES.items()), k=12):
        angle = rng.choice([rng.uniform(-7, 7), rng.randint(-5, 5) * np.pi / 2])
        qubits = ", ".join(f"q[{qubit}]" for qubit in rng.sample(range(3), size))
        yield f"{name.format(angle)} {qubits};"


@pytest.mark.parametrize("device", ["qpu.aria-1", "Forte-1"])
def test_native_gates_give_the_probabilities_of_qiskits_state_vector(connect, service, device):
    from fake_ionq import probabilities

    backend, rng = connect(device), random.Random(0)
    for index in range(15):
        gates = " ".join(["u3(1, 2, 3) q;", *random_gates(rng), "u3(2, 1, 1) q;"])
        backend.submit(job(gates), 0.0, f"job-{index:04d}")
        circuit = qasm2.loads(HEAD + gates, custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
        expected = Statevector(circuit).probabilities()
        assert probabilities(service.jobs[-1].payload["input"]) == pytest.approx(expected, abs=1e-9)


def test_the_sdk_reads_the_fake_service_in_the_order_that_we_assume(service):
    from qiskit import QuantumCircuit
    from qiskit_ionq import GPIGate, IonQProvider

    circuit = QuantumCircuit(3)
    circuit.append(GPIGate(0), [0])
    circuit.measure_all()
    with pytest.warns(UserWarning, match="optimization_level"):
        backend = IonQProvider().get_backend("qpu.forte-1", gateset="native")
    assert backend.run(circuit, shots=3, memory=True).get_memory() == ["001"] * 3


def test_gates_that_undo_each_other_are_all_sent_and_rz_is_free(connect, service):
    gates = "x q[0]; x q[0]; rz(1) q[0]; sx q[1]; rzz(pi/2) q[0], q[1]; rzz(0.1) q[0], q[1];"
    connect().submit(job(gates), 0.0, "job-0001")
    sent = [gate["gate"] for gate in service.jobs[0].payload["input"]["circuit"]]
    assert sorted(sent) == ["gpi", "gpi", "gpi2", "zz", "zz"]


@pytest.mark.parametrize("as_artifacts", [False, True])
def test_listed_shots_keep_their_order_and_frequencies_keep_their_counts(
    connect, service, run, as_artifacts
):
    service.as_artifacts = as_artifacts
    backend, action = connect(), job("h q[0]; ry(1) q[2];")
    outcomes = run(backend, action)[0] @ [1, 2, 4]
    assert outcomes.tolist() == [int(one) for one in service.jobs[0].result["shots"]]
    service.offered = ["probabilities"]
    outcomes = run(backend, action, "job-0002")[0] @ [1, 2, 4]
    shares = {int(at): p for at, p in service.jobs[1].result["probabilities"].items()}
    assert {at: np.mean(outcomes == at) for at in shares} == pytest.approx(shares)


def test_debiased_results_are_never_taken_for_shots(connect, service, run):
    service.always_debias = True
    with pytest.raises(JobFailed, match="not raw shots"):
        run(connect(), job("h q[0];"))


def test_frequencies_that_are_not_counts_are_refused(connect, service, run):
    service.execute = lambda _payload: {"probabilities": {"0": 0.4567, "1": 0.5433}}
    with pytest.raises(JobFailed, match="not counts of 100 shots"):
        run(connect(), job("h q[0];", shots=100))


def test_the_ideal_simulator_needs_the_opt_in_and_says_that_its_shots_are_drawn(connect, run):
    with pytest.raises(InputError, match="--live"):
        connect("simulator", live=False)
    backend = connect("simulator")
    assert "drawn here" in backend.source
    means = run(backend, job("ry(pi/3) q[0]; x q[1];", shots=4000))[0].mean(axis=0)
    assert means == pytest.approx([0.25, 1, 0], abs=0.035)


def test_a_noise_model_reaches_the_simulator_with_its_gates(connect, service):
    connect("simulator", noise_model="forte-1").submit(job("cx q[0], q[1];"), 0.0, "job-0001")
    assert service.jobs[0].payload["noise"] == {"model": "forte-1"}
    assert "zz" in [gate["gate"] for gate in service.jobs[0].payload["input"]["circuit"]]
    with pytest.raises(InputError, match="only for ionq:simulator"):
        connect(noise_model="forte-1")


def test_a_restart_finds_its_job_behind_pages_of_other_peoples(connect, service):
    handle = connect().submit(job(""), 0.0, "job-0001")
    for index in range(250):
        service.accept(f"other {index}", service.jobs[0].payload)
    restarted = connect()
    assert restarted.submit(job(""), 0.0, "job-0001") == handle
    listings = service.count("other")
    restarted.submit(job(""), 0.0, "job-0002")
    assert (service.count("other"), service.count("send")) == (listings + 1, 2)


def test_a_restart_between_two_circuits_sends_only_the_second(connect, service, asymmetric):
    first = connect().submit(attrs.evolve(asymmetric, circuits=asymmetric.circuits[:1]), 0, "job-1")
    restarted = connect()
    service.faults["other"] = [Fault(429)]
    assert restarted.submit(asymmetric, 0, "job-1") == f"{first},{service.jobs[1].id}"
    assert len(service.jobs) == 2


def test_what_ionq_lacks_is_named(connect, monkeypatch):
    with pytest.raises(Invalid, match="no reset"):
        connect().check(job("x q[0]; reset q[0];"))
    with pytest.raises(InputError, match=r"It has ionq:qpu\.aria-1, ionq:qpu\.forte-1, ionq:sim"):
        connect("harmony")
    monkeypatch.delenv("IONQ_API_KEY")
    with pytest.raises(MissingError, match="IONQ_API_KEY"):
        connect()


@pytest.mark.parametrize(
    "result",
    [
        {"probabilities": {"0": 1e9}},
        {"probabilities": {"0": -1, "1": 1, "2": 1}},
        {"probabilities": {"0": 1, "1": 1}},
        {"probabilities": {"-1": 1}},
        {"probabilities": {"0": None}},
        {"probabilities": ["0"]},
        {"shots": ["-1"] * 100},
        {"shots": [1.5] * 100},
    ],
    ids=lambda result: str(result)[:40],
)
def test_senseless_results_are_never_taken_for_shots(connect, service, run, result):
    service.execute = lambda _payload: result
    with pytest.raises((JobFailed, QassayError), match=r"(?i)ionq"):
        run(connect(backoff_s=0.001), job("h q[0];", shots=100))
