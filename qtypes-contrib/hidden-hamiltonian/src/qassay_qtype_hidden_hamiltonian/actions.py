"""Public: what may be asked of the chain, and the records that come back."""

import math
import re
import reprlib

import attrs

from qassay import Invalid, setting

QUBITS = 10
LONGEST_US = 250.0
NAMED_STATES = {
    "0": (0.0, 0.0),
    "1": (math.pi, 0.0),
    "+": (math.pi / 2, 0.0),
    "-": (math.pi / 2, math.pi),
    "r": (math.pi / 2, math.pi / 2),
    "l": (math.pi / 2, -math.pi / 2),
}


@attrs.frozen(kw_only=True)
class Probe:
    """One experiment: prepare a product state, let it evolve, and measure a Pauli operator."""

    state: str | tuple[tuple[float, ...], ...] = setting(
        "Qubit 0 first. Either ten letters, of 0 and 1 (Z = ±1), + and - (X = ±1), r and l "
        "(Y = ±1); or ten pairs [θ, φ] in radians, for cos(θ/2)|0⟩ + exp(iφ)·sin(θ/2)|1⟩.",
        min=-1000,
        max=1000,
        items=(QUBITS, QUBITS),
        length=QUBITS,
    )
    time_us: float = setting(
        "How long it evolves: at least the spec's shortest_us.", unit="µs", min=0, max=LONGEST_US
    )
    observable: str = setting(
        "A product of Paulis on any of the qubits 0 to 9, such as Z4 or X0Y1Z7.", length=40
    )

    def __attrs_post_init__(self) -> None:
        if isinstance(self.state, str):
            if len(self.state) != QUBITS or not set(self.state.lower()) <= set(NAMED_STATES):
                allowed = f"{QUBITS} letters, of {' '.join(NAMED_STATES)}"
                raise Invalid(f"got {self.state!r}; allowed: {allowed}", "state")
        elif any(len(pair) != 2 for pair in self.state):
            raise Invalid("must give each qubit a pair [θ, φ]", "state")
        if not re.fullmatch(r"( *[XYZxyz][0-9])+ *", self.observable):
            allowed = "X, Y or Z followed by a qubit from 0 to 9, once or more, as in X0Y1"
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
        return factors(self.observable)


@attrs.frozen(kw_only=True)
class Probes:
    """Run each probe for the spec's number of shots, under U = exp(-iHt).

    Preparation and measurement are perfect. The record holds `outcome`, the measured eigenvalue +1
    or -1, with axes (probe, shot). Each probe costs one of the budget's `probes`, and its time_us
    of `evolution_us`: once, not once a shot.
    """

    probes: tuple[Probe, ...] = setting("Independent experiments.", items=(1, 600))


def factors(label: str) -> list[tuple[int, str]]:
    """The qubits and letters of a Pauli operator: X0Y1 is [(0, "X"), (1, "Y")]."""
    return [(int(qubit), letter) for letter, qubit in re.findall(r"([XYZ])(\d)", label.upper())]
