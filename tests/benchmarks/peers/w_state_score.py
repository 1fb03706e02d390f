"""Prints a program's best fidelity with the W state, as one would find it without qassay.

Qiskit builds the circuit, NumPy gives exact gradients by the adjoint method, and SciPy fits them
from at most eight starts, which is the template's number.
"""

import runpy
import sys

import numpy as np
from qiskit import transpile
from scipy.optimize import minimize

QUBITS, STARTS = 5, 8
INDEX = np.arange(2**QUBITS)
TARGET = (np.bitwise_count(INDEX) == 1) / np.sqrt(QUBITS)


def steps_of(circuit):
    """For each gate: the permutation and phases of its CX or Pauli, and its angle's linear form."""
    steps, symbols = [], list(circuit.parameters)
    for gate in transpile(circuit, basis_gates=["rx", "ry", "rz", "cx"], optimization_level=0):
        first, *rest = (circuit.find_bit(qubit).index for qubit in gate.qubits)
        bit = INDEX >> first & 1
        if gate.name == "cx":
            steps.append((INDEX ^ bit << rest[0], None, 0.0, None))
            continue
        phases = {"rx": 1, "ry": 1j * (2 * bit - 1), "rz": 1 - 2 * bit}[gate.name]
        (angle,), slopes = gate.params, np.zeros(len(symbols))
        for symbol in (used := getattr(angle, "parameters", ())):
            slopes[symbols.index(symbol)] = float(angle.gradient(symbol))
        offset = float(angle.bind(dict.fromkeys(used, 0)) if used else angle)
        steps.append((INDEX ^ (gate.name != "rz") << first, phases, offset, slopes))
    return steps


def applied(step, state, point, sign):
    order, phases, offset, slopes = step
    if phases is None:
        return state[..., order]
    half = sign * (offset + slopes @ point) / 2
    return np.cos(half) * state - 1j * np.sin(half) * phases * state[..., order]


def infidelity(point, steps):
    state = (INDEX == 0).astype(complex)
    for step in steps:
        state = applied(step, state, point, 1)
    overlap, gradient, pair = TARGET @ state, np.zeros(len(point)), np.array([state, TARGET])
    for step in reversed(steps):
        order, phases, _, slopes = step
        if phases is not None:
            turned = np.vdot(pair[1], phases * pair[0][order])
            gradient -= slopes * (overlap.conjugate() * turned).imag
        pair = applied(step, pair, point, -1)
    return 1 - abs(overlap) ** 2, gradient


def best_fidelity(circuit):
    steps, rng, least = steps_of(circuit), np.random.default_rng(0), 1.0
    for start in rng.uniform(-np.pi, np.pi, (STARTS, circuit.num_parameters)):
        if not len(start):
            return 1 - infidelity(start, steps)[0]
        least = min(least, minimize(infidelity, start, steps, "BFGS", jac=True).fun)
        if least < 1e-9:
            break
    return 1 - least


if __name__ == "__main__":
    print(best_fidelity(runpy.run_path(sys.argv[1])["build"](QUBITS)))
