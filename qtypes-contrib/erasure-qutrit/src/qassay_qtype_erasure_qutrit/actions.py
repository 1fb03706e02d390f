"""Public: what may be asked of the processor, and the records that come back."""

from typing import Literal

import attrs

from qassay import setting
from qassay_qtype_erasure_qutrit.layout import LAYERS_IN_A_ROUND

__all__ = ["Idle", "Memory"]

MOST_SHOTS = 200_000
MOST_LAYERS = 200


def checked_layers(layers: int, check_interval: int) -> list[int]:
    """The layers, counted from 0, after which a check runs."""
    return [*range(check_interval - 1, layers - 1, check_interval), layers - 1]


@attrs.frozen(kw_only=True)
class Experiment:
    check_interval: int = setting(
        "An erasure check of all 49 qutrits follows every so many layers, and the last layer.",
        min=1,
        max=MOST_LAYERS,
    )
    shots: int = setting("Repetitions.", min=1, max=MOST_SHOTS)


@attrs.frozen(kw_only=True)
class Memory(Experiment):
    """Prepare logical |0⟩ or |+⟩ of the distance-5 code, measure its stabilizers, and read it out.

    A qubit is the levels g and f of a qutrit. One that has decayed to e is erased. A round
    resets the ancillas, runs four layers of CX, and reads the ancillas.

    Just before each layer a qutrit is erased with a chance of its own, which is
    1 + spec.check_layers times as large if a check followed the layer before. It stays erased until
    a check flags it or, for an ancilla, until its round ends. Meanwhile it acts as if fully
    depolarized before and after each layer: a CX gives its partner a random flip (X to a target,
    Z to a control), and a readout gives a random bit.

    A check comes after its layer, and before any readout. It may flag a sound qutrit, miss an
    erased one, or be too slow to see an erasure that is a few layers old: the spec defines these.
    A flag sets off a pulse that returns e to a random state of the qubit, and does nothing to g or
    f. Flagged or not, every qutrit is then depolarized a little.

    The record holds:
    `flags` (shot, check, qutrit): true where that check flagged that qutrit.
    `detectors` (shot, detector): the detection events.
    `observable` (shot): true where the logical result, before any decoding, is flipped.
    `coordinates` (detector, coordinate): the ancilla's x and y, the round from 0, and 1 for an X
    stabilizer or 0 for a Z stabilizer.
    `circuit` (character): the Stim circuit that ran, with the datasheet's Pauli noise and no
    erasures. Each layer is one CX instruction. Read it with
    stim.Circuit(circuit.tobytes().decode()).
    A job costs its `shots`, and shots × 4 × rounds of `shot_layers`, at most 4,000,000.
    """

    basis: Literal["x", "z"] = setting("Of the logical preparation and of the final readout.")
    rounds: int = setting("Of four layers each.", min=1, max=MOST_LAYERS // LAYERS_IN_A_ROUND)

    @property
    def layers(self) -> int:
        return LAYERS_IN_A_ROUND * self.rounds


@attrs.frozen(kw_only=True)
class Idle(Experiment):
    """Prepare every qutrit in one level, and run layers with no gates, and checks.

    Checks and decay are as in run_memory, but no ancilla is reset, and nothing swaps g with f. So g
    never decays, and f decays to e at twice the qutrit's chance in the code. Preparation is
    perfect, and e counts as erased just before the first layer. A flag returns e to g or f,
    at random.

    The record holds `flags` (shot, check, qutrit): true where that check flagged that qutrit.
    A job costs its `shots`, and shots × layers of `shot_layers`, at most 4,000,000.
    """

    level: Literal["g", "e", "f"] = setting("Where every qutrit starts.")
    layers: int = setting("Each lasts as long as a layer of gates.", min=1, max=MOST_LAYERS)


Action = Memory | Idle
