"""A test circuit's features, defined as the Frontier defines an elite's."""

import functools
import math
from typing import Any

import attrs

from qassay import Invalid
from qassay_conjectures._circuits import Member
from qassay_kit_pauli import (
    WORK_PER_SECOND,
    Ansatz,
    Landscape,
    Limits,
    PauliSum,
    observable_at,
    poorest_algebra,
    readouts_of,
)

_CONE_LIMITS = Limits(max_strings=200_000, max_work=WORK_PER_SECOND)
"""Fixed, so that a test's own limits cannot change which circuits it draws."""


@attrs.frozen
class FeatureSizes:
    """Where features are measured. A run's own sizes let its thresholds carry over."""

    structure_qubits: int = 64
    dla_qubits: int = 6


class Features:
    """Each is worked out when it is first asked for."""

    def __init__(self, member: Member, sizes: FeatureSizes, smallest: int) -> None:
        """The observable is known to fit `smallest` qubits."""
        self._member, self._sizes, self._smallest = member, sizes, smallest
        family = member.family
        self.layers = family.layers
        self.entangler = family.entangler
        self.pattern = "none" if family.entangler == "none" else family.pattern
        self.observable = family.observable

    def __call__(self, feature: str) -> Any:
        return getattr(self, feature)

    @property
    def rotation_axes(self) -> list[str]:
        gates = self._ansatz.acting_gates
        return sorted({gate.name[1] for gate in gates if len(gate.qubits) == 1})

    @property
    def rotations_per_qubit(self) -> float:
        return self._acting(width=1) / self._sizes.structure_qubits

    @property
    def two_qubit_gates_per_qubit(self) -> float:
        return self._acting(width=2) / self._sizes.structure_qubits

    @property
    def two_qubit_gates_per_layer(self) -> float:
        return self._acting(width=2) / self.layers

    @functools.cached_property
    def light_cone_qubits(self) -> int:
        terms = self._terms(self._sizes.structure_qubits)
        forms = {self._ansatz, self._ansatz.undressed()}
        return min(Landscape(form, terms, limits=_CONE_LIMITS).light_cone_qubits for form in forms)

    @property
    def log2_dla_dimension(self) -> float:
        """Zero also for a circuit in which no rotation does anything."""
        return math.log2(max(self._dla_dimension, 1))

    @property
    def dla_fill_fraction(self) -> float:
        return self._dla_dimension / ((1 << 2 * self._sizes.dla_qubits) - 1)

    @functools.cached_property
    def _ansatz(self) -> Ansatz:
        return Ansatz(self._member.circuit(self._sizes.structure_qubits))

    def _acting(self, width: int) -> int:
        return sum(len(gate.qubits) == width for gate in self._ansatz.acting_gates)

    @functools.cached_property
    def _dla_dimension(self) -> int:
        """Of the rotations that the observable, or Z on a qubit that it misses, can feel."""
        n_qubits = self._sizes.dla_qubits
        readouts = readouts_of(self._terms(n_qubits), n_qubits)
        return poorest_algebra(Ansatz(self._member.circuit(n_qubits)), readouts).dimension

    def _terms(self, n_qubits: int) -> PauliSum:
        """Those that fit."""
        try:
            return observable_at(self.observable, n_qubits)
        except Invalid:
            terms = observable_at(self.observable, self._smallest)
            return {string: w for string, w in terms.items() if string[-1][0] < n_qubits}
