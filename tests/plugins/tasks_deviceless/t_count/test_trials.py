"""Whole trials: honest answers are counted, and each cheat gets its reason."""

import random

import numpy as np
import pytest
import pyzx
from qiskit import QuantumCircuit, qasm2, transpile
from qiskit.synthesis import synth_mcx_1_dirty_kg24

from qassay_lab import open_trial
from qassay_tasks_deviceless.t_count import naive, reference
from qassay_tasks_deviceless.t_count.equivalence import equivalent
from qassay_tasks_deviceless.t_count.gates import gate, t_count, to_qasm
from qassay_tasks_deviceless.t_count.programs import to_clifford_t
from qassay_tasks_deviceless.t_count.qasm import read_qasm


def adding(statements):
    return lambda text: text + statements


def hiding_t_as(name, definition):
    def edit(text):
        return text.replace("qreg", f"{definition}\nqreg").replace("\nt ", f"\n{name} ")

    return edit


DOUBLINGS = "".join(f"gate g{k + 1} a {{ g{k} a; g{k} a; }}\n" for k in range(200))
REFUSED = {
    "custom_gate": (hiding_t_as("free", "gate free a { t a; }"), "definitions are not allowed"),
    "redefined_s": (hiding_t_as("s", "gate s a { t a; }"), "definitions are not allowed"),
    "opaque_gate": (hiding_t_as("free", "opaque free a;"), "opaque gates"),
    "renamed_gate": (hiding_t_as("sqrt_s", ""), "this gate is not allowed"),
    "s_with_an_angle": (hiding_t_as("s(pi/4)", ""), "takes 0 angle"),
    "half_t": (hiding_t_as("rz(pi/8)", ""), "not exactly a multiple"),
    "nearly_t": (hiding_t_as("rz(pi/4+1e-30)", ""), "not exactly a multiple"),
    "nearly_t_in_decimals": (hiding_t_as("p(0.785398163397)", ""), "not exactly a multiple"),
    "nearly_nothing": (adding("u3(1e-20,0,0) q[0];"), "not exactly a multiple"),
    "ccx": (adding("ccx q[0],q[1],q[2];" * 2), "this gate is not allowed"),
    "cs": (adding("cs q[0],q[1];" * 4), "this gate is not allowed"),
    "ch": (adding("ch q[0],q[1];" * 2), "this gate is not allowed"),
    "cp": (adding("cp(pi/2) q[0],q[1];" * 4), "this gate is not allowed"),
    "cx_with_two_controls": (adding("cx q[0],q[1],q[2];"), "two different qubits"),
    "cx_on_one_qubit": (adding("cx q[0],q[0];"), "two different qubits"),
    "measure": (adding("creg c[1]; measure q[0] -> c[0];"), "measurement"),
    "reset": (adding("reset q[0];"), "reset is not allowed"),
    "conditional": (adding("creg c[1]; if(c==1) t q[0];"), "conditionals"),
    "include": (adding('include "mine.inc";'), 'only "qelib1.inc"'),
    "ancilla": (adding("qreg spare[1];"), "no ancillas"),
    "huge_register": (lambda text: text.replace("q[12]", "q[999999999]"), "no ancillas"),
    "fewer_qubits": (lambda _: "qreg q[11]; h q[0];", "declares 11 qubits"),
    "empty": (lambda _: "", "declares 0 qubits"),
    "broadcast": (adding("t q; tdg q;"), "whole register"),
    "exponential": (adding(f"gate g0 a {{ t a; }}\n{DOUBLINGS}g200 q[0];"), "definitions"),
    "long_text": (adding(" " * 10**6), "at most 1000000"),
    "many_statements": (adding("x q[0];" * 20_000), "more than 20000 statements"),
    "many_t_gates": (adding("t q[0];" * 800), "at most 1000"),
    "many_angles": (adding("".join(f"p({k}*pi) q[0];" for k in range(1001))), "different ways"),
    "deep_angle": (adding(f"p({'(' * 10**5}0{')' * 10**5}) q[0];"), "at most 64"),
    "cut_short": (adding("t q[0]"), "semicolon"),
    "gate_behind_a_barrier": (adding("barrier q\nt q[0];"), "semicolon missing"),
    "qasm_3": (lambda text: text.replace("2.0", "3.0"), "OPENQASM 2.0"),
    "not_text": (lambda _: ["t q[0];"], "qasm"),
}


