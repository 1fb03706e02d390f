"""Public: what may be asked of the atoms, and the records that come back."""

from typing import Literal

import attrs

from qassay import setting
from qassay_kit_qec.patch import Basis

__all__ = ["Circuit"]

State = Literal["0", "1", "+", "-"]
Step = Literal["round", "cnot_01", "cnot_10"]

LOST = 2
MOST_SHOTS = 200_000
MOST_STEPS = 60
STATES: dict[Basis, tuple[State, State]] = {"z": ("0", "1"), "x": ("+", "-")}


def basis_of(state: State) -> Basis:
    return "z" if state in STATES["z"] else "x"


@attrs.frozen(kw_only=True)
class Circuit:
    """Prepare two distance-5 surface-code blocks, run logical steps, and read every data atom.

    Preparation is perfect, and puts each data atom in |0⟩ (for 0 and 1) or |+⟩ (for + and -). For 1
    it then applies X to the spec's `logical_x` atoms, and for - it applies Z to its `logical_z`.
    A `round` measures all stabilizers of both blocks: fresh ancillas, four layers of CX, and their
    readout. `cnot_01` is one layer: a CX from each data atom of block 0 to its twin in block 1.
    `cnot_10` goes the other way. Each gate is followed by depolarizing noise. The blocks are moved
    apart after a CNOT, which may put one Pauli error on several data atoms of a block at once.

    Just before each layer, every atom is lost with a chance of its own. A lost atom takes its state
    with it, and every later gate on it does nothing to its partner, and adds no noise. The loss is
    seen only when it is read. Ancillas are replaced in every round, and data atoms never.

    A result is 0 or 1, for the eigenvalue +1 or -1, or 2 if no atom was seen. The spec lists the
    ways in which it can be wrong. No correction is applied. The record holds:
    `syndromes` (shot, round, block, ancilla): ancilla k is atom 25 + k of its block.
    `data` (shot, block, atom): the final readout of atoms 0 to 24.
    `circuit` (character): the Stim circuit that ran, with the datasheet's Pauli noise, no loss and
    no detectors. Atom a of block b is qubit 49 b + a. Each layer is one CX instruction, and results
    come in the order of `syndromes` and then `data`. Read it with
    stim.Circuit(circuit.tobytes().decode()).
    A job costs its `shots`, and shots × (steps + 1) of `shot_steps`, at most 2,000,000.
    """

    prepare: tuple[State, ...] = setting("The logical state of each block.", items=(2, 2))
    steps: tuple[Step, ...] = setting("In the order of time.", items=(0, MOST_STEPS))
    read: tuple[Basis, ...] = setting("The basis of each block's final readout.", items=(2, 2))
    shots: int = setting("Repetitions.", min=1, max=MOST_SHOTS)
