"""Public: what may be asked of the chain, and the records that come back."""

from typing import Any, Literal

import attrs

from qassay import setting

__all__ = ["Generate", "Measure", "Program", "Purify", "Rotate", "Swap", "Wait"]

MOST_NODES = 17
MOST_STEPS = 300

Basis = Literal["x", "y", "z"]


def _name(help: str) -> Any:
    return setting(help, length=40)


@attrs.frozen(kw_only=True)
class Generate:
    """Make a raw pair on one link. Ideally it is Φ+ = (|00⟩ + |11⟩)/√2."""

    kind: Literal["generate"] = "generate"
    pair: str = _name("A name of your choice, which no living pair has.")
    link: int = setting("Link k joins nodes k and k + 1, from 0.", min=0, max=MOST_NODES - 2)


@attrs.frozen(kw_only=True)
class Rotate:
    """An exact, instant rotation U = exp(-i·(v_x·X + v_y·Y + v_z·Z)/2)."""

    kind: Literal["rotate"] = "rotate"
    pair: str = _name("Its name.")
    vector_rad: tuple[float, ...] = setting(
        "v: the axis times the angle.", unit="rad", min=-100, max=100, items=(3, 3)
    )
    ends: Literal["left", "right", "both"] = setting(
        "Which qubit gets U. `both` gives U to the left and its complex conjugate to the right, "
        "which leaves Φ+ as it is.",
        default="both",
    )


@attrs.frozen(kw_only=True)
class Purify:
    """Check one pair with another between the same two nodes, which is used up.

    In basis z, each node does a CNOT from its kept qubit to its spent one, and reads Z of that.
    The bits are (left, right), and the check passes if they agree. For basis x, both pairs are
    first rotated by [0, -π/2, 0] at `both` ends, and for y by [π/2, 0, 0]; the kept pair is
    rotated back. So a check is blind to errors along its basis, and sees the other two.
    """

    kind: Literal["purify"] = "purify"
    pair: str = _name("The pair that is kept.")
    spend: str = _name("The pair that is read.")
    basis: Basis = setting("Of the check.", default="z")


@attrs.frozen(kw_only=True)
class Swap:
    """Extend a pair to the right, by a Bell measurement at the node where it meets another.

    That node does a CNOT from the first pair's qubit to the second's. The bits are X of the control
    and Z of the target. A 1 is corrected at the far right end, by Z and by X respectively.
    """

    kind: Literal["swap"] = "swap"
    pair: str = _name("The left pair. The longer pair keeps this name.")
    spend: str = _name("The right pair, which starts where that one ends.")


@attrs.frozen(kw_only=True)
class Wait:
    """Leave a pair in its memories."""

    kind: Literal["wait"] = "wait"
    pair: str = _name("Its name.")
    duration_ms: float = setting("For how long.", unit="ms", min=0, max=1e5)


@attrs.frozen(kw_only=True)
class Measure:
    """Read both qubits of a pair, which is used up. The bits are (left, right); 0 means +1."""

    kind: Literal["measure"] = "measure"
    pair: str = _name("Its name.")
    left: Basis = setting("The Pauli operator read at the left node.", default="z")
    right: Basis = setting("That at the right node.", default="z")


Step = Generate | Rotate | Purify | Swap | Wait | Measure


@attrs.frozen(kw_only=True)
class Program:
    """Make, rotate, purify, swap and read named Bell pairs on a chain of nodes.

    A raw pair is Φ+ with a random error on its left qubit: a π rotation about one of three
    perpendicular axes. The axes and their chances are each link's own, and do not change.
    Each node has its own T1 (towards |0⟩) and T2 (about Z), which act whenever a qubit is stored;
    its own two-qubit depolarising error after a CNOT; and its own chance of misreading a bit,
    the same for 0 and 1. Checks and corrections use the bits as they were read.

    Links work side by side: the nth pair that a link is asked for is ready at n × `pair_ms` of
    the spec. Every other step starts as soon as its pairs are ready, so the earlier of two waits
    for the later. After `purify` or `swap`, the pair is stored for `gate_ms`, plus `signal_ms` for
    each link that the spent pair spanned. Nothing is tried again: a shot runs to its end even if
    a check fails.

    The record holds `bits`, with axes (shot, reading, bit): two bits for each `purify`, `swap` and
    `measure`, in the order of `steps`. `accepted`, with axis (shot), is 1 if every check passed.
    A job costs shots × `generate` steps of the budget's `pairs`; shots × steps may be 2,000,000.
    """

    shots: int = setting("Repetitions of the program.", min=1, max=1_000_000)
    steps: tuple[Step, ...] = setting(
        "Each pair meets its steps in this order. At least one must give bits.",
        items=(1, MOST_STEPS),
        examples=[
            [
                {"kind": "generate", "pair": "a", "link": 0},
                {"kind": "generate", "pair": "b", "link": 0},
                {"kind": "purify", "pair": "a", "spend": "b"},
                {"kind": "wait", "pair": "a", "duration_ms": 5},
                {"kind": "measure", "pair": "a", "left": "x", "right": "x"},
            ]
        ],
    )
