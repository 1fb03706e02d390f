"""Linear algebra over GF(2), and Clifford gates as linear maps."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import TypeVar

import stim

from qassay_kit_qec import Operation, QecError

MAX_WORK_BITS = 10**11
_KEEPING_COST = 30
"""A vector that is kept costs memory as well as time."""

PARTS = {"X": (0,), "Z": (1,), "Y": (0, 1)}
"""Each Pauli as the places that it takes in a qubit's pair (X, Z)."""

Vector = TypeVar("Vector", int, frozenset[int])


class Span:
    """The span of some bit vectors, each an integer."""

    def __init__(self, vectors: Iterable[int] = ()) -> None:
        self._by_top_bit: dict[int, int] = {}
        self._work_bits = 0
        for vector in vectors:
            self.add(vector)

    def add(self, vector: int) -> None:
        if vector := self.remainder(vector):
            self._spend(_KEEPING_COST * vector.bit_length())
            self._by_top_bit[vector.bit_length()] = vector

    def remainder(self, vector: int) -> int:
        """Zero exactly when the vector is in the span."""
        while pivot := self._by_top_bit.get(vector.bit_length()):
            # The constant stands for the interpreter's own time for a step.
            self._spend(vector.bit_length() + 2000)
            vector ^= pivot
        return vector

    def orthogonal(self, vector: int) -> int:
        """The vector, with its bits at the pivots set so that it overlaps the whole span evenly."""
        for top_bit, pivot in sorted(self._by_top_bit.items()):
            if (vector & pivot).bit_count() & 1:
                vector ^= 1 << top_bit - 1
        return vector

    def _spend(self, bits: int) -> None:
        self._work_bits += bits
        if self._work_bits > MAX_WORK_BITS:
            raise QecError("its measurements are too many and too entangled to analyse")


def mask(indices: Iterable[int]) -> int:
    return sum(1 << index for index in indices)


def combine(vectors: Sequence[Vector], places: Iterable[int]) -> Vector:
    return functools.reduce(operator.xor, (vectors[place] for place in places))


def groups(operation: Operation) -> list[tuple[int, ...]]:
    """The qubits, or pairs of them, on which the operation acts separately."""
    width = 2 if operation.is_two_qubit else 1
    return [operation.qubits[i : i + width] for i in range(0, len(operation.qubits), width)]


@functools.cache
def images(gate: str) -> list[list[int]]:
    """What the gate turns X0, Z0, X1 and Z1 into, each as places in that same list."""
    tableau = stim.gate_data(gate).tableau
    qubits = range(len(tableau))
    outputs = [output(q) for q in qubits for output in (tableau.x_output, tableau.z_output)]
    return [
        [2 * q + part for q in qubits for part in PARTS.get("_XYZ"[output[q]], ())]
        for output in outputs
    ]


@functools.cache
def preimages(gate: str) -> list[list[int]]:
    """For each of X0, Z0, X1 and Z1 after the gate, those before it that contribute to it."""
    table = images(gate)
    return [[i for i, image in enumerate(table) if place in image] for place in range(len(table))]
