"""Exact samples of all the bits together, in any Pauli basis for each qubit.

Pulled back through the network, a shot measures n commuting Pauli strings on a product state.
Gaussian elimination multiplies them into n independent strings of three kinds:

- with X or Y on a qubit in |0⟩, as has any product that includes them: each is a fair coin;
- acting on the k sites, of which there are exactly k: their joint distribution is the
  Walsh-Hadamard transform of the expectations of their 2^k products;
- the rest, whose outcome is their sign.
"""

import functools
from typing import Any

import attrs
import numpy as np
import stim
from numpy.typing import NDArray

from qassay_qtype_hidden_circuit import physics
from qassay_qtype_hidden_circuit.actions import Measure
from qassay_qtype_hidden_circuit.device import Circuit

Array = NDArray[Any]

POINTS_AT_ONCE = 128
SITES_PER_TABLE = 4


@attrs.define
class Strings:
    """Pauli strings i^phase·X^x·Z^z, with axes (point, string). The sites are the low bits."""

    x: Array
    z: Array
    phase: Array
    toggles: Array
    """The measured bits that change when this string's outcome changes, and no other's does."""
    unused: Array
    """Those that have not yet been a pivot."""

    def eliminate(self, holders: Array) -> None:
        """Of the unused strings that hold some letter, multiply the first into all the others."""
        others = (holders != 0) & self.unused
        pivot = np.arange(len(others)), others.argmax(axis=1)
        self.unused[pivot] &= ~others[pivot]
        others[pivot] = False
        x, z, phase = (part[pivot][:, None] * others for part in (self.x, self.z, self.phase))
        self.phase += phase + 2 * np.bitwise_count(self.z & x)  # ZX = -XZ
        self.x ^= x
        self.z ^= z
        self.toggles[pivot] ^= np.bitwise_xor.reduce(self.toggles * others, axis=1)


