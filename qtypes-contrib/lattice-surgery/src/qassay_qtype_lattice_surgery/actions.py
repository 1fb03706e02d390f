"""Public: what may be asked of the processor, and the records that come back."""

from typing import Literal

import attrs

from qassay import setting

__all__ = ["Cnot", "Memory", "MergedMemory"]

MOST_SHOTS = 1_000_000
MOST_ROUNDS = 200
SEPARATE_ROUNDS = 3
"""In a CNOT: one before the merges, one between them and one after."""


@attrs.frozen(kw_only=True)
class Experiment:
    basis: Literal["x", "z"] = setting("Of the logical preparation and of the final readout.")
    shots: int = setting("Repetitions.", min=1, max=MOST_SHOTS)
    measurements: bool = setting(
        "Also return `measurements` (shot, byte): every raw result, packed like the detectors.",
        default=False,
    )


@attrs.frozen(kw_only=True)
class Memory(Experiment):
    """Prepare one patch, measure its checks for some rounds, and read it out.

    The record holds:
    `detectors` (shot, byte): detection events, eight to a byte, as Stim's bit_packed=True has them.
    Unpack with numpy.unpackbits(detectors, axis=1, count=n, bitorder="little").
    `observables` (shot, observable): true where the logical result, before any decoding, differs
    from that of the noiseless circuit.
    `coordinates` (detector, coordinate): for each of the n detectors, its ancilla's x and y, the
    round from 0, and 1 for an X check or 0 for a Z check.
    `circuit` (character): the Stim circuit that ran, with the datasheet's noise written in. Read it
    with stim.Circuit(circuit.tobytes().decode()).
    A job costs its `shots`, and shots × rounds of `shot_rounds`.
    """

    patch: Literal["control", "middle", "target", "memory"] = setting(
        "`memory` has distance 5, and the others 3."
    )
    rounds: int = setting("Cycles of checks.", min=1, max=MOST_ROUNDS)
    state: int = setting("0 is |0⟩ or |+⟩, and 1 is |1⟩ or |-⟩.", default=0, min=0, max=1)


@attrs.frozen(kw_only=True)
class MergedMemory(Experiment):
    """Run two patches and the seam between them as one memory of 3 × 7 data qubits.

    The record and the cost are as for run_memory.
    """

    seam: Literal["zz", "xx"] = setting("zz joins control and middle; xx joins middle and target.")
    rounds: int = setting("Cycles of checks, all of them merged.", min=1, max=MOST_ROUNDS)
    state: int = setting("0 is |0⟩ or |+⟩, and 1 is |1⟩ or |-⟩.", default=0, min=0, max=1)


@attrs.frozen(kw_only=True)
class Cnot(Experiment):
    """A logical CNOT by lattice surgery, on a product of basis states.

    The middle patch starts in |+⟩ and ends measured in Z. After one separate round it merges with
    the control (ZZ), after another with the target (XX), and a third ends the circuit: 9 rounds by
    default. Observable 0 is the control's result and 1 the target's, each with its Pauli frame.
    The record and the cost are as for run_memory.
    """

    control: int = setting("0 is |0⟩ or |+⟩, and 1 is |1⟩ or |-⟩.", default=0, min=0, max=1)
    target: int = setting("Likewise.", default=0, min=0, max=1)
    merged_rounds: int = setting("The length of each merge.", default=3, min=1, max=50)

    @property
    def rounds(self) -> int:
        return SEPARATE_ROUNDS + 2 * self.merged_rounds


Action = Memory | MergedMemory | Cnot
