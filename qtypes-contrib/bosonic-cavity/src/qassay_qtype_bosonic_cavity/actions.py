"""Public: what may be asked of the cavity and its ancilla, and the records that come back."""

from typing import Any, Literal

import attrs

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Displace", "Frame", "Measure", "Parity", "Program", "Rotation", "Snap", "Sweep", "Wait"]

MOST_LEVELS = 32
REGISTERS = 4
LARGEST_DISPLACEMENT = 3.0
LONGEST_NS = 1e7
LARGEST_RAD = 1e6


@attrs.frozen(kw_only=True)
class Conditional:
    """A step that acts only in the shots whose registers meet its conditions."""

    if_one: tuple[int, ...] = setting(
        "Act only if these registers all hold 1.",
        default=(),
        min=0,
        max=REGISTERS - 1,
        items=(0, REGISTERS),
    )
    if_zero: tuple[int, ...] = setting(
        "And these all hold 0.", default=(), min=0, max=REGISTERS - 1, items=(0, REGISTERS)
    )

    def __attrs_post_init__(self) -> None:
        if both := set(self.if_one) & set(self.if_zero):
            raise Invalid(f"register {min(both)} is also in if_one, so it never acts", "if_zero")


@attrs.frozen(kw_only=True)
class Wait:
    """Do nothing."""

    kind: Literal["wait"] = "wait"
    duration_ns: float = setting("Rounded to a whole number.", unit="ns", min=0, max=LONGEST_NS)


@attrs.frozen(kw_only=True)
class Displace(Conditional):
    """exp(α·a† - α*·a), with α = amplitude·exp(i·phase), at the middle of `pulse_ns`."""

    kind: Literal["displace"] = "displace"
    amplitude: float = setting("In √photons.", min=-LARGEST_DISPLACEMENT, max=LARGEST_DISPLACEMENT)
    phase_rad: float = setting("Of α.", default=0.0, unit="rad", min=-LARGEST_RAD, max=LARGEST_RAD)


@attrs.frozen(kw_only=True)
class Frame(Conditional):
    """exp(i·phase·n), in no time: a change of the phase of the cavity's drive."""

    kind: Literal["frame"] = "frame"
    phase_rad: float = setting("For each photon.", unit="rad", min=-LARGEST_RAD, max=LARGEST_RAD)


@attrs.frozen(kw_only=True)
class Rotation(Conditional):
    """exp(-i·(angle/2)·(X cos phase + Y sin phase)) on the ancilla, at the middle of `pulse_ns`.

    Z|g⟩ = |g⟩. It is the same for every number of photons.
    """

    kind: Literal["rotation"] = "rotation"
    angle_rad: float = setting("π takes |g⟩ to |e⟩.", unit="rad", min=-1e3, max=1e3)
    phase_rad: float = setting(
        "The axis.", default=0.0, unit="rad", min=-LARGEST_RAD, max=LARGEST_RAD
    )


@attrs.frozen(kw_only=True)
class Snap(Conditional):
    """Take |g, n⟩ to exp(i·θ_n)·|g, n⟩, by way of |e, n⟩. It lasts `snap_ns`.

    Each listed n has a tone that stays on its own true line, and acts on that n alone. The tones
    make four π/2 rotations of the ancilla, at 1/8, 3/8, 5/8 and 7/8 of the time: two of phase 0,
    then two of phase π - θ_n. Δ and K act throughout, and add their own phases.
    """

    kind: Literal["snap"] = "snap"
    phases_rad: tuple[float, ...] = setting(
        "θ_n, from n = 0. Higher numbers are not driven.",
        unit="rad",
        min=-LARGEST_RAD,
        max=LARGEST_RAD,
        items=(1, MOST_LEVELS),
        examples=[[3.14, 0, 0]],
    )


@attrs.frozen(kw_only=True)
class Measure(Conditional):
    """Project the ancilla at the middle of `readout_ns`, and read 0 for |g⟩ or 1 for |e⟩.

    The bit may be misread. The ancilla is not reset.
    """

    kind: Literal["measure"] = "measure"
    register: int = setting("Where the bit goes.", default=0, min=0, max=REGISTERS - 1)


@attrs.frozen(kw_only=True)
class Parity(Conditional):
    """A `rotation` by π/2, a `wait`, a `rotation` by -π/2 (both of phase 0), then a `measure`.

    If `pulse_ns` and the wait add up to 1/(2χ), an odd number of photons flips the ancilla.
    """

    kind: Literal["parity"] = "parity"
    duration_ns: float = setting(
        "Of the wait alone. Rounded to a whole number.", unit="ns", min=0, max=LONGEST_NS
    )
    register: int = setting("Where the bit goes.", default=0, min=0, max=REGISTERS - 1)


Step = Wait | Displace | Frame | Rotation | Snap | Measure | Parity


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["duration_ns", "amplitude", "phase_rad", "angle_rad"] = field_setting()


@attrs.frozen(kw_only=True)
class Program(Swept):
    """Start with an empty cavity and a thermal ancilla, and play the steps back to back.

    In the frame of the drives, with n = a†a, H/h = Δ·n - (K/2)·n·(n - 1) - χ·n·|e⟩⟨e|. The jump
    operators are a/√T_c, |g⟩⟨e|·√((1 - p)/T_1), |e⟩⟨g|·√(p/T_1) and |e⟩⟨e|·√(2/T_φ), where p is the
    ancilla's thermal population. H and the jumps act all through every step, whose durations are in
    the spec. The pulses themselves are exact and instant.

    Feedback: four registers start at 0, and each keeps the last bit read into it. A step whose
    conditions are not met takes its time all the same, as a wait.

    The record holds `bits`, with axes (point, shot, reading): one reading for each `measure` or
    `parity` in order, and -1 where it did not act. A shot that a displacement carries past the
    spec's `levels` ends there: it is true in `overflow` (point, shot), and its later bits are -1.
    A job costs points × shots of the budget's `shots`.
    """

    shots: int = shots_setting()
    steps: tuple[Step, ...] = setting(
        "In order of time, with at least one `measure` or `parity`.",
        items=(1, 1000),
        examples=[[{"kind": "displace", "amplitude": 1}, {"kind": "parity", "duration_ns": 135}]],
    )
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    @property
    def readings(self) -> int:
        return sum(isinstance(step, Measure | Parity) for step in self.steps)

    def steps_at(self, point: int) -> list[Step]:
        """The steps, with the swept values of one point written in."""
        steps = list(self.steps)
        for sweep in self.sweeps:
            assert sweep.step is not None, "the job has no field of its own to sweep"
            change: dict[str, Any] = {sweep.field: sweep.values[point]}
            steps[sweep.step] = attrs.evolve(steps[sweep.step], **change)
        return steps
