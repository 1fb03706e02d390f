"""Public: what may be asked of the processor, and the records that come back."""

from typing import Literal

import attrs

from qassay import Invalid, setting
from qassay_kit_devices import shots_setting

__all__ = ["Circuit", "Circuits", "Layer"]

MOST_QUBITS = 16
BASIS_OF_STATE = dict(zip("01+-RL", "ZZXXYY", strict=True))

Clifford = Literal[
    "I", "X", "Y", "Z", "H", "S", "S_DAG", "SQRT_X", "SQRT_X_DAG", "SQRT_Y", "SQRT_Y_DAG", "C_XYZ"
]
Pairs = tuple[tuple[int, ...], ...]


def as_gates(pairs: Pairs) -> frozenset[frozenset[int]]:
    """A set of CZ gates, in which neither their order nor that of their qubits matters."""
    return frozenset(map(frozenset, pairs))


@attrs.frozen(kw_only=True)
class Layer:
    """One-qubit gates, then simultaneous CZ gates, then the Pauli noise of that set of CZs."""

    one_qubit: tuple[Clifford, ...] = setting(
        "A gate for each qubit, from qubit 0, or none at all. They are perfect, and named as in "
        "Stim: SQRT_X turns by π/2 about +x, and C_XYZ takes X to Y, Y to Z and Z to X.",
        default=(),
        items=(0, MOST_QUBITS),
    )
    cz: Pairs = setting(
        "Pairs from the spec's couplers, with no qubit twice. With none, the qubits idle.",
        default=(),
        min=0,
        max=MOST_QUBITS - 1,
        items=(0, MOST_QUBITS // 2),
        examples=[[[0, 1], [2, 3]]],
    )

    def __attrs_post_init__(self) -> None:
        if any(len(pair) != 2 for pair in self.cz):
            raise Invalid("must hold pairs of qubits, as in [[0, 1], [2, 3]]", "cz")
        if len({qubit for pair in self.cz for qubit in pair}) < 2 * len(self.cz):
            raise Invalid("uses a qubit twice", "cz")


@attrs.frozen(kw_only=True)
class Circuit:
    """Prepare a product state, run the layers in order `repeats` times, and measure every qubit."""

    prepare: str = setting(
        "A letter for each qubit, from qubit 0: 0 or 1 (Z = ±1), + or - (X = ±1), r or l (Y = ±1).",
        length=MOST_QUBITS,
        examples=["01+-rl00"],
    )
    layers: tuple[Layer, ...] = setting("In order of time.", items=(0, 200))
    repeats: int = setting("How often all the layers run.", default=1, min=0, max=1000)
    measure: str = setting(
        "X, Y or Z for each qubit, from qubit 0.", length=MOST_QUBITS, examples=["ZZXXYYZZ"]
    )

    def __attrs_post_init__(self) -> None:
        if not set(self.prepare) <= set("01+-rlRL"):
            raise Invalid(f"got {self.prepare!r}; allowed letters: 0 1 + - r l", "prepare")
        if not set(self.measure) <= set("XYZxyz"):
            raise Invalid(f"got {self.measure!r}; allowed letters: X Y Z", "measure")

    @property
    def depth(self) -> int:
        return self.repeats * len(self.layers)

    @property
    def prepared_bases(self) -> str:
        return "".join(BASIS_OF_STATE[letter] for letter in self.prepare.upper())

    @property
    def prepared_bits(self) -> list[bool]:
        """Which qubits start with the eigenvalue -1."""
        return [letter in "1-L" for letter in self.prepare.upper()]


@attrs.frozen(kw_only=True)
class Circuits:
    """Run Clifford circuits. The controller Pauli-twirls every layer and readout, afresh each shot.

    So a layer is its ideal gates followed by the Pauli channel exp(Σ λ_P·(PρP - ρ)), whose rates
    depend only on which CZs the layer holds. Preparation and readout flip bits, with chances that
    depend on neither the states, the bases nor the layers. The record holds `bits`, with the twirl
    undone and with axes (circuit, shot, qubit); 0 is the eigenvalue +1. A job costs its number of
    circuits of the budget's `circuits`, and circuits × shots of its `shots`.
    """

    circuits: tuple[Circuit, ...] = setting("Independent experiments.", items=(1, 1000))
    shots: int = shots_setting()
