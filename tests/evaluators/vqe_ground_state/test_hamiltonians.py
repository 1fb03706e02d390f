import subprocess
import sys

import numpy as np
import pytest
from qiskit.quantum_info import SparsePauliOp

import qassay
from qassay_evaluator_vqe_ground_state import _spectrum
from qassay_evaluator_vqe_ground_state._evaluator import Config, VqeGroundState


def pauli(text, **more):
    return {"hamiltonian": {"kind": "pauli", "pauli": text, **more}}


@pytest.mark.parametrize(
    ("kind", "energy"),
    [("tfim", -7.296229810559), ("heisenberg", -9.974308535552), ("xxz", -8.391550553031)],
)
def test_the_six_qubit_chains_have_their_known_ground_energies(kind, energy, score, ladder):
    result = score(ladder(), hamiltonian={"kind": kind})
    assert result.details["ground_energy"] == pytest.approx(energy, abs=1e-11)


@pytest.mark.parametrize("h", [0, 0.1, 0.3, 1, -2.5])
def test_twelve_ising_spins_have_the_energy_of_free_fermions(h, evaluator):
    modes = np.linalg.svd(np.diag([h] * 12) + np.diag([1.0] * 11, 1), compute_uv=False)
    goal = evaluator(hamiltonian={"n_qubits": 12, "h": h}).circuit_goal
    assert goal.floor == pytest.approx(-modes.sum(), abs=1e-11)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize(
    ("kind", "bond", "field"),
    [
        ("tfim", {"ZZ": -1}, -0.7),
        ("heisenberg", {"XX": 1, "YY": 1, "ZZ": 1}, 0),
        ("xxz", {"XX": 1, "YY": 1, "ZZ": -0.3}, 0),
    ],
)
def test_a_chain_is_the_operator_that_qiskit_builds(
    kind, bond, field, periodic, evaluator, as_operator
):
    bonds = [[qubit, (qubit + 1) % 5] for qubit in range(4 + periodic)]
    terms = [(letters, pair, weight) for pair in bonds for letters, weight in bond.items()]
    expected = SparsePauliOp.from_sparse_list(terms + [("X", [q], field) for q in range(5)], 5)
    chain = {"kind": kind, "n_qubits": 5, "h": 0.7, "delta": -0.3, "periodic": periodic}
    goal = evaluator(hamiltonian=chain).circuit_goal
    assert as_operator(goal).equiv(expected)
    assert goal.floor == pytest.approx(np.linalg.eigvalsh(expected.to_matrix())[0], abs=1e-11)


def test_a_ring_of_two_has_one_bond(evaluator):
    ring = {"kind": "heisenberg", "n_qubits": 2, "periodic": True}
    assert evaluator(hamiltonian=ring).circuit_goal.floor == pytest.approx(-3)


@pytest.mark.parametrize(("n_qubits", "n_terms"), [(2, 5), (3, 200), (7, 2000), (10, 500)])
def test_a_random_sum_has_the_ground_energy_of_qiskits_matrix(
    n_qubits, n_terms, evaluator, random_sum, as_config, as_operator
):
    operator = random_sum(n_qubits, n_terms, np.random.default_rng(n_qubits))
    goal = evaluator(hamiltonian=as_config(operator)).circuit_goal
    assert as_operator(goal).equiv(operator)
    assert goal.floor == pytest.approx(np.linalg.eigvalsh(operator.to_matrix())[0], abs=1e-10)


def test_levels_too_crowded_for_lanczos_are_still_found(evaluator, monkeypatch):
    monkeypatch.setattr(_spectrum, "_LANCZOS_RESTARTS", 1)
    fields = 2.0 ** -np.arange(0, 30, 3)
    text = " + ".join(f"{field:.17g}*X{qubit}" for qubit, field in enumerate(fields))
    assert evaluator(**pauli(text)).circuit_goal.floor == pytest.approx(-fields.sum(), abs=1e-13)


@pytest.mark.parametrize(("text", "n_qubits"), [("Z0", 2), ("0.25 [Z0 Z1] +\n-0.5 [X4]", 5)])
def test_the_number_of_qubits_follows_from_the_text(text, n_qubits, evaluator):
    assert evaluator(**pauli(text)).calls("full") == [(n_qubits,)]
    assert evaluator(**pauli(text, n_qubits=7)).calls("full") == [(7,)]


def test_a_file_as_windows_saves_it_is_read_and_its_stored_config_reads_back():
    text = "0.25 [Z0 Z1] +\r\n-0.5 [X2]\r\n"
    files = {"h.txt": text.encode("utf-8-sig"), "wide.txt": text.encode("utf-16")}
    given = {"hamiltonian": {"kind": "pauli", "file": "h.txt"}, "initial_bits": "011"}
    stored = qassay.to_plain(qassay.parse(Config, given, open_file=files.get))
    again = qassay.parse(Config, stored, open_file=files.get)
    assert qassay.to_plain(again) == stored
    assert stored["hamiltonian"]["n_qubits"] == 3
    assert VqeGroundState(again).circuit_goal.floor == pytest.approx(-0.75)
    stored["hamiltonian"]["file"] = "wide.txt"
    with pytest.raises(qassay.Invalid, match=r"hamiltonian\.file: wide\.txt is not UTF-8"):
        qassay.parse(Config, stored, open_file=files.get)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"hamiltonian": {"n_qubits": 13}}, "hamiltonian.n_qubits: .*2 to 12"),
        ({"hamiltonian": {"kind": "pauli"}}, "hamiltonian.pauli: give the sum"),
        ({"hamiltonian": {"pauli": "Z0"}}, "hamiltonian.kind: got tfim"),
        (pauli("Z0 + Q1"), "hamiltonian.pauli: line 1"),
        (pauli("Z12"), "qubit 12; allowed: 0 to 11"),
        (pauli("Z4", n_qubits=4), "n_qubits: got 4, but the sum acts on qubit 4"),
        (pauli("1.5"), "a constant"),
        (pauli("1e200*Z0"), "largest coefficient"),
        ({"max_parameters": 1025}, "max_parameters"),
        ({"training": {"init": "zeros"}}, "uniform, small"),
        ({"target_error": 0}, "target_error"),
        ({"coupling": [[0, 6]]}, "coupling"),
        ({"initial_bits": 11}, "in quotes"),
        ({"initial_bits": "0011"}, "each of the 6 qubits"),
        ({"initial_bits": [0, 0, 0, 0, 0, 2]}, "a 0 or 1"),
        ({"particles": 7}, "from 0 to 6"),
        ({"particles": 3}, "does not conserve"),
        (pauli("X0 X1 - Y0 Y1") | {"particles": 1}, "does not conserve"),
    ],
)
def test_a_wrong_setting_is_named(config, message, evaluator):
    with pytest.raises(qassay.Invalid, match=message):
        evaluator(**config)


def test_loading_the_evaluator_imports_no_heavy_library():
    setup = "import sys, qassay_evaluator_vqe_ground_state._evaluator as e"
    listing = f"{setup}; e.qassay_evaluator()(e.Config()).rubric; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert not {"numba", "scipy", "qiskit", "cirq"} & set(modules)
