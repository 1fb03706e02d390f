"""The register's exact dynamics and their gradients, for any parameters.

A state is its 1,024 Pauli expectations, with I, X, Y, Z of qubit 0 as the slowest axis. Every
parameter acts within one pair of qubits, so the generator is a sum of ten real 16 × 16 matrices.
Arrays of states are (Pauli, column).
"""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qassay_kit_devices.probes import pauli_factors
from qassay_qtype_hidden_lindbladian.actions import QUBITS, Probe
from qassay_qtype_hidden_lindbladian.spec import BASIS, ENTRIES, TERMS

Real = NDArray[np.floating[Any]]

PAULI = {
    "I": np.eye(2),
    "X": np.array([[0, 1], [1, 0]]),
    "Y": np.array([[0, -1j], [1j, 0]]),
    "Z": np.array([[1, 0], [0, -1]]),
}
PAIRS = tuple(itertools.combinations(range(QUBITS), 2))
PARAMETERS = len(TERMS) + len(ENTRIES)
STEP_NORM = 10.0
"""The bound on ‖L‖·t of one Taylor series. Longer ones would lose digits to cancellation."""
MOST_ORDERS = 45
NODES = 4
"""Of the Gauss-Legendre rule in each step."""
BATCH_STEPS = 128
"""Probes times steps that are worked on at once, which keeps them in the cache."""


@functools.cache
def _generators() -> list[tuple[list[int], Real]]:
    """For each pair: which parameters act in it, and their flattened 16 × 16 generators."""
    paulis = np.array([np.kron(a, b) for a in PAULI.values() for b in PAULI.values()])

    def home(*labels: str) -> tuple[int, list[Any]]:
        """The first pair that holds these operators, and their matrices there."""
        letters = [dict(pauli_factors(label)) for label in labels]
        pair = next(pair for pair in PAIRS if all(set(each) <= set(pair) for each in letters))
        factors = [[PAULI[each.get(qubit, "I")] for qubit in pair] for each in letters]
        return PAIRS.index(pair), [np.kron(*each) for each in factors]

    images = []
    for term in TERMS:
        pair, (p,) = home(term)
        images.append((pair, -0.5j * (p @ paulis - paulis @ p)))
    for a, b, unit in ENTRIES.values():
        pair, (p, q) = home(BASIS[a], BASIS[b])
        image = unit * (p @ paulis @ q - (q @ p @ paulis + paulis @ q @ p) / 2)
        # K_ba adds the adjoint, which doubles the real part that is taken below.
        images.append((pair, image if a == b else 2 * image))

    owners = np.array([pair for pair, _ in images])
    flat = np.array([image for _, image in images]).reshape(PARAMETERS, 16, 16)
    matrices = (paulis.reshape(16, 16).conj() @ flat.swapaxes(1, 2)).real.reshape(-1, 256) / 4
    rows = [np.flatnonzero(owners == pair).tolist() for pair in range(len(PAIRS))]
    return [(own, matrices[own]) for own in rows]


