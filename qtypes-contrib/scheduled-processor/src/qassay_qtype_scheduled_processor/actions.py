"""Public: what may be asked of the processor, and the records that come back."""

import math
from typing import Literal

import attrs

from qassay import Invalid, setting
from qassay_kit_devices import shots_setting

__all__ = ["Circuit", "Circuits", "Cz", "Rotation"]

MOST_QUBITS = 8
LONGEST_NS = 1e6


@attrs.frozen(kw_only=True)
class Rotation:
    """A pulse of the spec's `pulse_ns`: exp(-i·(1 + ε)·(angle/2)·(X cos phase + Y sin phase)).

    Z|0⟩ = |0⟩, and ε is the qubit's own fixed error of amplitude.
    """

    kind: Literal["rotation"] = "rotation"
    qubit: int = setting("Which one, from 0.", min=0, max=MOST_QUBITS - 1, examples=[0])
    start_ns: float = setting("When it begins.", unit="ns", min=0, max=LONGEST_NS, examples=[0])
    angle_rad: float = setting(
        "π takes |0⟩ to |1⟩.", default=math.pi, unit="rad", min=-2 * math.pi, max=2 * math.pi
    )
    phase_rad: float = setting("The axis.", default=0.0, unit="rad", min=-1e6, max=1e6)

    @property
    def qubits(self) -> tuple[int, ...]:
        return (self.qubit,)


@attrs.frozen(kw_only=True)
class Cz:
    """A controlled Z, which lasts the spec's `cz_ns`."""

    kind: Literal["cz"] = "cz"
    qubits: tuple[int, ...] = setting(
        "One of the spec's couplers.", min=0, max=MOST_QUBITS - 1, items=(2, 2), examples=[[0, 1]]
    )
    start_ns: float = setting("When it begins.", unit="ns", min=0, max=LONGEST_NS, examples=[40])

    def __attrs_post_init__(self) -> None:
        if len(set(self.qubits)) < 2:
            raise Invalid("names a qubit twice", "qubits")


Gate = Rotation | Cz


@attrs.frozen(kw_only=True)
class Circuit:
    """Start with every qubit in |0⟩ at time 0, play the gates, and read every qubit in Z."""

    gates: tuple[Gate, ...] = setting(
        "In any order. Two on one qubit may not overlap, and all must end by `duration_ns`.",
        items=(0, 1000),
        examples=[
            [
                {"kind": "rotation", "qubit": 0, "start_ns": 0, "angle_rad": 1.5708},
                {"kind": "cz", "qubits": [0, 1], "start_ns": 500},
            ]
        ],
    )
    duration_ns: float = setting(
        "When the qubits are read.", unit="ns", min=0, max=LONGEST_NS, examples=[1000]
    )


@attrs.frozen(kw_only=True)
class Circuits:
    """Run circuits in which every gate has its own time.

    At all times, gates included, H/h = Σ_q (Δ_q + δ_q(t))·n_q + Σ_{a<b} ζ_ab·n_a·n_b, with
    n = |1⟩⟨1|, and each qubit relaxes and dephases with its own T1 and T2. Δ is a fixed detuning.
    δ is slow Gaussian noise, with ⟨δ(t)δ(0)⟩ = σ²·exp(-|t|/τ); each qubit has its own σ and τ, and
    δ is independent between qubits and between shots. A gate acts at the middle of its duration,
    and then depolarises its qubits with a small chance.

    The record holds `bits`, with axes (circuit, shot, qubit). Each qubit has its own readout
    errors. A job costs circuits × shots of the budget's `shots`.
    """

    circuits: tuple[Circuit, ...] = setting("Independent experiments.", items=(1, 1000))
    shots: int = shots_setting()
