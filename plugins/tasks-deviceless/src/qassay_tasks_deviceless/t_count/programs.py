"""Draws a short program of reversible arithmetic and oracles on three 4-bit registers.

A register lists its qubits from the least significant bit. No step needs a clean ancilla.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from qassay_tasks_deviceless.t_count.gates import Gate, gate

BITS = 4
N_QUBITS = 3 * BITS
MODULI = (0b10011, 0b11001, 0b11111)
"""The irreducible polynomials of degree 4 over GF(2)."""

Register = Sequence[int]


def multiply(a: Register, b: Register, c: Register, modulus: int) -> list[Gate]:
    """c ⊕= a·b in GF(16): the schoolbook product, with b multiplied by x in place for each row."""
    gates: list[Gate] = []
    shifts: list[Gate] = []
    for row, control in enumerate(a):
        if row:
            b = [b[-1], *b[:-1]]
            shift = [gate("cx", b[0], b[k]) for k in range(1, BITS) if modulus >> k & 1]
            gates += shift
            shifts += shift
        gates += [gate("ccx", control, source, target) for source, target in zip(b, c, strict=True)]
    return gates + shifts[::-1]


def add(a: Register, b: Register, carry: int) -> list[Gate]:
    """b += a + carry (mod 16), by a ripple of majority gates."""
    carries = [carry, *a[:-1]]
    gates = [*_ripple(a, b, carry), gate("cx", a[-1], b[-1]), gate("cx", carries[-1], b[-1])]
    for k in reversed(range(BITS - 1)):
        gates.append(gate("ccx", carries[k], b[k], a[k]))
        gates += [gate("cx", a[k], carries[k]), gate("cx", carries[k], b[k])]
    return gates


def compare(a: Register, b: Register, borrow: int) -> list[Gate]:
    """Flips the sign where a + borrow > b, which is the carry out of a + (not b) + borrow."""
    ripple = [*(gate("x", qubit) for qubit in b), *_ripple(a, b, borrow)]
    majority = [gate("cz", *pair) for pair in itertools.combinations((a[-2], a[-1], b[-1]), 2)]
    return ripple + majority + ripple[::-1]


def _ripple(a: Register, b: Register, carry: int) -> list[Gate]:
    """Leaves the carry into bit k + 1 on a[k]."""
    gates = []
    for k, below in enumerate([carry, *a[:-2]]):
        gates += [gate("cx", a[k], b[k]), gate("cx", a[k], below), gate("ccx", below, b[k], a[k])]
    return gates


def lookup(a: Register, value: int, target: int, borrowed: Register) -> list[Gate]:
    """Flips the target where a = value. Two borrowed qubits, in any state, are handed back."""
    flips = [gate("x", qubit) for k, qubit in enumerate(a) if not value >> k & 1]
    link = gate("ccx", a[2], borrowed[0], borrowed[1])
    half = [
        gate("ccx", a[3], borrowed[1], target),
        link,
        gate("ccx", a[0], a[1], borrowed[0]),
        link,
    ]
    return flips + 2 * half + flips


def quadratic(terms: Sequence[tuple[int, int, int]]) -> list[Gate]:
    """Adds products of two bits to a third, as in a Feistel round or a system of equations."""
    return [gate("ccx", *term) for term in terms]


def draw_program(rng: np.random.Generator) -> tuple[list[str], list[Gate]]:
    """Each of the five steps once, in any order, on any registers. Gives their names and gates."""
    names: list[str] = []
    gates: list[Gate] = []
    for kind in rng.permutation(["multiply", "add", "compare", "lookup", "quadratic"]):
        name, step = _draw_step(kind, rng)
        names.append(name)
        gates += step
    return names, gates


def _draw_step(kind: str, rng: np.random.Generator) -> tuple[str, list[Gate]]:
    order = rng.permutation(3).tolist()
    a, b, c = (range(BITS * k, BITS * (k + 1)) for k in order)
    first, second, third = ("ABC"[k] for k in order)
    bit = int(rng.choice(c))
    if kind == "multiply":
        modulus = int(rng.choice(MODULI))
        name = f"{third} ^= {first} * {second} in GF(16), modulo the polynomial {modulus:#b}"
        return name, multiply(a, b, c, modulus)
    if kind == "add":
        return f"{second} += {first} + q[{bit}] (mod 16)", add(a, b, bit)
    if kind == "compare":
        return f"flip the sign if {first} + q[{bit}] > {second}", compare(a, b, bit)
    if kind == "lookup":
        value = int(rng.integers(2**BITS))
        borrowed = rng.choice(b, 2, replace=False).tolist()
        return f"q[{bit}] ^= ({first} == {value})", lookup(a, value, bit, borrowed)
    every = [(*pair, target) for target in c for pair in itertools.combinations([*a, *b], 2)]
    chosen = np.sort(rng.choice(len(every), rng.integers(10, 17), replace=False))
    name = f"{third} ^= a quadratic function of {first} and {second}"
    return name, quadratic([every[k] for k in chosen])


def to_clifford_t(program: Sequence[Gate]) -> list[Gate]:
    """Each Toffoli as the usual seven T gates. Neighbours that undo each other are left out."""
    kept: list[Gate] = []
    for step in program:
        for new in _toffoli(*step.qubits) if step.name == "ccx" else [step]:
            touching = (k for k in reversed(range(len(kept))) if {*kept[k].qubits} & {*new.qubits})
            last = next(touching, None)
            if last is not None and kept[last] == new.inverse():
                del kept[last]
            else:
                kept.append(new)
    return kept


def _toffoli(a: int, b: int, c: int) -> list[Gate]:
    return [
        gate("h", c),
        *(gate("cx", b, c), gate("tdg", c), gate("cx", a, c), gate("t", c)),
        *(gate("cx", b, c), gate("tdg", c), gate("cx", a, c), gate("t", c)),
        gate("h", c),
        *(gate("t", b), gate("cx", a, b), gate("t", a), gate("tdg", b), gate("cx", a, b)),
    ]
