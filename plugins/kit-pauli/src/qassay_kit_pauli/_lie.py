"""The dimension of the Lie algebra that Pauli strings generate, at any number of qubits.

Its basis is the generators' orbit under Q → PQ, for each generator P that anticommutes with Q.
By the classification of such orbits over GF(2), a connected set of generators is of one of two
kinds. A free-fermion orbit is quadratically small, up to copies, and can be walked. Any other
holds every non-central string that a quadratic form allows, and can be counted.
"""

import math
from collections.abc import Iterable, Iterator, Sequence

import attrs

from qassay_kit_pauli._bits import anticommute, axis_of, clashes, echelon, lowest, ones
from qassay_kit_pauli._text import MAX_QUBITS, PauliString

_FORM = 1 << 2 * MAX_QUBITS
"""A bit above an axis for the quadratic form, which is 1 on generators and their commutators."""


@attrs.frozen(kw_only=True)
class LieAlgebra:
    dimension: int
    parts: tuple[int, ...]
    """How many generators each mutually commuting part has, the largest first."""


def lie_algebra(generators: Iterable[PauliString]) -> LieAlgebra:
    axes = sorted({axis_of(string) for string in generators} - {0})
    neighbours = clashes(axes, axes)
    parts = [list(ones(mask)) for mask in _connected(neighbours)]
    return LieAlgebra(
        dimension=sum(_dimension(part, axes, neighbours) for part in parts),
        parts=tuple(sorted(map(len, parts), reverse=True)),
    )


def _connected(neighbours: Sequence[int]) -> Iterator[int]:
    left = (1 << len(neighbours)) - 1
    while left:
        part, pending = 0, left & -left
        while pending:
            part |= pending & -pending
            pending = (pending | neighbours[lowest(pending)]) & ~part
        left &= ~part
        yield part


def _dimension(part: list[int], axes: Sequence[int], neighbours: Sequence[int]) -> int:
    n_pairs, arf, central = _symplectic_basis([axes[index] | _FORM for index in part])
    # Free fermions with this many pairs have at most 2·n_pairs + 2 Majorana modes.
    if walked := _walk(part[0], axes, neighbours, most=math.comb(2 * n_pairs + 2, 2)):
        return walked
    n_central = len(echelon(vector & ~_FORM for vector in central))
    if len(echelon(central)) > n_central:
        per_copy = 4**n_pairs - 1  # su: the generators' relations leave no form to conserve
    elif any(vector & _FORM for vector in central):
        return ((1 << 2 * n_pairs) - 1) << n_central - 1  # su again, with half as many copies
    else:
        per_copy = (4**n_pairs + (2 * arf - 1) * 2**n_pairs) // 2  # sp or so
    return int(per_copy) << n_central


def _symplectic_basis(vectors: list[int]) -> tuple[int, int, list[int]]:
    """The span's number of anticommuting pairs, their Arf invariant, and what spans its centre."""
    n_pairs, arf, central = 0, 0, []
    while vectors:
        first = vectors.pop()
        second = next((vector for vector in vectors if _clash(first, vector)), None)
        if second is None:
            central.append(first)
            continue
        vectors.remove(second)
        for index, vector in enumerate(vectors):
            if _clash(vector, first):
                vector = _product(vector, second)
            vectors[index] = _product(vector, first) if _clash(vector, second) else vector
        vectors = [vector for vector in dict.fromkeys(vectors) if vector]
        n_pairs += 1
        arf ^= bool(first & second & _FORM)
    return n_pairs, arf, central


def _clash(first: int, second: int) -> int:
    return anticommute(first & _FORM - 1, second & _FORM - 1)


def _product(first: int, second: int) -> int:
    return first ^ second ^ _FORM * _clash(first, second)


def _walk(start: int, axes: Sequence[int], neighbours: Sequence[int], most: int) -> int | None:
    """The orbit's size, or None if it has more than `most` patterns of commutation.

    Strings with one pattern differ by a central string, and each such factor doubles the orbit.
    """
    found = {neighbours[start]: axes[start]}
    queue = list(found)
    factors = set()
    for pattern in queue:
        for index in ones(pattern):
            axis, following = found[pattern] ^ axes[index], pattern ^ neighbours[index]
            if following in found:
                factors.add(found[following] ^ axis)
            else:
                found[following] = axis
                queue.append(following)
        if len(found) > most:
            return None
    return len(found) << len(echelon(factors))
