"""Probes of a few qubits: a product state, a time, and one Pauli observable."""

import math
import re
import reprlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from qassay import Cost, Invalid, Record, setting
from qassay_kit_devices._limits import limit_size
from qassay_kit_devices._shots import record_of

__all__ = [
    "BaseProbe",
    "chain_terms",
    "observable_setting",
    "pauli_factors",
    "probe_cost",
    "probe_record",
    "state_setting",
]

NAMED_STATES = {
    "0": (0.0, 0.0),
    "1": (math.pi, 0.0),
    "+": (math.pi / 2, 0.0),
    "-": (math.pi / 2, math.pi),
    "r": (math.pi / 2, math.pi / 2),
    "l": (math.pi / 2, -math.pi / 2),
}


def state_setting(qubits: int) -> Any:
    """The field `state` of a probe."""
    return setting(
        f"Qubit 0 first. Either {qubits} letters, of 0 and 1 (Z = ±1), + and - (X = ±1), r and l "
        f"(Y = ±1); or {qubits} pairs [θ, φ] in radians, for cos(θ/2)|0⟩ + exp(iφ)·sin(θ/2)|1⟩.",
        min=-1000,
        max=1000,
        items=(qubits, qubits),
        length=qubits,
    )


def observable_setting(qubits: int) -> Any:
    """The field `observable` of a probe."""
    last = qubits - 1
    return setting(
        f"A product of Paulis on any of the qubits 0 to {last}, such as Z{last} or X0Y1Z{last}.",
        length=40,
    )


class BaseProbe:
    """The base of a config class with the fields `state`, `time_us` and `observable`."""

    __slots__ = ()

    qubits: ClassVar[int]
    """At most ten, since a label gives a qubit one digit."""

    if TYPE_CHECKING:

        @property
        def state(self) -> str | tuple[tuple[float, ...], ...]: ...
        @property
        def time_us(self) -> float: ...
        @property
        def observable(self) -> str: ...

    def __attrs_post_init__(self) -> None:
        if isinstance(self.state, str):
            if len(self.state) != self.qubits or not set(self.state.lower()) <= set(NAMED_STATES):
                allowed = f"{self.qubits} letters, of {' '.join(NAMED_STATES)}"
                raise Invalid(f"got {self.state!r}; allowed: {allowed}", "state")
        elif any(len(pair) != 2 for pair in self.state):
            raise Invalid("must give each qubit a pair [θ, φ]", "state")
        last = self.qubits - 1
        if not re.fullmatch(rf"( *[XYZxyz][0-{last}])+ *", self.observable):
            allowed = f"X, Y or Z followed by a qubit from 0 to {last}, once or more, as in X0Y1"
            raise Invalid(f"got {reprlib.repr(self.observable)}; allowed: {allowed}", "observable")
        if len(dict(self.paulis)) < len(self.paulis):
            raise Invalid("names a qubit twice", "observable")

    @property
    def angles_rad(self) -> tuple[tuple[float, ...], ...]:
        """(θ, φ) of each qubit."""
        if isinstance(self.state, str):
            return tuple(NAMED_STATES[letter] for letter in self.state.lower())
        return self.state

    @property
    def paulis(self) -> list[tuple[int, str]]:
        return pauli_factors(self.observable)


def pauli_factors(label: str) -> list[tuple[int, str]]:
    """The qubits and letters of a Pauli operator: X0Y1 is [(0, "X"), (1, "Y")]."""
    return [(int(qubit), letter) for letter, qubit in re.findall(r"([XYZ])(\d)", label.upper())]


def chain_terms(qubits: int) -> tuple[str, ...]:
    """X0, Y0, Z0, X0X1, X0Y1, ...: the Paulis on one qubit or two neighbours of an open chain."""
    terms = []
    for qubit in range(qubits):
        terms += [f"{a}{qubit}" for a in "XYZ"]
        if qubit + 1 < qubits:
            terms += [f"{a}{qubit}{b}{qubit + 1}" for a in "XYZ" for b in "XYZ"]
    return tuple(terms)


def probe_cost(probes: Sequence[BaseProbe], shots: int, *, most_us: float) -> Cost:
    """One of `probes` for each, and its time of `evolution_us`, which may sum to `most_us`."""
    evolution_us = math.fsum(probe.time_us for probe in probes)
    limit_size(evolution_us, most_us, "µs in all")
    resources = {"probes": len(probes), "evolution_us": evolution_us}
    return Cost(resources, duration_s=1e-6 * evolution_us * shots)


def probe_record(means: NDArray[np.float64], shots: int, rng: np.random.Generator) -> Record:
    """`outcome`, +1 or -1, with axes (probe, shot)."""
    is_up = np.array([rng.random(shots) < (1 + mean) / 2 for mean in means], np.int8)
    return record_of("probe", "shot", outcome=2 * is_up - 1)
