"""The family of circuits that circuit-surrogate draws from.

Twelve sites are rotated, and CNOTs give every qubit the parity of up to three of them and of one
shared random bit, which leaves no qubit with a mean of its own. A pair's correlation in that basis
is then a product of cos(θ + δ), over the rotations that just one of the two depends on.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from qassay_qtype_hidden_circuit.device import Circuit, Gate, GateName
from qassay_qtype_hidden_circuit.spec import Spec

SPEC = Spec()
ROTATIONS_PER_SITE = (1,) * 6 + (2,) * 6
SITES = len(ROTATIONS_PER_SITE)
MOST_ROTATIONS_PER_QUBIT = 3
TERMS_PER_PAIR = (9.5, 10.0)
"""The mean count of Fourier terms. Errors go as its root, so a narrow band keeps draws as hard."""

FROM_Z: dict[str, tuple[GateName, ...]] = {"X": ("h",), "Y": ("h", "s"), "Z": ()}


def draw_circuit(rng: np.random.Generator) -> Circuit:
    while True:
        drives = _draw_drives(rng)
        parities = _draw_parities(drives, rng)
        if TERMS_PER_PAIR[0] <= _terms_per_pair(drives, parities) <= TERMS_PER_PAIR[1]:
            break
    # Row r of `parities` is the qubit labels[r]. The sites come first, and the shared bit last.
    labels: list[int] = rng.permutation(SPEC.qubits).tolist()
    gates = [
        *_rotations(drives, labels, rng),
        *_network(parities, labels),
        *_local_frames(str(rng.choice(list(FROM_Z))), rng),
    ]
    flips = rng.uniform(SPEC.least_flip, SPEC.most_flip, SPEC.qubits)
    return Circuit(spec=SPEC, gates=tuple(gates), flips=tuple(flips.tolist()))


def _draw_drives(rng: np.random.Generator) -> list[list[int]]:
    """The inputs that drive each site's rotations."""
    inputs = rng.permutation(np.repeat(np.arange(SPEC.inputs), SPEC.rotations_per_input))
    ends = np.cumsum(rng.permutation(ROTATIONS_PER_SITE))
    return [part.tolist() for part in np.split(inputs, ends[:-1])]


def _draw_parities(drives: list[list[int]], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Which sites each qubit holds the parity of, with axes (qubit, site)."""
    neighbours = [
        subset
        for size in (2, 3)
        for subset in itertools.combinations(range(SITES), size)
        if subset[-1] - subset[0] <= 2
        and sum(len(drives[site]) for site in subset) <= MOST_ROTATIONS_PER_QUBIT
    ]
    # With every site on three qubits or more, no pair can show its coherence in another basis.
    subsets: list[tuple[int, ...]] = [(site,) for _ in range(3) for site in range(SITES)]
    subsets += [neighbours[i] for i in rng.integers(len(neighbours), size=rng.integers(8, 17))]
    subsets += [(site,) for site in rng.integers(SITES, size=SPEC.qubits - 1 - len(subsets))]
    return np.array([[site in subset for site in range(SITES)] for subset in [*subsets, ()]])


def _terms_per_pair(drives: list[list[int]], parities: NDArray[np.bool_]) -> float:
    """A product of n cosines of one input has n + 1 frequencies."""
    uses = np.array([np.bincount(inputs, minlength=SPEC.inputs) for inputs in drives])
    first, second = np.triu_indices(SPEC.qubits, 1)
    cosines = (parities[first] ^ parities[second]) @ uses
    return float((cosines + 1).prod(axis=1).mean())


def _rotations(drives: list[list[int]], labels: list[int], rng: np.random.Generator) -> list[Gate]:
    gates = []
    for site, inputs in enumerate(drives):
        names: tuple[GateName, ...] = ("rx", "ry") if rng.integers(2) else ("ry", "rx")
        for name, index in zip(names, inputs, strict=False):
            offset_rad = rng.uniform(-np.pi, np.pi)
            gates.append(
                Gate(name=name, qubits=(labels[site],), input=index, offset_rad=offset_rad)
            )
    return gates


def _network(parities: NDArray[np.bool_], labels: list[int]) -> list[Gate]:
    links = [(site, row) for site, row in np.argwhere(parities.T) if row != site]
    links += [(-1, row) for row in range(SPEC.qubits - 1)]
    cnots = [Gate(name="cx", qubits=(labels[control], labels[row])) for control, row in links]
    return [Gate(name="h", qubits=(labels[-1],)), *cnots]


def _local_frames(basis: str, rng: np.random.Generator) -> list[Gate]:
    """A random Clifford gate on each qubit, among those that take ±Z to the basis."""
    keep_z: tuple[GateName, ...] = ("x", "z", "s")
    gates = []
    for qubit in range(SPEC.qubits):
        names = [name for name in keep_z if rng.integers(2)]
        gates += [Gate(name=name, qubits=(qubit,)) for name in (*names, *FROM_Z[basis])]
    return gates
