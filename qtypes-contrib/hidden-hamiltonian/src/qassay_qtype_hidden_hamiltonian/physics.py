"""The chain's exact dynamics and their gradients, for any coefficients.

States are rows of 1,024 amplitudes, with qubit 0 as the highest bit. Every term lies within one of
three blocks of four qubits (0-3, 3-6, 6-9), so H acts as three 16 × 16 matrices.
"""

import functools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import jv

from qassay_kit_devices.probes import pauli_factors
from qassay_qtype_hidden_hamiltonian.actions import QUBITS, Probe
from qassay_qtype_hidden_hamiltonian.spec import TERMS

Real = NDArray[np.float64]
Complex = NDArray[np.complex128]

PAULI = {
    "I": np.eye(2, dtype=complex),
    "X": np.array([[0, 1], [1, 0]], complex),
    "Y": np.array([[0, -1j], [1j, 0]]),
    "Z": np.array([[1, 0], [0, -1]], complex),
}
BLOCK_STARTS = (0, 3, 6)
BATCH_US = 16.0
"""The evolution that is worked on at once, which keeps a batch's series in the cache."""


def _block_paulis() -> Complex:
    """(block, term, 16, 16): each term's matrix in its own block, and zero in the other two."""
    matrices = np.zeros((len(BLOCK_STARTS), len(TERMS), 16, 16), complex)
    for index, term in enumerate(TERMS):
        letters = dict(pauli_factors(term))
        block = min(min(letters) // 3, 2)
        on_each = [PAULI[letters.get(BLOCK_STARTS[block] + k, "I")] for k in range(4)]
        matrices[block, index] = functools.reduce(np.kron, on_each)
    return matrices


BLOCK_PAULIS = _block_paulis()


class Evolution:
    """exp(-iHt) as a Chebyshev series, whose terms serve every time at once."""

    def __init__(self, omega_rad_per_us: Real) -> None:
        blocks = np.einsum("t,btij->bij", omega_rad_per_us / 2, BLOCK_PAULIS)
        self.radius = max(float(np.abs(np.linalg.eigvalsh(blocks)).max(axis=1).sum()), 1e-6)
        """A bound on |H|, in rad/µs."""
        self._blocks = 2 * blocks / self.radius

    def __call__(self, states: Complex, times_us: Real) -> Complex:
        """From (probe, amplitude) and (probe, time) to (probe, time, amplitude)."""
        phases = self.radius * times_us
        # Past this order the Bessel functions are below 1e-7.
        longest = np.abs(phases).max()
        orders = np.arange(math.ceil(longest + 6 * longest ** (1 / 3)) + 3)
        series = np.empty((len(orders), *states.shape), complex)
        series[0], series[1] = states, self._doubled(states) / 2
        for k in orders[2:]:
            np.subtract(self._doubled(series[k - 1]), series[k - 2], out=series[k])
        weights = np.where(orders, 2, 1) * (-1j) ** orders * jv(orders, phases[..., None])
        return np.asarray(weights @ series.swapaxes(0, 1))

    def _doubled(self, states: Complex) -> Complex:
        """2H/radius on each state."""
        first, middle, last = self._blocks
        result = (first @ states.reshape(-1, 16, 64)).reshape(states.shape)
        result += (middle @ states.reshape(-1, 16, 8)).reshape(states.shape)
        result += (states.reshape(-1, 16) @ last.T).reshape(states.shape)
        return np.asarray(result)


def expectations(omega_rad_per_us: Real, probes: Sequence[Probe]) -> Real:
    """The mean outcome of each probe."""
    evolve = Evolution(omega_rad_per_us)
    means = np.empty(len(probes))
    for rows, batch, times_us in _batches(probes):
        final = evolve(_prepared(batch), times_us)[:, 0]
        means[rows] = np.vecdot(final, _observed(batch, final)).real
    return means


def expectations_and_jacobian(omega_rad_per_us: Real, probes: Sequence[Probe]) -> tuple[Real, Real]:
    """The mean outcomes, and their derivatives by every ω as (probe, term).

    d⟨O⟩/dω_P = Im ∫ ⟨λ(s)|P|ψ(s)⟩ ds from 0 to t, where λ(s) is Oψ(t) evolved back to s. So one
    pass forward and one back give all the derivatives.
    """
    evolve = Evolution(omega_rad_per_us)
    means, jacobian = np.empty(len(probes)), np.zeros((len(probes), len(TERMS)))
    for rows, batch, times_us in _batches(probes):
        nodes, weights = _quadrature(2 + math.ceil(evolve.radius * times_us.max() / 2))
        states = evolve(_prepared(batch), times_us * np.append(nodes, 1))
        observed = _observed(batch, states[:, -1])
        means[rows] = np.vecdot(states[:, -1], observed).real
        kets = states[:, :-1] * (times_us * weights)[..., None]
        bras = evolve(observed, times_us * (nodes - 1)).conj()
        for start, paulis in zip(BLOCK_STARTS, BLOCK_PAULIS, strict=True):
            overlaps = _by_block(bras, start) @ _by_block(kets, start).swapaxes(1, 2)
            jacobian[rows] += (overlaps.reshape(-1, 256) @ paulis.reshape(-1, 256).T).imag
    return means, jacobian


def _batches(probes: Sequence[Probe]) -> Iterator[tuple[list[int], list[Probe], Real]]:
    """Probes of like length together, with their places and a column of their times."""
    waiting = sorted(range(len(probes)), key=lambda row: -probes[row].time_us)
    while waiting:
        size = math.ceil(BATCH_US / max(probes[waiting[0]].time_us, 1))
        rows, waiting = waiting[:size], waiting[size:]
        batch = [probes[row] for row in rows]
        yield rows, batch, np.array([[probe.time_us] for probe in batch])


@functools.cache
def _quadrature(size: int) -> tuple[Real, Real]:
    """Gauss-Legendre nodes and weights on [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss(size)
    return (nodes + 1) / 2, weights / 2


def _prepared(probes: Sequence[Probe]) -> Complex:
    theta, phi = np.array([probe.angles_rad for probe in probes]).T
    qubits = np.stack([np.cos(theta / 2), np.exp(1j * phi) * np.sin(theta / 2)], axis=-1)
    states = np.ones((len(probes), 1), complex)
    for qubit in qubits[::-1]:
        states = (qubit[:, :, None] * states[:, None, :]).reshape(len(probes), -1)
    return states


def _observed(probes: Sequence[Probe], states: Complex) -> Complex:
    """Each probe's observable, applied to its state."""
    results = states.copy()
    for result, probe in zip(results, probes, strict=True):
        for qubit, letter in probe.paulis:
            view = result.reshape(-1, 2, 2 ** (QUBITS - 1 - qubit))
            view[:] = np.tensordot(PAULI[letter], view, (1, 1)).swapaxes(0, 1)
    return results


def _by_block(states: Complex, start: int) -> Complex:
    """(probe, the block's 16 levels, every time and every level of the other qubits)."""
    split = states.reshape(len(states), -1, 16, 2 ** (QUBITS - 4 - start))
    return split.swapaxes(1, 2).reshape(len(states), 16, -1)
