"""Public: what may be asked of the factory, and the records that come back."""

import math

import attrs

from qassay import Invalid, setting
from qassay_kit_devices import shots_setting
from qassay_qtype_magic_factory.block import Block, Rotation

__all__ = ["Block", "Distil", "Rotation"]

MOST_LEVELS = 3


@attrs.frozen(kw_only=True)
class Distil:
    """Run the last block of `levels` once for each shot, and measure all its patches.

    The first level takes injected states, each wrong (orthogonal) with the hidden chance p_in.
    A later level takes accepted outputs of the one before, twirled so that each is right or wrong.
    A patch is prepared in |+⟩ when its first rotation starts. A rotation acts as its last cycle
    ends. A check is measured in X when its last rotation ends, and the output is tested d_x cycles
    after its own. Preparation, measurement and the test add no error.

    With p the hidden physical error, let E(d) = 0.1·(100p)^((d+1)/2). Faults are independent, and
    a chance above 1/2 counts as 1/2.
    - In each cycle of its life, a patch suffers X with chance (d_z/d_x)·E(d_x)/2, and Z with
      chance (d_x/d_z)·E(d_z)/2.
    - A rotation about P, whose stretch of lane has length L (the sum of d_z from its first Z to its
      last), is followed by P if its input is wrong, and again by P with chance d_m·E(d_m)/2. Its
      angle is reversed with chance (d_m + L·d_x/d_m)·E(d_m)/2. Each patch on which P has a Z
      suffers Z with chance (L/d_x)·d_m·E(d_x)/2.

    The record holds `bits`, with axes (shot, patch): 1 where a check gave |-⟩ or the output failed
    its test. `accepted`, with axis (shot), is 1 where every check gave |+⟩. Rejected runs are
    tested too. A job costs `shots` of the budget's `shots`.
    """

    levels: tuple[Block, ...] = setting(
        "From the first. In all but the last, the rotations must multiply to T† on the output.",
        items=(1, MOST_LEVELS),
        examples=[[{"d_x": 9, "d_z": [5], "rotations": [{"axis": "Z", "start": 0, "d_m": 7}]}]],
    )
    test_phase_rad: float = setting(
        "The test projects onto (|0⟩ + exp(i·phase)|1⟩)/√2. The default is T†|+⟩.",
        default=-math.pi / 4,
        unit="rad",
        min=-100,
        max=100,
    )
    shots: int = shots_setting()

    def __attrs_post_init__(self) -> None:
        for index, block in enumerate(self.levels[:-1]):
            if not block.distils:
                problem = "do not multiply to T† on the output, so cannot feed the next level"
                raise Invalid(problem, "levels", index, "rotations")
