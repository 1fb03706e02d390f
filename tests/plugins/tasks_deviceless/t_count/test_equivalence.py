"""The check in integers, against Qiskit's matrices."""

import random

import numpy as np
import pytest
from qiskit import qasm2, transpile
from qiskit.quantum_info import Operator
from qiskit.synthesis import gridsynth_rz

from qassay_tasks_deviceless.t_count.equivalence import equivalent
from qassay_tasks_deviceless.t_count.gates import (
    CLIFFORDS,
    T_GATES,
    TWO_QUBIT_COST,
    gate,
    t_count,
    to_qasm,
)
from qassay_tasks_deviceless.t_count.programs import to_clifford_t
from qassay_tasks_deviceless.t_count.qasm import read_qasm

NAMES = [*CLIFFORDS, *T_GATES * 3]


def random_gates(rng, n_qubits, count):
    return [
        gate(name, *rng.sample(range(n_qubits), 2 if name in TWO_QUBIT_COST else 1))
        for name in rng.choices(NAMES, k=count)
    ]


def same(first, second, n_qubits):
    return equivalent(first, second, n_qubits, np.random.default_rng(0))


def test_the_check_agrees_with_qiskit_on_whether_swapping_two_gates_matters(operator_of):
    rng = random.Random(0)
    verdicts = []
    for _ in range(100):
        first = random_gates(rng, 3, 25)
        at = rng.randrange(24)
        second = [*first[:at], first[at + 1], first[at], *first[at + 2 :]]
        verdicts.append(operator_of(to_qasm(first, 3)).equiv(operator_of(to_qasm(second, 3))))
        assert same(first, second, 3) == verdicts[-1]
    assert 20 < sum(verdicts) < 80


@pytest.mark.parametrize("seed", range(3))
def test_a_long_circuit_equals_qiskits_translation_and_not_one_gate_more(seed):
    """Exact entries here need far more than 64 bits."""
    first = random_gates(random.Random(seed), 4, 2500)
    circuit = qasm2.loads(to_qasm(first, 4), custom_instructions=qasm2.LEGACY_CUSTOM_INSTRUCTIONS)
    translated = transpile(circuit, basis_gates=["rz", "sx", "cz"], optimization_level=0)
    second = read_qasm(qasm2.dumps(translated), 4)
    assert t_count(first) > 700
    assert same(first, second, 4)
    assert not same(first, [*second, gate("t", seed)], 4)


def test_a_global_phase_is_ignored():
    assert same([gate(name, 0) for name in ("x", "t", "x", "t")], [], 1)


def test_a_relative_phase_on_one_basis_state_is_noticed(operator_of):
    ccz = to_clifford_t([gate("h", 2), gate("ccx", 0, 1, 2), gate("h", 2)])
    assert operator_of(to_qasm(ccz, 3)).equiv(np.diag([1] * 7 + [-1]))
    assert not same(ccz, [], 3)


def test_a_circuit_that_floats_take_for_the_identity_is_told_from_it():
    close = gridsynth_rz(1e-12, 1e-13)
    assert Operator(close).equiv(np.eye(2), rtol=0, atol=1e-11)
    assert not same(read_qasm(qasm2.dumps(close), 1), [], 1)
