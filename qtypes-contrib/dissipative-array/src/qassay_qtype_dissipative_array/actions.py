"""Public: what may be asked of the array, and the records that come back."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, Literal

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting
from qassay_kit_devices import BaseSweep, Swept, field_setting, shots_setting, sweeps_setting

__all__ = ["SteadyState", "Sweep"]

TRANSMONS = 4
MOST_TUNING_MHZ = 100
MOST_DETUNING_MHZ = 250


def _tuning(site: int) -> Any:
    text = f"What flux adds to transmon {site}'s frequency."
    return setting(text, default=0.0, unit="MHz", min=-MOST_TUNING_MHZ, max=MOST_TUNING_MHZ)


def _detuning(text: str) -> Any:
    return setting(text, default=0.0, unit="MHz", min=-MOST_DETUNING_MHZ, max=MOST_DETUNING_MHZ)


@attrs.frozen(kw_only=True)
class Drives:
    """The flux on each transmon, and the two tones."""

    tuning_0_mhz: float = _tuning(0)
    tuning_1_mhz: float = _tuning(1)
    tuning_2_mhz: float = _tuning(2)
    tuning_3_mhz: float = _tuning(3)
    pump_site: int = setting(
        "The transmon that the pump tone drives.", default=1, min=0, max=TRANSMONS - 1
    )
    pump_amplitude: float = setting("Of full scale.", default=0.0, min=0, max=1)
    pump_detuning_mhz: float = _detuning(
        "D_p: twice the tone's frequency, less the design sum of its resonator's and transmon's."
    )
    loss_site: int = setting(
        "The transmon that the loss tone drives: another one.", default=2, min=0, max=TRANSMONS - 1
    )
    loss_amplitude: float = setting("Of full scale.", default=0.0, min=0, max=1)
    loss_detuning_mhz: float = _detuning(
        "D_l: twice the tone's frequency, less the design excess of its resonator's over its "
        "transmon's."
    )

    def require_two_sites(self) -> None:
        if self.pump_site == self.loss_site:
            raise Invalid("must differ from pump_site, even at no amplitude", "loss_site")

    @property
    def tunings_mhz(self) -> tuple[float, ...]:
        return self.tuning_0_mhz, self.tuning_1_mhz, self.tuning_2_mhz, self.tuning_3_mhz


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal[
        "tuning_0_mhz",
        "tuning_1_mhz",
        "tuning_2_mhz",
        "tuning_3_mhz",
        "pump_amplitude",
        "pump_detuning_mhz",
        "loss_amplitude",
        "loss_detuning_mhz",
    ] = field_setting()


@attrs.frozen(kw_only=True)
class SteadyState(Drives, Swept):
    """Hold the drives until nothing changes any more, then read every transmon in a Pauli basis.

    Four transmons a_k in a row share one design frequency, and each has a lossy resonator b_k. All
    eight modes keep two levels, and n = a†a. In the rotating frame, with the pump on site p and the
    loss on site l:

    H/h = Σ_k f_k·n_k + Σ_k J_k·(a†_k a_{k+1} + h.c.) + Σ_{s=p,l} (r_s - D_s - χ_s·n_s)·b†_s b_s
    + g_p·(a†_p b†_p + h.c.) + g_l·(a_l b†_l + h.c.).

    f_k and r_s are the frequencies of transmon and resonator under these drives, less their design
    values. A tone displaces its transmon by ξ = gain × amplitude, and the neighbours by a small
    share of that.

    The junction's quartic term -(α/12)·(a + φ·b + ξ·exp(-iωt) + h.c.)⁴ is kept to order ξ², in the
    rotating-wave approximation, so |g| = α·φ·ξ² and χ = 2α·φ². Resonators lose photons. Transmons
    relax, dephase and are slightly warm. Nothing drifts.

    The record holds `bits`, with axes (point, basis, shot, transmon). A bit of 0 is the eigenvalue
    +1, and Z|0⟩ = |0⟩ for the ground state. All X and Y axes share one frame. Each transmon has its
    own readout errors. A job costs points × bases × shots of the budget's `shots`, and may have
    250 points.
    """

    bases: tuple[str, ...] = setting(
        "Each is four of the letters X, Y and Z, from transmon 0. All are read at every point.",
        default=("ZZZZ",),
        items=(1, 3**TRANSMONS),
        length=20,
        examples=[["ZZZZ", "ZXXZ", "ZYYZ"]],
    )
    shots: int = shots_setting()
    sweeps: tuple[Sweep, ...] = sweeps_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "amplitude": "both tones' amplitudes",
        "tuning_mhz": "every transmon's tuning",
    }
    """What an apparatus's limits of these names apply to."""

    def __attrs_post_init__(self) -> None:
        Swept.__attrs_post_init__(self)
        for index, basis in enumerate(self.bases):
            if len(basis) != TRANSMONS or not set(basis) <= set("XYZxyz"):
                problem = f"is {basis!r}; allowed: exactly {TRANSMONS} of the letters X, Y and Z"
                raise Invalid(problem, "bases", index)

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all points."""
        amplitudes = [self.values(f"{tone}_amplitude") for tone in ("pump", "loss")]
        tunings_mhz = [self.values(f"tuning_{site}_mhz") for site in range(TRANSMONS)]
        return {"amplitude": np.concatenate(amplitudes), "tuning_mhz": np.concatenate(tunings_mhz)}

    def each_point(self) -> Iterator[Drives]:
        fields = {name: getattr(self, name) for name in attrs.fields_dict(Drives)}
        for point in range(self.points):
            fields.update((sweep.field, sweep.values[point]) for sweep in self.sweeps)
            yield Drives(**fields)
