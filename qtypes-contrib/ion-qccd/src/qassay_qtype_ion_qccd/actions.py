"""Public: what may be asked of the trap, and the records that come back."""

from typing import Any, Literal

import attrs

from qassay import Invalid, setting
from qassay_kit_devices import shots_setting

__all__ = ["Cool", "Cross", "Gate", "Merge", "Rotate", "Schedule", "Split", "Swap"]

MOST_IONS = 64
MOST_PARTS = 256
MOST_OPERATIONS = 20_000
LONGEST_US = 10**8


def _ion() -> Any:
    return setting("Which ion.", min=0, max=MOST_IONS - 1)


def _pair() -> Any:
    return setting("Two ions in one zone.", min=0, max=MOST_IONS - 1, items=(2, 2))


def _part(help: str) -> Any:
    return setting(help, min=0, max=MOST_PARTS - 1)


@attrs.frozen(kw_only=True)
class Timed:
    """What every operation has."""

    start_us: int | None = setting(
        "When it starts. Left out: once the parts that it holds are done with the operations "
        "listed before it.",
        default=None,
        unit="µs",
        min=0,
        max=LONGEST_US,
    )


@attrs.frozen(kw_only=True)
class Split(Timed):
    """Take the ion at one end of a chain, or a lone ion, into the empty segment at that end.

    Holds the zone and the segment for split_us + the segment's transit_us. The ion and the chain
    that it leaves each have the chain's n̄ + split_quanta.
    """

    kind: Literal["split"] = setting("The operation.", default="split")
    ion: int = _ion()
    segment: int = _part("The segment that it enters.")


@attrs.frozen(kw_only=True)
class Cross(Timed):
    """Take an ion from its segment, through a junction, into another segment, which is empty.

    Holds the junction and both segments for the junction's cross_us + the new segment's
    transit_us. The ion gains cross_quanta.
    """

    kind: Literal["cross"] = setting("The operation.", default="cross")
    ion: int = _ion()
    segment: int = _part("The segment that it enters.")


@attrs.frozen(kw_only=True)
class Merge(Timed):
    """Join an ion in a segment to the near end of the chain in a zone that is not full.

    Holds the zone and the segment for merge_us. The new chain has the mean n̄ of its ions +
    merge_quanta.
    """

    kind: Literal["merge"] = setting("The operation.", default="merge")
    ion: int = _ion()
    zone: int = _part("The zone that it enters.")


@attrs.frozen(kw_only=True)
class Swap(Timed):
    """Exchange two neighbours in a chain. Holds the zone for swap_us, and adds swap_quanta."""

    kind: Literal["swap"] = setting("The operation.", default="swap")
    ions: tuple[int, ...] = _pair()


@attrs.frozen(kw_only=True)
class Cool(Timed):
    """Recool a zone's chain, if it has one, leaving the qubits alone. Holds the zone.

    n̄ becomes cooled_quanta + (n̄ - cooled_quanta)·exp(-duration_us/cooling_time_us), with no
    background heating meanwhile.
    """

    kind: Literal["cool"] = setting("The operation.", default="cool")
    zone: int = _part("Which zone.")
    duration_us: int = setting("How long.", unit="µs", min=1, max=LONGEST_US)


@attrs.frozen(kw_only=True)
class Gate(Timed):
    """The Mølmer-Sørensen gate exp(-iπ/4·P⊗Q), on any two ions of one chain.

    Holds the zone for gate_us + gate_us_per_spectator for each other ion in the chain.
    """

    kind: Literal["gate"] = setting("The operation.", default="gate")
    ions: tuple[int, ...] = _pair()
    axes: Literal["XX", "XY", "YX", "YY"] = setting("P and Q, in the ions' order.", default="XX")


@attrs.frozen(kw_only=True)
class Rotate(Timed):
    """The perfect rotation exp(-iπ/4·quarter_turns·P) of one ion. Holds its zone for rotate_us."""

    kind: Literal["rotate"] = setting("The operation.", default="rotate")
    ion: int = _ion()
    axis: Literal["X", "Y", "Z"] = setting("P.")
    quarter_turns: int = setting("The angle, in units of π/2.", default=1, min=-3, max=3)


Operation = Split | Cross | Merge | Swap | Cool | Gate | Rotate


@attrs.frozen(kw_only=True)
class Plan:
    """Where the ions are loaded, and what is done to them."""

    chains: tuple[tuple[int, ...], ...] = setting(
        "The ions that start in each zone, zone 0 first, each from left to right. They are "
        "numbered from 0 with no gap. Zones left off the end are empty.",
        min=0,
        max=MOST_IONS - 1,
        items=(1, MOST_PARTS),
        examples=[[[0, 1], [2]]],
    )
    operations: tuple[Operation, ...] = setting(
        "In the order in which each part does them; or in any order, if all have a start_us.",
        items=(0, MOST_OPERATIONS),
        examples=[
            [
                {"kind": "gate", "ions": [0, 1], "axes": "XY"},
                {"kind": "cool", "zone": 1, "duration_us": 200},
                {"kind": "rotate", "ion": 2, "axis": "Y"},
            ]
        ],
    )

    def __attrs_post_init__(self) -> None:
        if not 1 <= self.ions <= MOST_IONS:
            raise Invalid(f"holds {self.ions} ions; allowed: 1 to {MOST_IONS}", "chains")
        if absent := set(range(self.ions)).difference(*self.chains):
            problem = f"must hold each of the ions 0 to {self.ions - 1} once"
            raise Invalid(f"{problem}, and lacks ion {min(absent)}", "chains")

    @property
    def ions(self) -> int:
        return sum(map(len, self.chains))


@attrs.frozen(kw_only=True)
class Schedule(Plan):
    """Load ions in |0⟩, move them and apply gates, then measure every one along Z.

    A zone holds a chain of ions, and a segment at most one ion. A zone, segment or junction does
    one operation at a time, from its start up to its end; operations that hold different parts run
    in parallel. Every ion must end in a zone. An illegal schedule is refused, with the reason.

    The ions of a chain share one motional occupation n̄. It starts at cooled_quanta, grows by
    quanta_per_ms wherever an ion is, and changes as each operation says. The real heating figures
    are hidden, and no worse than the spec's `rated` ones. After a gate, one of the 15 two-qubit
    Pauli errors strikes with the chance ε₀ + ε₁·(2n̄ + 1), at most 15/16, with n̄ at the gate's
    start. Each qubit's coherence decays as exp(-t/T2), and each bit may be misread.

    The record holds `bits` with axes (shot, ion), and `start_us` and `end_us` for each operation as
    listed. A job costs its `shots`.
    """

    shots: int = shots_setting(most=100_000)
