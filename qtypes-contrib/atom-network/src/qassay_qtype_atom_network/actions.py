"""Public: what may be asked of the link, and the records that come back."""

from typing import Any, Literal

import attrs

from qassay import setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Herald", "Sweep"]


def _brightness(node: str) -> Any:
    return setting(f"p of node {node}: the chance that its pulse makes it emit.", min=0, max=1)


def _polar(node: str) -> Any:
    text = f"θ: atom {node} is read along Z·cos θ + X·sin θ, and bit 0 means +1. Z|0⟩ = |0⟩."
    return setting(text, default=0.0, unit="rad", min=-100, max=100)


@attrs.frozen(kw_only=True)
class Settings:
    """How the link is run."""

    brightness_a: float = _brightness("A")
    brightness_b: float = _brightness("B")
    window_ns: float = setting(
        "For how long after the pulse the detectors are open.", unit="ns", min=1, max=1000
    )
    phase_rad: float = setting(
        "After the last attempt, |1⟩ of atom A is multiplied by exp(-i·phase), which undoes a φ of "
        "that size.",
        default=0.0,
        unit="rad",
        min=-1000,
        max=1000,
    )
    attempts: int = setting("The most in one shot.", min=1, max=10_000)
    shots_per_lock: int = setting(
        "The phase is locked before a point's first shot, and again after every this many.",
        min=1,
        max=10_000,
    )


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal[
        "brightness_a",
        "brightness_b",
        "window_ns",
        "phase_rad",
        "attempts",
        "shots_per_lock",
        "polar_a_rad",
        "polar_b_rad",
    ] = field_setting()


@attrs.frozen(kw_only=True)
class Herald(Settings, Swept):
    """Try to entangle two distant atoms until a detector clicks, then read both atoms.

    An attempt resets the atoms to |0⟩ and pulses them. With the chance p an atom goes to |1⟩ and
    emits, coherently: √(1 - p)|0, none⟩ + √p|1, light⟩. The light is one photon or, with the chance
    κ·p, two; the second interferes with nothing. A photon's arrival is exponential in time, with
    the spec's `lifetime_ns`. Each node has its own κ and its own efficiency.

    The two arms meet on an even beam splitter with two detectors, which have dark counts and cannot
    count photons. Ideally, a click in detector 0 alone leaves (|01⟩ + exp(iφ)|10⟩)/√2, with atom A
    first, and one in detector 1 alone leaves that with a minus sign. The photons of A and B match
    imperfectly and differ in frequency, so φ depends on when in the window the click came.

    A lock brings φ back to a fixed value, with a Gaussian error. From the end of the lock, φ drifts
    steadily and also walks at random. A shot always lasts `attempts` × `attempt_us` + `readout_us`
    of the spec, even if it stops early, and a lock lasts `lock_us`. The atoms are read at once
    after the first click, or after the last attempt, each with its own readout errors.

    The record holds `tries`, with axes (point, shot): how many attempts were made; `clicks`,
    (point, shot, detector), of the last of them; and `bits`, (point, shot, atom).
    A job costs its length of the budget's `seconds`; points × shots may be 1,000,000.
    """

    shots: int = shots_setting()
    polar_a_rad: float = _polar("A")
    polar_b_rad: float = _polar("B")
    sweeps: tuple[Sweep, ...] = sweeps_setting()
