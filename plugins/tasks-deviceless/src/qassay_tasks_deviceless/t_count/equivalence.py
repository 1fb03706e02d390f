"""Decides whether two Clifford+T circuits are equal up to a phase, in integers alone.

W = (second)⁻¹·(first) is written as m rotations about Pauli strings. With ω = exp(iπ/4), twice a
rotation is (1 + ωᵏ)·I + (1 - ωᵏ)·P, so 2ᵐ·W has its entries in Z[ω]. That ring maps onto the
integers modulo any prime p = 1 (mod 8), where numbers cannot grow. Each round draws a prime and
a vector v, and asks whether W·v is a multiple of v.

If W is a multiple of the identity, every round says so: a refusal is a proof. If not, it has a
nonzero entry off the diagonal, or difference along it. The four conjugates of that number are
at most 2ᵐ⁺¹, so at most 4(m + 1)/30 primes above 2³⁰ divide its norm, however small it is. With
m below 5,000 those are under 670 of the 12.6 million that are drawn from. For any other prime,
v is an eigenvector with a chance of about 1/p at most. So a round errs with a chance below 2⁻¹⁴.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import stim
from numpy.typing import NDArray

from qassay_tasks_deviceless.t_count.gates import CLIFFORDS, T_GATES, Gate, inverse

ROUNDS = 6
Ints = NDArray[np.int64]

# Stim decomposes a Clifford into these three. Each is a product of rotations, up to a phase.
_AS_ROTATIONS = {
    "S": (("Z", 2),),
    "H": (("Z", 2), ("X", 2), ("Z", 2)),
    "CX": (("ZI", 2), ("IX", 2), ("ZX", -2)),
}


class Rotation(NamedTuple):
    """Multiplies the states with eigenvalue -1 under `axis` by ω to the power `steps`."""

    axis: stim.PauliString
    steps: int


def equivalent(
    first: Sequence[Gate], second: Sequence[Gate], n_qubits: int, rng: np.random.Generator
) -> bool:
    fields = [_draw_field(rng) for _ in range(ROUNDS)]
    primes = np.array([[prime] for prime, _ in fields])
    powers = np.array([[pow(root, k, prime) for k in range(8)] for prime, root in fields])
    start = rng.integers(0, primes, size=(ROUNDS, 2**n_qubits))
    start[:, 0] = 1
    state = start
    for rotation in as_rotations([*first, *inverse(second)], n_qubits):
        state = _rotated(state, rotation, powers, primes)
    return bool(np.array_equal(state, state[:, :1] * start % primes))


def as_rotations(gates: Sequence[Gate], n_qubits: int) -> Iterator[Rotation]:
    """One rotation for each T gate, then the Clifford gates all together as O(n²) more."""
    undoing = {
        name: stim.Tableau.from_named_gate(theirs).inverse() for name, theirs in CLIFFORDS.items()
    }
    undone = stim.Tableau(n_qubits)
    for name, qubits in gates:
        if name in T_GATES:
            yield Rotation(undone.z_output(qubits[0]), 1 if name == "t" else -1)
        else:
            undone.prepend(undoing[name], qubits)
    for instruction in undone.inverse().to_circuit("elimination"):
        for targets in instruction.target_groups():
            for letters, steps in _AS_ROTATIONS[instruction.name]:
                axis = stim.PauliString(n_qubits)
                for target, letter in zip(targets, letters, strict=True):
                    axis[target.value] = letter
                yield Rotation(axis, steps)


def _rotated(state: Ints, rotation: Rotation, powers: Ints, primes: Ints) -> Ints:
    """Twice the rotation, on one row for each prime. `powers` holds each prime's ω⁰ to ω⁷."""
    axis, steps = rotation
    x, z = (int(bits @ (1 << np.arange(len(axis)))) for bits in axis.to_numpy())
    # P|j⟩ = sign · i^(number of Ys) · (-1)^(z·j) |j ⊕ x⟩
    phase = (2 * (x & z).bit_count() + (4 if axis.sign == -1 else 0)) % 8
    source = np.arange(state.shape[1]) ^ x
    signs = np.where(np.bitwise_count(source & z) & 1, -1, 1)
    turn = powers[:, [steps % 8]]
    stay = (1 + turn) % primes
    move = (1 - turn) * powers[:, [phase]] % primes
    # Every factor is below 2³¹, so the sum of two products fits in 63 bits and a sign.
    total: Ints = state.take(source, axis=1)
    total *= signs
    total *= move
    total += stay * state
    # NumPy divides by one number several times faster than it takes remainders.
    for row, prime in zip(total, primes[:, 0], strict=True):
        row -= row // prime * prime
    return total


def _draw_field(rng: np.random.Generator) -> tuple[int, int]:
    """A uniform prime p = 1 (mod 8) between 2³⁰ and 2³¹, and an ω with ω⁴ = -1 modulo p."""
    divisors = np.arange(3, math.isqrt(2**31) + 1, 2)
    while True:
        prime = 8 * int(rng.integers(2**27, 2**28)) + 1
        if np.all(prime % divisors):
            break
    while True:
        root = pow(int(rng.integers(2, prime)), (prime - 1) // 8, prime)
        if pow(root, 4, prime) == prime - 1:
            return prime, root
