"""Public: what may be asked of the processor, and the records that come back."""

from typing import Literal

import attrs

from qassay import setting
from qassay_qtype_surface_code.layout import standard_schedule
from qassay_qtype_surface_code.schedule import Basis, Round, Schedule

__all__ = ["Memory", "Round", "Schedule"]

_ONE_CHECK = {
    "period": [
        {
            "reset_z": [202],
            "layers": [[[101, 202]], [[103, 202]], [[301, 202]], [[303, 202]]],
            "measure_z": [202],
        }
    ],
    "detectors": [[[202, 0], [202, 1]]],
    "logical_x": [101, 103],
    "logical_z": [101, 301],
}


@attrs.frozen(kw_only=True)
class Memory:
    """Prepare a logical qubit, run a schedule of checks for some rounds, and read it out.

    Layout. The qubit at (x, y) has the number 100x + y. The patch of distance d has data qubits at
    odd x and y from 1 to 2d - 1, and ancillas at even x and y from 0 to 2d: for X checks where
    x + y is 2 mod 4 and 0 < x < 2d, and for Z checks where x + y is 0 mod 4 and 0 < y < 2d.
    Couplers join diagonal neighbours (numbers 99 or 101 apart). The smaller patches are corners of
    the largest. All qubits can do all operations, so a schedule may give them other roles.

    The standard schedule has one round, which resets and measures every ancilla. An X ancilla a
    controls a CX on a+101, a-99, a+99, a-101 in turn; a Z ancilla is the target of a+101, a+99,
    a-99, a-101. A detector compares successive results. Logical X is on the data with x = 1, and
    logical Z on those with y = 1.

    A run first prepares, in |0⟩ or |+⟩ by `basis`, every qubit in use that round 0 does not reset.
    At the end it reads the same qubits in that basis. These two steps complete the detectors of
    that basis that reach past either end; those of the other basis that do are left out.

    Noise. Each round starts with a wait of readout_us for every qubit that it does not reset. Each
    layer adds a wait of gate_us for all qubits, busy or not, and each CX is depolarized on top. A
    wait is the Pauli twirl of T1 and T2. Resets and results can be wrong. In any round a qubit can
    leak; until it returns, which no reset hastens, it reads 1 and is fully depolarized before each
    layer. Crosstalk can put the same Pauli on two nearby qubits at the start of a round.

    The record holds:
    `detectors` (shot, byte): detection events, in order of round and then of the schedule's list.
    Unpack with numpy.unpackbits(detectors, axis=1, count=n, bitorder="little").
    `observables` (shot, observable): true where the logical result, before decoding, is wrong.
    `coordinates` (detector, coordinate): for each of the n detectors, x and y of its first result's
    qubit, the round of its last result (the readout counts as one more), 1 for X or 0 for Z, and
    its place in the schedule's list.
    `circuit` (character): the Stim circuit that ran, with the datasheet's Pauli noise and with no
    leakage or crosstalk. Read it with stim.Circuit(circuit.tobytes().decode()).
    A job costs its `shots`, and shots × rounds of `shot_rounds`.
    """

    distance: Literal[3, 5, 7] = setting(
        "The patch, outside which no qubit may be used.", examples=[3]
    )
    basis: Basis = setting("Of the logical preparation and readout.")
    rounds: int = setting("A whole number of the schedule's periods.", min=1, max=100, examples=[4])
    shots: int = setting("Repetitions.", min=1, max=1_000_000)
    schedule: Schedule | None = setting(
        "By default the standard one, which is refused on a patch with dead parts.",
        default=None,
        examples=[_ONE_CHECK],
    )
    measurements: bool = setting(
        "Also return `measurements` (shot, byte): every raw result in the circuit's order, packed "
        "like the detectors.",
        default=False,
    )

    @property
    def chosen(self) -> Schedule:
        return self.schedule or standard_schedule(self.distance)
