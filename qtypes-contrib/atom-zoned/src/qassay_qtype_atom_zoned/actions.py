"""Public: what may be asked of the array, the records that come back, and what they cost."""

from typing import Literal

import attrs

from qassay import Cost, setting
from qassay_kit_devices import (
    BaseSweep,
    Swept,
    field_setting,
    limit_size,
    shots_setting,
    sweeps_setting,
)
from qassay_qtype_atom_zoned.policy import MoveTime, Policy, require_storage
from qassay_qtype_atom_zoned.spec import MOST_SITES, Spec
from qassay_qtype_atom_zoned.steps import (
    MOST_STEPS,
    ONE_TRIP,
    Drop,
    Image,
    Move,
    Pick,
    Pulse,
    Step,
    Tones,
    Wait,
    check_steps,
    duration_us,
)

__all__ = [
    "Drop",
    "Image",
    "Move",
    "MoveTime",
    "Pick",
    "Policy",
    "Program",
    "Pulse",
    "Rearrange",
    "Sweep",
    "Wait",
]

# These keep the largest job within a few seconds and 500 MB. Work is in (tweezer, site) pairs.
MOST_WORK = 60_000_000
MOST_WORK_IN_A_STEP = 5_000_000
CALL_WORK = 8000
"""What starting any step on a batch of shots costs."""
TRIP_WORK = 300
"""What planning one atom's trip costs."""


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["duration_us"] = field_setting()


@attrs.frozen(kw_only=True)
class Program(Swept):
    """Load the storage zone at random, take an image, play the steps, and take another image.

    Each storage site loads one atom or none, all with the same chance. A crossed acousto-optic
    deflector makes the moving tweezers. Atoms are lost in these ways:
    - Heating. A tweezer is a Gaussian well of depth U and angular frequency ω. An atom's energy is
      thermal after an image. A move adds, at a random phase, an oscillation of energy
      (m/2)·|∫a(t)·exp(iωt) dt|². The atom is lost if its energy then exceeds the barrier of the
      well as tilted by the move's peak acceleration.
    - Transfers. A `pick` or `drop` of length T loses its atom with chance f + (1 - f)·exp(-T/τ).
      Also, a few static traps may be so deep that they mostly keep their atom during a `pick`.
    - Collisions. A tweezer, full or empty, that closes to a distance d from an atom in a static
      trap ejects that atom and its own, with chance exp(-d²/r²).
    - The vacuum, at a constant rate; and a small chance in each image, and in each pulse.
    Images miss some atoms, and show some that are not there. Qubit states are not simulated.

    The record holds `images`, with axes (point, shot, image, site), where 1 is an atom.
    A job costs points × shots of the budget's `shots`.
    """

    shots: int = shots_setting(most=10_000)
    steps: tuple[Step, ...] = setting(
        "In order of time. The deflector starts off, and must end off.",
        items=(0, MOST_STEPS),
        examples=[ONE_TRIP],
    )
    loaded_sites: tuple[int, ...] = setting(
        "The storage sites that may load. With none, all may.",
        default=(),
        min=0,
        max=MOST_SITES,
        items=(0, MOST_SITES),
    )
    sweeps: tuple[Sweep, ...] = sweeps_setting()


@attrs.frozen(kw_only=True)
class Rearrange:
    """Load the storage zone at random, let the controller run a policy, and take a last image.

    The physics is that of `run_program`. The record holds `images`, with axes (shot, image, site):
    one for each round, then the last. It also holds `duration_us`, with axis (shot), from the start
    of the first image to the end of the last round. A job costs its `shots`.
    """

    shots: int = shots_setting(most=10_000)
    target_sites: tuple[int, ...] = setting(
        "The storage sites to fill.",
        min=0,
        max=MOST_SITES,
        items=(1, MOST_SITES),
        examples=[[44, 45, 54, 55]],
    )
    policy: Policy = setting("How to fill them.")


def cost(spec: Spec, action: Program | Rearrange) -> Cost:
    if isinstance(action, Program):
        shots, shot_us = action.points * action.shots, _check_program(spec, action)
    else:
        shots, shot_us = action.shots, _check_rearrange(spec, action)
    return Cost({"shots": shots}, duration_s=shots * (1e-3 * spec.loading_ms + 1e-6 * shot_us))


def _check_program(spec: Spec, program: Program) -> float:
    """Refuse a bad or large program, or give the mean length of a shot in µs."""
    require_storage(spec, program.loaded_sites, "loaded_sites")
    check_steps(spec, program.steps)
    work, shot_us = 0, 0.0
    for index, step in enumerate((*program.steps, Image(), Image())):
        tweezers = len(step.crossings_um()) if isinstance(step, Tones) else 1
        pairs = program.shots * tweezers * len(spec.sites_um)
        limit_size(pairs, MOST_WORK_IN_A_STEP, "shots × tweezers × sites in one step")
        # A drop costs as much as its pick, and an image draws several numbers for each site.
        work += CALL_WORK + pairs * (2 if step.kind in ("pick", "image") else 1)
        if isinstance(step, Image | Pulse):
            shot_us += duration_us(spec, step)
        else:
            shot_us += float(program.values("duration_us", index).mean())
    what = "units of work, which grow with points, shots, steps and tweezers"
    limit_size(program.points * work, MOST_WORK, what)
    return shot_us


def _check_rearrange(spec: Spec, action: Rearrange) -> float:
    """The same for a policy. The lab's clock allows each target site one trip of four legs."""
    policy = action.policy
    require_storage(spec, action.target_sites, "target_sites")
    require_storage(spec, policy.avoid_sites, "policy", "avoid_sites")
    targets = len(set(action.target_sites))
    trip_work = TRIP_WORK + 3 * len(spec.sites_um) + 5 * targets
    what = "units of work, which grow with shots, rounds and target sites"
    limit_size(action.shots * policy.rounds * (targets + 2) * trip_work, 1.5 * MOST_WORK, what)
    longest_us = max(time.duration_us for time in policy.move_times)
    trip_us = policy.pick_us + 4 * longest_us + policy.drop_us
    return (policy.rounds + 1) * spec.image_us + targets * trip_us
