"""Public: what may be asked of the spins, and the records that come back."""

from typing import Literal

import attrs

from qassay import setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["Ramsey", "Sweep"]

MOST_SPINS = 8


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["time_us", "phase_rad", "echoes"] = field_setting()


@attrs.frozen(kw_only=True)
class Ramsey(Swept):
    """Prepare n spins, let them precess for a time t, then read each along cos φ·X + sin φ·Y.

    Spin k gains the phase θ_k = 2π·∫(f + δ_k)·dt on |1⟩, where f is the detuning that all spins
    share. Each δ_k is its own stationary Ornstein-Uhlenbeck process, new in every shot, with zero
    mean and ⟨δ(t)·δ(0)⟩ = s²·exp(-|t|/τ). All spins have the same s and τ.

    `product` starts each spin in (|0⟩ + |1⟩)/√2, and its (-1)^bit has the mean cos(θ_k - φ).
    `ghz` starts in (|0…0⟩ + |1…1⟩)/√2, and (-1)^(sum of the bits) has the mean cos(Σθ_k - n·φ).
    Each of the n - 1 gates that make it may flip its sign, with one chance for all. Every bit is
    then misread with one chance, the same for 0 and 1. Pulses are exact and instant.

    The record holds `bits`, with axes (point, shot, spin). A job costs its `points`, points × shots
    of `shots`, and shots × Σt of `sensing_ms`, however many spins it uses.
    """

    state: Literal["product", "ghz"] = setting("What is prepared.")
    spins: int = setting("n: how many take part.", min=1, max=MOST_SPINS)
    time_us: float = setting("t: the time of precession.", unit="µs", min=0, max=10_000)
    phase_rad: float = setting(
        "φ: the axis of every spin's readout.", default=0.0, unit="rad", min=-1e6, max=1e6
    )
    echoes: int = setting(
        "π pulses on all spins, at (j + 1/2)·t/echoes for j from 0. Each reverses the sign with "
        "which θ grows from then on, so with any at all f cancels.",
        default=0,
        min=0,
        max=64,
    )
    shots: int = shots_setting()
    sweeps: tuple[Sweep, ...] = sweeps_setting()
