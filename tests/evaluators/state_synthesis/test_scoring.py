import inspect
import math
import subprocess
import sys
import textwrap

import cirq
import numpy as np
import pytest
import sympy
from qiskit import QuantumCircuit, qasm2
from qiskit.circuit import Parameter, library
from qiskit.quantum_info import Statevector

import qassay
from qassay_discovery import evaluate


def ghz(n_qubits):
    circuit = QuantumCircuit(n_qubits)
    circuit.h(0)
    circuit.cx(range(n_qubits - 1), range(1, n_qubits))
    return circuit


def cheap_cascade(n_qubits):
    """Each target is known to be |0⟩, so its CRY needs one CX, and the first needs none."""
    circuit = QuantumCircuit(n_qubits)
    circuit.x(0)
    circuit.ry(Parameter("first"), 1)
    circuit.cx(1, 0)
    for qubit in range(1, n_qubits - 1):
        angle = Parameter(f"t{qubit}")
        circuit.ry(angle, qubit + 1)
        circuit.cz(qubit, qubit + 1)
        circuit.ry(-angle, qubit + 1)
        circuit.cx(qubit + 1, qubit)
    return circuit


def cirq_cascade(n_qubits):
    qubits = cirq.LineQubit.range(n_qubits)
    circuit = cirq.Circuit(cirq.X(qubits[0]))
    for index in range(n_qubits - 1):
        here, there = qubits[index : index + 2]
        circuit.append(cirq.ry(sympy.Symbol(f"t{index}")).on(there).controlled_by(here))
        circuit.append(cirq.CX(there, here))
    return circuit


def exported_state(result):
    return Statevector(qasm2.loads(result.exports["qasm"], strict=True))


def test_the_textbook_cascade_is_an_exact_w_state_in_twelve_cx(score, cascade):
    result = score(cascade)
    w_state = np.isin(np.arange(32), [1, 2, 4, 8, 16]) / math.sqrt(5)
    assert abs(exported_state(result).inner(w_state)) ** 2 >= 1 - 1e-9
    assert result.feasible
    assert result.fitness == pytest.approx(10 - 0.1 * 12)
    assert result.cost == result.objectives["cost"].value == 12
    assert result.descriptors["depth"] == qasm2.loads(result.exports["qasm"]).depth()
    assert result.details["parameters"] == len(result.details["angles"]) == 4
    assert qassay.to_json(result)


@pytest.mark.parametrize("n_qubits", [2, 5, 8, 12])
def test_cascades_fit_exactly_on_every_seed(n_qubits, score, cascade):
    config = {"target": {"n_qubits": n_qubits}, "fidelity_threshold": 1}
    for build in (cascade, cheap_cascade, cirq_cascade):
        for seed in range(20 if n_qubits < 12 else 3):
            assert score(build, seed=seed, **config).feasible


def test_a_seed_fixes_the_score(score, cascade):
    assert score(cascade, seed=3) == score(cascade, seed=3)


def test_a_short_infeasible_circuit_is_never_feasible(score, cascade):
    def one_excitation(n_qubits):
        circuit = QuantumCircuit(n_qubits)
        circuit.x(2)
        return circuit

    short, exact = score(one_excitation, cost_weight=1), score(cascade, cost_weight=1)
    assert short.fitness == pytest.approx(10 * 0.2 / 0.999)
    assert short.fitness > exact.fitness
    assert (short.feasible, exact.feasible) == (False, True)


@pytest.mark.parametrize(("infidelity", "feasible"), [(0.9e-9, True), (1.1e-9, False)])
def test_a_threshold_of_one_means_within_a_billionth(infidelity, feasible, score):
    def tilted(n_qubits):
        circuit = ghz(n_qubits)
        circuit.rz(2 * math.asin(math.sqrt(infidelity)), 0)
        return circuit

    result = score(tilted, target={"kind": "ghz"}, fidelity_threshold=1, cost_weight=0)
    assert result.objectives["infidelity"].value == pytest.approx(infidelity, rel=1e-5)
    assert result.feasible is feasible
    assert (result.fitness == 10) is feasible


@pytest.mark.parametrize(("k", "ones"), [(None, 2), (1, 1), (3, 3)])
def test_a_dicke_state_spreads_over_every_string_with_k_ones(k, ones, score):
    def basis_state(n_qubits):
        circuit = QuantumCircuit(n_qubits)
        circuit.x(range(ones))
        return circuit

    result = score(basis_state, target={"kind": "dicke", "k": k})
    assert result.details["fidelity"] == pytest.approx(1 / math.comb(5, ones))