class Dynamics:
    """exp(Lt) by Taylor series. Probes of one time share the work on a state or an observable."""

    def __init__(self, parameters: Real, dtype: type = np.float64) -> None:
        """`parameters` is every ω, then K's entries. Single precision is enough for a fit."""
        blocks = np.array([parameters[own] @ each for own, each in _generators()])
        self._blocks: Real = blocks.reshape(-1, 16, 16).astype(dtype)
        self._norm_per_us = float(np.linalg.norm(self._blocks, 2, axis=(1, 2)).sum())
        self._negligible = 1e-9 if dtype is np.float64 else 3e-5

    def steps(self, probe: Probe) -> int:
        """Into how many series a probe is cut: the measure of its work."""
        return max(1, math.ceil(self._norm_per_us * probe.time_us / STEP_NORM))

    def means(self, probes: Sequence[Probe]) -> NDArray[np.float64]:
        """The mean outcome of each probe."""
        means = np.empty(len(probes))
        for rows, batch in self._batches(probes):
            observed, which = self._path(batch, _observable, backward=True, nodes=np.empty(0))
            means[rows] = np.vecdot(observed[-1].T[which], [_state(p) for p in batch])
        return means

    def means_and_jacobian(self, probes: Sequence[Probe]) -> tuple[Real, Real]:
        """The mean outcomes, and their derivatives as (probe, parameter).

        The derivative by a parameter with generator G is ∫ O(t - s)·G ρ(s) ds from 0 to t, where
        O is the observable in the Heisenberg picture. So two passes give them all.
        """
        means, jacobian = np.empty(len(probes)), np.empty((len(probes), PARAMETERS))
        roots, weights = np.polynomial.legendre.leggauss(NODES)
        for rows, batch in self._batches(probes):
            observed, which = self._path(batch, _observable, backward=True, nodes=(roots + 1) / 2)
            states, whose = self._path(batch, _state, backward=False, nodes=(roots + 1) / 2)
            means[rows] = np.vecdot(observed[-1].T[which], [_state(p) for p in batch])

            # The nodes are symmetric, so the reversed path of O meets that of ρ.
            bras, kets = observed[-2::-1], states[:-1]
            shares = np.resize(weights, len(kets)) * NODES / (2 * len(kets))
            kets = kets * shares.astype(kets.dtype)[:, None, None]
            times_us = np.array([[probe.time_us] for probe in batch])
            for pair, (own, generators) in zip(PAIRS, _generators(), strict=True):
                overlaps = _by_pair(bras, pair)[which] @ _by_pair(kets, pair)[whose].swapaxes(1, 2)
                jacobian[np.ix_(rows, own)] = times_us * (overlaps.reshape(-1, 256) @ generators.T)
        return means, jacobian

    def _batches(self, probes: Sequence[Probe]) -> Iterator[tuple[list[int], list[Probe]]]:
        """Probes of like length, and then of like observable, together with their places."""
        steps = [self.steps(probe) for probe in probes]
        waiting = sorted(range(len(probes)), key=lambda row: (-steps[row], probes[row].observable))
        while waiting:
            size = max(8, BATCH_STEPS // steps[waiting[0]])
            rows, waiting = waiting[:size], waiting[size:]
            yield rows, [probes[row] for row in rows]

    def _path(
        self, batch: Sequence[Probe], start: Callable[[Probe], Real], *, backward: bool, nodes: Real
    ) -> tuple[Real, list[int]]:
        """(time, Pauli, column) at every step's nodes and at the end, and each probe's column."""
        keys = [(p.observable if backward else p.state, p.time_us) for p in batch]
        distinct = dict(zip(keys, batch, strict=True))
        columns = {key: column for column, key in enumerate(distinct)}
        blocks = self._blocks.swapaxes(1, 2) if backward else self._blocks
        steps = self.steps(batch[0])
        step_us = np.array([probe.time_us / steps for probe in distinct.values()], blocks.dtype)

        vectors = np.column_stack([start(p) for p in distinct.values()]).astype(blocks.dtype)
        path: list[Real] = []
        for _ in range(steps):
            series = [vectors]
            while len(series) < MOST_ORDERS and np.abs(series[-1]).max() > self._negligible:
                series.append(_apply(blocks, series[-1]) * (step_us / len(series)))
            powers = np.append(nodes, 1)[:, None] ** np.arange(len(series))
            *inside, vectors = np.tensordot(powers.astype(blocks.dtype), series, 1)
            path += inside
        return np.array([*path, vectors]), [columns[key] for key in keys]


def _apply(blocks: Real, vectors: Real) -> Real:
    result = np.zeros(vectors.shape, vectors.dtype)
    for (i, j), block in zip(PAIRS, blocks, strict=True):
        shape, order = (4**i, 4, 4 ** (j - i - 1), 4, -1), (0, 2, 1, 3, 4)
        moved = vectors.reshape(shape).transpose(order)
        image = block @ moved.reshape(4 ** (j - 1), 16, -1)
        view = result.reshape(shape).transpose(order)
        view += image.reshape(moved.shape)
    return result


def _by_pair(path: Real, pair: tuple[int, int]) -> Real:
    """(column, the pair's 16 Paulis, every time and every Pauli of the other qubits)."""
    split = path.reshape(len(path), *[4] * QUBITS, -1)
    moved = np.moveaxis(split, (-1, 1 + pair[0], 1 + pair[1]), (0, 1, 2))
    return moved.reshape(len(moved), 16, -1)


def _state(probe: Probe) -> Real:
    return _expectations(probe.angles_rad)


@functools.lru_cache(maxsize=256)
def _expectations(angles_rad: tuple[tuple[float, ...], ...]) -> Real:
    theta, phi = np.array(angles_rad).T
    bloch = [np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)]
    qubits = np.column_stack([np.ones(QUBITS), *bloch])
    return np.ravel(functools.reduce(np.multiply.outer, qubits))


def _observable(probe: Probe) -> Real:
    vector = np.zeros(4**QUBITS)
    vector[sum("IXYZ".index(letter) * 4 ** (QUBITS - 1 - q) for q, letter in probe.paulis)] = 1
    return vector
