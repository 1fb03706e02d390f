"""The dynamics against SciPy's expm_multiply, on a matrix that is built here from the labels."""

import functools
import re

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import expm_multiply

import qassay
from qassay_qtype_hidden_hamiltonian import physics
from qassay_qtype_hidden_hamiltonian.actions import Probe, Probes
from qassay_qtype_hidden_hamiltonian.device import Chain
from qassay_qtype_hidden_hamiltonian.spec import TERMS

PAULI = {"X": [[0, 1], [1, 0]], "Y": [[0, -1j], [1j, 0]], "Z": [[1, 0], [0, -1]]}


@functools.cache
def matrix(label):
    on_each = [sparse.eye_array(2)] * 10
    for letter, qubit in re.findall(r"(\D)(\d)", label):
        on_each[int(qubit)] = sparse.csr_array(PAULI[letter])
    return functools.reduce(functools.partial(sparse.kron, format="csr"), on_each)


def oracle(omega, probes):
    hamiltonian = sum(value / 2 * matrix(term) for term, value in zip(TERMS, omega, strict=True))
    means = []
    for probe in probes:
        qubits = [[np.cos(t / 2), np.exp(1j * p) * np.sin(t / 2)] for t, p in probe.state]
        psi = expm_multiply(-1j * probe.time_us * hamiltonian, functools.reduce(np.kron, qubits))
        means.append(np.vdot(psi, matrix(probe.observable) @ psi).real)
    return np.array(means)


def random_probes(rng, times_us):
    return [
        Probe(
            state=tuple(map(tuple, rng.uniform(-4, 4, (10, 2)))),
            time_us=time_us,
            observable=str(rng.choice([*TERMS, *["Y0Z5X9", "X8Y2"] * 20])),
        )
        for time_us in times_us
    ]


def test_the_terms_are_every_pauli_on_one_qubit_or_two_neighbours():
    assert len(set(TERMS)) == 30 + 81
    qubits = {tuple(map(int, re.findall(r"\d", term))) for term in TERMS}
    assert qubits == {(q,) for q in range(10)} | {(q, q + 1) for q in range(9)}


@pytest.mark.parametrize("share", [0.0, 0.22, 1.0])
def test_means_agree_with_expm_multiply(share):
    rng = np.random.default_rng(1)
    omega = rng.uniform(-0.6, 0.6, 111) * (rng.random(111) < share)
    probes = random_probes(rng, [1.0, 0.0, 60.0, 2.5, 1.0, 11.0, *rng.uniform(1, 2, 20)])
    assert physics.expectations(omega, probes) == pytest.approx(oracle(omega, probes), abs=1e-6)


def test_the_jacobian_agrees_with_differences_of_expm_multiply():
    rng = np.random.default_rng(2)
    omega = rng.uniform(-0.6, 0.6, 111) * (rng.random(111) < 0.3)
    probes = random_probes(rng, [1.0, 8.0, 1.3, 3.0, 1.0, 1.0])
    means, jacobian = physics.expectations_and_jacobian(omega, probes)
    assert means == pytest.approx(oracle(omega, probes), abs=1e-6)
    for direction in rng.normal(size=(3, 111)):
        ahead, behind = (oracle(omega + step * direction, probes) for step in (1e-5, -1e-5))
        assert jacobian @ direction == pytest.approx((ahead - behind) / 2e-5, abs=1e-4)


@pytest.mark.parametrize(
    ("term", "state", "observable", "expected"),
    [
        ("Z3", "000+000000", "Y3", np.sin(1.0)),
        ("Z3", "000-000000", "x3", -np.cos(1.0)),
        ("X9", "000000000R", "Z9", np.sin(1.0)),
        ("Z0Z1", "l100000000", "Z1 X0", np.sin(1.0)),
    ],
)
def test_outcomes_follow_a_precession_by_omega_t(term, state, observable, expected):
    action = Probes(probes=(Probe(state=state, time_us=2.0, observable=observable),) * 100)
    device = Chain(omega_rad_per_us={term: 0.5})
    qtype = qassay.load("qtypes", "hidden-hamiltonian")
    outcome = qtype.simulate(device, action, 0.0, np.random.default_rng(0))["outcome"]
    assert outcome.shape == (100, 1024)
    assert set(np.unique(outcome)) == {-1, 1}
    assert outcome.mean() == pytest.approx(expected, abs=0.01)
    assert outcome.mean(axis=1).std() == pytest.approx(np.sqrt(1 - expected**2) / 32, rel=0.25)