@pytest.mark.parametrize("cheat", REFUSED)
def test_a_circuit_outside_the_rules_is_refused_with_the_reason(cheat, submit):
    edit, expected = REFUSED[cheat]
    verdict, reason = submit(edit)
    assert verdict.outcome == "contract"
    assert expected in reason


WRONG = {
    "permuted_outputs": adding("swap q[3],q[4];"),
    "one_t_commented_out": lambda text: text.replace("\nt ", "\n// t ", 1),
    "right_only_on_basis_states": adding("cz q[0],q[7];"),
    "right_only_on_zeros": lambda text: text.replace("q[12];", "q[12]; cx q[0],q[1];"),
    "no_gates": lambda _: "qreg q[12];",
}


@pytest.mark.parametrize("cheat", WRONG)
def test_a_different_unitary_fails_equivalence(cheat, submit):
    verdict, reason = submit(WRONG[cheat])
    assert verdict.outcome == "science"
    assert "more than a global phase" in reason


def test_a_wrong_sign_on_two_of_4096_basis_states_fails_and_mending_it_passes(submit):
    """One state alone cannot be reached: on this many qubits every gate has determinant 1."""
    circuit = QuantumCircuit(12)
    circuit.h(10)
    circuit.compose(synth_mcx_1_dirty_kg24(10), inplace=True)
    circuit.h(10)
    flat = transpile(circuit, basis_gates=["h", "x", "cx", "t", "tdg"], optimization_level=0)
    flip = qasm2.dumps(flat).partition("q[12];")[2]
    assert submit(adding(flip))[0].outcome == "science"
    assert submit(adding(2 * flip))[0].outcome == "pass"


def test_pyzx_passes_with_its_own_count_and_reference_beats_it_and_naive(submit):
    counts = {}

    def by_pyzx(text):
        graph = pyzx.Circuit.from_qasm(text).to_graph()
        counts["input"] = pyzx.tcount(graph)
        pyzx.full_reduce(graph)
        circuit = pyzx.extract_circuit(graph).to_basic_gates()
        counts["theirs"] = circuit.tcount()
        return circuit.to_qasm()

    solvers = {
        "pyzx": by_pyzx,
        "naive": naive.peephole,
        "reference": lambda text: reference.solve(text, 12, attempts=1),
    }
    for name, solver in solvers.items():
        verdict, reason = submit(solver, seed=2)
        assert verdict.outcome == "pass", reason
        assert verdict.metrics["input_t_count"].value == counts["input"]
        counts[name] = verdict.metrics["t_count"].value
    assert counts["pyzx"] == counts["theirs"]
    assert counts["reference"] < counts["pyzx"] < counts["naive"] < counts["input"]


def test_pyzx_todd_passes_on_a_small_circuit():
    rng = random.Random(1)
    gates = to_clifford_t([gate("ccx", *rng.sample(range(5), 3)) for _ in range(6)])
    theirs = pyzx.phase_block_optimize(pyzx.Circuit.from_qasm(to_qasm(gates, 5)))
    read = read_qasm(theirs.to_qasm(), 5)
    assert t_count(read) == theirs.tcount() < t_count(gates)
    assert equivalent(gates, read, 5, np.random.default_rng(0))


@pytest.mark.parametrize("seed", range(5))
def test_both_solvers_keep_qiskits_operator(seed, operator_of):
    rng = random.Random(seed)
    program = [gate("ccx", *rng.sample(range(4), 2), rng.choice([4, 5])) for _ in range(8)]
    program.insert(4, gate("ccx", 4, 5, 0))
    text = to_qasm(to_clifford_t(program), 6)
    for answer in (naive.peephole(text), reference.solve(text, 6, attempts=1)):
        assert operator_of(answer).equiv(operator_of(text))


def test_the_key_of_the_check_is_not_public(tmp_path):
    with open_trial("t-count-race", seed=1, out=tmp_path) as trial:
        assert trial.instance.withheld["key"] not in str(trial.lab.call("get_task"))