def sample(circuit: Circuit, measure: Measure, rng: np.random.Generator) -> NDArray[np.bool_]:
    """The bits as they are read, with axes (point, shot, qubit)."""
    points, qubits = measure.points, circuit.spec.qubits
    inputs_rad = np.broadcast_to(np.array(measure.inputs_rad, float), (points, circuit.spec.inputs))
    letters = "".join(text * (qubits // len(text)) for text in measure.bases).upper()
    bases = np.frombuffer(letters.encode(), np.uint8).reshape(-1, qubits) - ord("X")
    observables = _observables(circuit)[np.arange(qubits), np.broadcast_to(bases, (points, qubits))]
    at_sites = physics.site_expectations(circuit, inputs_rad)

    words = np.empty((points, measure.shots), np.uint64)
    for start in range(0, points, POINTS_AT_ONCE):
        batch = slice(start, start + POINTS_AT_ONCE)
        words[batch] = _sample_words(observables[batch], at_sites[batch], measure.shots, rng)

    bits = np.empty((*words.shape, qubits), bool)
    for qubit, flip in enumerate(circuit.flips):
        bits[..., qubit] = ((words >> qubit) & 1 == 1) ^ (rng.random(words.shape) < flip)
    return bits


def _observables(circuit: Circuit) -> Array:
    """X, Y and Z of each qubit, pulled back, as (x, z, phase) on axes (qubit, letter, part)."""
    tableau, sites, qubits = physics.pull_back(circuit), circuit.sites, circuit.spec.qubits
    order = sites + [qubit for qubit in range(qubits) if qubit not in sites]
    place = 1 << np.argsort(order).astype(np.uint64)

    def parts(pauli: stim.PauliString) -> tuple[int, int, int]:
        x, z = (int(place @ mask) for mask in pauli.to_numpy())
        return x, z, 2 * (pauli.sign == -1) + (x & z).bit_count()  # Y = iXZ

    outputs = tableau.x_output, tableau.y_output, tableau.z_output
    return np.array([[parts(of(qubit)) for of in outputs] for qubit in range(qubits)], np.uint64)


def _sample_words(
    observables: Array, at_sites: Array, shots: int, rng: np.random.Generator
) -> Array:
    """Noiseless shots with axes (point, shot), each a word with a bit for each qubit."""
    (points, qubits, _), sites = observables.shape, at_sites.shape[1]
    x, z, phase = np.moveaxis(observables, -1, 0).copy()
    toggles = np.tile(1 << np.arange(qubits, dtype=np.uint64), (points, 1))
    strings = Strings(x, z, phase, toggles, unused=np.ones((points, qubits), bool))

    for bit in range(sites, qubits):
        strings.eliminate(strings.x & (1 << bit))
    coins = ~strings.unused
    for bit in range(sites):
        strings.eliminate(strings.x & (1 << bit))
        strings.eliminate(strings.z & (1 << bit))
    minus_one = strings.unused & (phase % 4 == 2)
    on_sites = ~coins & ~strings.unused
    x, z, phase, site_toggles = (p[on_sites].reshape(points, sites) for p in (x, z, phase, toggles))

    words = np.repeat(np.bitwise_xor.reduce(toggles * minus_one, axis=1)[:, None], shots, axis=1)
    for string in np.flatnonzero(coins.any(axis=0)):
        heads = rng.integers(2, size=words.shape, dtype=bool) & coins[:, string, None]
        words ^= heads * toggles[:, string, None]
    outcomes = _draw(_walsh_hadamard(_products(x, z, phase, at_sites)), shots, rng)
    for site in range(sites):
        words ^= ((outcomes >> site) & 1 == 1) * site_toggles[:, site, None]
    return words


def _products(x: Array, z: Array, phase: Array, at_sites: Array) -> Array:
    """The expectation of every product of k strings on the sites, with axes (point, subset)."""
    points, sites = x.shape
    # Z is +1 on the other qubits, so only the sites' bits matter.
    x, z, phase = (part.astype(np.uint16) for part in (x, z % 2**sites, phase % 4))
    all_x, all_z, all_phase = np.zeros((3, points, 2**sites), np.uint16)
    for string in range(sites):
        old, new = np.s_[:, : 2**string], np.s_[:, 2**string : 2 ** (string + 1)]
        swaps = np.bitwise_count(all_z[old] & x[:, string, None])
        all_phase[new] = all_phase[old] + phase[:, string, None] + 2 * swaps
        all_x[new] = all_x[old] ^ x[:, string, None]
        all_z[new] = all_z[old] ^ z[:, string, None]

    values: Array = 1.0 - ((all_phase - np.bitwise_count(all_x & all_z)) & 2)
    by_z_and_x = at_sites[..., [[0, 1], [3, 2]]]
    for low in range(0, sites, SITES_PER_TABLE):
        # One look-up serves several sites: the table is the Kronecker product of theirs.
        table = np.ones((points, 1, 1))
        for site in range(low, min(low + SITES_PER_TABLE, sites)):
            size = 2 * table.shape[1]
            table = np.einsum("pab,pcd->pacbd", by_z_and_x[:, site], table).reshape(-1, size, size)
        cells = ((all_z >> low) & (size - 1)) * size + ((all_x >> low) & (size - 1))
        values *= table.take(cells + size**2 * np.arange(points)[:, None])
    return values


@functools.cache
def _hadamard(bits: int) -> Array:
    subsets = np.arange(2**bits)
    return np.asarray((-1.0) ** np.bitwise_count(subsets[:, None] & subsets) / 2**bits)


def _walsh_hadamard(values: Array) -> Array:
    """From the expectations of all parities to the probabilities of all outcomes."""
    bits = values.shape[1].bit_length() - 1
    high, low = _hadamard(bits // 2), _hadamard(bits - bits // 2)
    return np.asarray(high @ values.reshape(-1, len(high), len(low)) @ low).reshape(values.shape)


def _draw(probabilities: Array, shots: int, rng: np.random.Generator) -> Array:
    # Rounding leaves some impossible outcomes a little below zero.
    totals = probabilities.clip(0).cumsum(axis=1)
    return np.array([row[:-1].searchsorted(row[-1] * rng.random(shots), "right") for row in totals])
