"""Public: what may be asked of the chain, and the records that come back."""

from collections.abc import Mapping
from typing import Any, ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting
from qassay_qtype_ion_chain.modes import IONS, Real

__all__ = ["Bichromatic", "BichromaticSweep", "Sideband", "SidebandSweep"]

MOST_SAMPLES = 256


def _wait_setting() -> Any:
    return setting(
        "In the dark, between cooling and the pulse.", default=0.0, unit="µs", min=0, max=1e6
    )


@attrs.frozen(kw_only=True)
class SidebandSweep(BaseSweep):
    field: Literal["detuning_khz", "amplitude", "duration_us", "wait_us"] = field_setting()


@attrs.frozen(kw_only=True)
class Sideband(Swept):
    """Cool, prepare all ions in |0⟩, wait, play a square pulse of one tone on one ion, and read.

    H/h = Σ f_m a_m†a_m + (R_j·amplitude/2)·(σ⁺ exp(-2πi·detuning·t + iΣ η_jm (a_m + a_m†)) + h.c.),
    where R_j is ion j's Rabi frequency at full scale, and f_m are the five radial modes. So the
    carrier is at 0, and the blue and red sidebands are near +f_m and -f_m. The trap is harmonic,
    and η_jm = b_jm·√(recoil_khz/f_m), where b_jm is ion j's part in the unit vector of mode m.
    Pulses too strong to resolve the modes are refused. The record holds photon `counts`, with
    axes (point, shot, ion): |0⟩ is bright and |1⟩ is dark. A job costs points × shots.

    The spec's axial frequency is right to 2%, and its Rabi frequency to 15% for each ion. The
    radial frequency swings about its mean, over minutes, by up to most_drift_khz. Each mode is
    thermal, and heats in the dark and in a pulse. The laser dephases all ions together, with one
    ion's T2 as the coherence time. With a noise pedestal of S per Hz, each tone of Rabi frequency
    R also flips a lit ion either way at the rate (πR)²·S.
    """

    ion: int = setting("Counted along the chain, from 0.", min=0, max=IONS - 1)
    detuning_khz: float = setting("From the carrier.", unit="kHz", min=-1e4, max=1e4)
    amplitude: float = setting("As a fraction of full scale.", min=0, max=1)
    duration_us: float = setting("Of the pulse.", unit="µs", min=0, max=2000)
    wait_us: float = _wait_setting()
    shots: int = shots_setting(most=500_000)
    sweeps: tuple[SidebandSweep, ...] = sweeps_setting()


@attrs.frozen(kw_only=True)
class Waveform:
    """A bichromatic pulse. Its envelope I + iQ runs in straight lines through the samples."""

    detuning_khz: float = setting(
        "μ: the tones lie this far above and below the carrier.", unit="kHz", min=500, max=1e4
    )
    sample_us: float = setting(
        "The time between samples. The envelope is 0 one such time before the first and after the "
        "last, so n samples last (n + 1)·sample_us.",
        unit="µs",
        min=2,
        max=500,
    )
    i: tuple[float, ...] = setting(
        "Samples of I, as fractions of full scale.", min=-1, max=1, items=(1, MOST_SAMPLES)
    )
    q: tuple[float, ...] = setting(
        "As many samples of Q, or none for Q = 0.",
        default=(),
        min=-1,
        max=1,
        items=(0, MOST_SAMPLES),
    )

    def __attrs_post_init__(self) -> None:
        if self.q and len(self.q) != len(self.i):
            raise Invalid(f"has {len(self.q)} samples, and i has {len(self.i)}", "q")
        if np.abs(self.corners).max() > 1 + 1e-9:
            raise Invalid("takes |I + iQ| past full scale; allowed: at most 1", "q")

    @property
    def corners(self) -> NDArray[np.complex128]:
        """I + iQ, with the zero at each end."""
        return np.pad(np.array(self.i) + 1j * np.array(self.q or 0.0), 1)


@attrs.frozen(kw_only=True)
class BichromaticSweep(BaseSweep):
    field: Literal[
        "detuning_khz", "sample_us", "amplitude", "wait_us", "analysis_rad", "analysis_phase_rad"
    ] = field_setting()


@attrs.frozen(kw_only=True)
class Bichromatic(Waveform, Swept):
    """Cool, prepare all ions in |0⟩, wait, play two tones on one or two ions, rotate, and read.

    The blue tone has the envelope e(t) = amplitude·(I + iQ), which runs in straight lines through
    the samples, and the red tone its conjugate. They make a force that depends on the spins:
    H/h = Σ_jm (η_jm R_j/2) X_j (e(t) exp(2πi(f_m - μ)t) a_m† + h.c.), where R_j is ion j's Rabi
    frequency at full scale and f_m are the five radial modes. The off-resonant carrier weakens it
    by (R|e|/μ)²/2, and the motion by Σ_m η_jm²(n̄_m + ½). The model is linear in each mode's
    displacement α, so trust it only while η|α| is below about 0.15. η, the drift and the noise
    are as for `run_sideband`. An envelope so jagged that it could turn the carrier by 0.02 rad is
    refused. The record holds photon `counts`, with axes (point, shot, ion): |0⟩ is bright and |1⟩
    is dark. A job costs points × shots.
    """

    ions: tuple[int, ...] = setting(
        "Those that are lit, counted along the chain from 0.", min=0, max=IONS - 1, items=(1, 2)
    )
    amplitude: float = setting("Multiplies every sample.", default=1.0, min=0, max=1)
    wait_us: float = _wait_setting()
    analysis_rad: float = setting(
        "The angle of a perfect rotation of the lit ions, just before they are read.",
        default=0.0,
        unit="rad",
        min=-7,
        max=7,
    )
    analysis_phase_rad: float = setting(
        "Its axis: 0 is +x, and π/2 is +y.", default=0.0, unit="rad", min=-1e3, max=1e3
    )
    shots: int = shots_setting(most=500_000)
    sweeps: tuple[BichromaticSweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "amplitude": "the peak of each tone: |I + iQ| times the amplitude",
        "duration_us": "the length of the whole pulse",
    }
    """What an apparatus's limits of these names apply to."""

    def __attrs_post_init__(self) -> None:
        Waveform.__attrs_post_init__(self)
        Swept.__attrs_post_init__(self)
        if len(set(self.ions)) < len(self.ions):
            raise Invalid("names one ion twice", "ions")

    @property
    def durations_us(self) -> Real:
        return (len(self.i) + 1) * self.each("sample_us")

    def outputs(self, spec: object) -> dict[str, Real]:
        """The values that each of `OUTPUTS` takes, over all points."""
        peaks = self.values("amplitude") * np.abs(self.corners).max()
        return {"amplitude": peaks, "duration_us": self.durations_us}
