"""The drawn circuits do the arithmetic that they are said to do."""

import itertools
import re

import numpy as np
import pytest
from qiskit import qasm2
from qiskit.quantum_info import Statevector

from qassay_tasks_deviceless.t_count import programs
from qassay_tasks_deviceless.t_count.gates import t_count, to_qasm

STATES = np.arange(2**12)
A, B, C = range(4), range(4, 8), range(8, 12)
a, b, c = STATES & 15, STATES >> 4 & 15, STATES >> 8


def run(gates):
    """Where each basis state goes, and its sign."""
    states, signs = STATES.copy(), np.ones(len(STATES))
    for name, qubits in gates:
        controls = sum(1 << qubit for qubit in qubits[:-1])
        on = states & controls == controls
        if name == "cz":
            signs[on & (states >> qubits[-1] & 1 == 1)] *= -1
        else:
            states[on] ^= 1 << qubits[-1]
    return states, signs


@pytest.mark.parametrize("modulus", programs.MODULI)
def test_multiply_adds_the_product_in_the_field(modulus):
    product = np.bitwise_xor.reduce([(a >> k & 1) * b << k for k in range(4)])
    for k in (2, 1, 0):
        product ^= (product >> 4 + k & 1) * modulus << k
    assert np.all(product[(a > 0) & (b > 0)])
    assert np.array_equal(run(programs.multiply(A, B, C, modulus))[0], STATES ^ product << 8)


def test_add_adds_with_a_carry():
    assert np.array_equal(run(programs.add(A, B, 8))[0], a | (a + b + c % 2) % 16 << 4 | c << 8)


def test_compare_changes_only_the_sign():
    states, signs = run(programs.compare(A, B, 8))
    assert np.array_equal(states, STATES)
    assert np.array_equal(signs < 0, a + c % 2 > b)


def test_lookup_flips_the_target_and_restores_what_it_borrows():
    assert np.array_equal(run(programs.lookup(A, 11, 9, [6, 4]))[0], STATES ^ (a == 11) << 9)


def test_the_clifford_t_circuit_does_what_its_program_does():
    rng = np.random.default_rng(0)
    _, program = programs.draw_program(rng)
    states, signs = run(program)
    start = rng.normal(size=len(STATES))
    circuit = qasm2.loads(to_qasm(programs.to_clifford_t(program), 12))
    assert np.allclose(Statevector(start).evolve(circuit).data[states], signs * start)


def test_draws_are_large_distinct_and_unpadded():
    texts = set()
    for seed in range(30):
        gates = programs.to_clifford_t(programs.draw_program(np.random.default_rng(seed))[1])
        assert 250 <= t_count(gates) <= 364
        assert all(first != second.inverse() for first, second in itertools.pairwise(gates))
        texts.add(to_qasm(gates, 12))
    assert len(texts) == 30
    assert all(len(re.findall(r"^h ", text, re.MULTILINE)) > 40 for text in texts)