def test_qubit_zero_is_the_low_bit_of_a_haar_state_in_every_framework(score):
    rng = np.random.default_rng(7)
    state = rng.normal(size=8) + 1j * rng.normal(size=8)
    in_qiskit = QuantumCircuit(3)
    in_qiskit.x(1)
    in_qiskit.x(0)
    in_cirq = cirq.Circuit(cirq.X.on_each(cirq.LineQubit.range(2)))
    for value in (in_qiskit, in_cirq, qasm2.dumps(in_qiskit)):
        result = score(lambda _, v=value: v, target={"kind": "haar", "n_qubits": 3, "seed": 7})
        assert result.details["fidelity"] == pytest.approx(
            abs(state[3]) ** 2 / sum(abs(state) ** 2)
        )


@pytest.mark.parametrize(("cost", "value"), [("two_qubit_gates", 4), ("depth", 7), ("t_count", 2)])
def test_the_chosen_cost_is_charged(cost, value, score):
    def padded(n_qubits):
        circuit = ghz(n_qubits)
        circuit.t(4)
        circuit.rz(-math.pi / 4, 4)
        return circuit

    result = score(padded, target={"kind": "ghz"}, cost=cost, cost_weight=0.5)
    assert result.fitness == pytest.approx(10 - 0.5 * value)


def test_a_hint_is_used_but_cannot_fake_or_spoil_a_fit(score, cascade):
    right = {f"t{i}": 2 * math.acos(math.sqrt(1 / (5 - i))) for i in range(4)}

    def hinted(hints):
        circuit = cascade(5)
        circuit.metadata["start"] = hints
        return lambda _: circuit

    assert score(hinted(right), "screen").details["angles"] == list(right.values())
    assert not score(hinted(right), target={"kind": "ghz"}).feasible
    assert score(hinted(dict.fromkeys(right, 0.0))).feasible


@pytest.mark.parametrize(("kind", "n_qubits", "layers"), [("dicke", 4, 4), ("ghz", 6, 2)])
def test_a_screen_leaves_room_for_what_a_full_fit_finds(kind, n_qubits, layers, score):
    def ansatz(_):
        return library.real_amplitudes(n_qubits, "linear", reps=layers)

    config = {"target": {"kind": kind, "n_qubits": n_qubits}}
    full = score(ansatz, **config)
    assert full.feasible
    assert full.optimistic_fitness is None
    for seed in range(20):
        assert score(ansatz, "screen", seed, **config).optimistic_fitness >= full.fitness - 1e-9


def test_a_screen_of_a_fixed_circuit_promises_nothing_more(score):
    result = score(ghz, "screen")
    assert result.optimistic_fitness == result.fitness


def test_the_baseline_is_qiskits_synthesis(evaluator):
    def cx_count(**config):
        return evaluator(**config).baselines()["Qiskit's synthesis"]["two_qubit_gates"]

    dicke = {"kind": "dicke", "n_qubits": 4}
    # Multiplexed rotations need 2ⁿ − n − 1.
    assert cx_count(target=dicke) == 11
    assert cx_count(target=dicke, coupling=[[0, 1], [1, 2], [2, 3]]) > 11
    apart = evaluator(target=dicke, coupling=[[0, 1], [2, 3]], fidelity_threshold=0.6)
    assert apart.baselines() == {}


def test_loading_the_evaluator_imports_no_heavy_library():
    setup = "import sys, qassay_evaluator_state_synthesis._evaluator as e"
    listing = f"{setup}; e.qassay_evaluator()(e.Config()).rubric; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", listing], text=True).split()
    assert not {"numba", "scipy", "qiskit", "cirq"} & set(modules)


@pytest.mark.parametrize(
    ("config", "key"),
    [
        ({"target": {"n_qubits": 13}}, "target.n_qubits"),
        ({"target": {"kind": "dicke", "n_qubits": 4, "k": 5}}, "target.k"),
        ({"fidelity_threshold": 0.4}, "fidelity_threshold"),
        ({"allowed_gates": ["ccx"]}, "allowed_gates"),
        ({"optimize_parameters": {"restarts": 33}}, "restarts"),
        ({"max_parameters": 1025}, "max_parameters"),
        ({"coupling": [[0, 5]]}, "coupling"),
        ({"coupling": [[1, 1]]}, "coupling"),
        ({"coupling": [[0, 1, 2]]}, "coupling"),
    ],
)
def test_a_setting_out_of_range_is_named(config, key, evaluator):
    with pytest.raises(qassay.Invalid, match=key):
        evaluator(**config)


def test_the_gradient_map_names_the_line_whose_parameter_changes_nothing(tmp_path):
    def build(n_qubits):
        from qiskit import QuantumCircuit
        from qiskit.circuit import Parameter

        circuit = QuantumCircuit(n_qubits)
        circuit.rz(Parameter("a phase of |0>"), 0)
        circuit.ry(Parameter("the angle"), 0)
        circuit.cx(0, 1)
        return circuit

    (file := tmp_path / "bell.py").write_text(textwrap.dedent(inspect.getsource(build)))
    target = {"target": {"kind": "ghz", "n_qubits": 2}}
    [row] = evaluate(str(file), "state_synthesis", target).details["gradient_map"]
    assert (row["line"], row["parameters"], row["vanishing"]) == (6, 1, 1)
