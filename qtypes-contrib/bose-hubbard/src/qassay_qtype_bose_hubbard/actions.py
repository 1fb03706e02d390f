"""Public: what may be asked of the chain, and the records that come back."""

import math

import attrs

from qassay import Invalid, setting
from qassay_kit_devices import shots_setting

__all__ = ["Evolve", "Excitation"]

SITES = 6
MOST_PHOTONS = 2


@attrs.frozen(kw_only=True)
class Excitation:
    """One site, prepared in cos(θ/2)|0⟩ + exp(iφ)·sin(θ/2)|photons⟩."""

    site: int = setting("Which site.", min=0, max=SITES - 1)
    photons: int = setting("The upper of the two levels.", default=1, min=1, max=MOST_PHOTONS)
    theta_rad: float = setting(
        "θ: π for a number state, π/2 for an even superposition with vacuum.",
        default=math.pi,
        unit="rad",
        min=-1000,
        max=1000,
    )
    phi_rad: float = setting("φ.", default=0.0, unit="rad", min=-1000, max=1000)


@attrs.frozen(kw_only=True)
class Evolve:
    """Prepare the chain, let it evolve for each of the times, and read all six sites.

    H/h = Σ ε_j n_j + Σ J_j (a_j† a_j+1 + a_j+1† a_j) + (U/2) Σ n_j (n_j - 1), in the frame of the
    pulses, on sites 0 to 5 of an open chain. A level of frequency f gains the phase exp(-2πi·f·t).
    Site j dephases by the jump operator √(2/T2_j)·n_j. No photon is lost. Pulses and readout are
    instant and perfect.

    The record holds `level`, 0, 1 or 2, with axes (point, shot, site), and a point for each time.
    A job costs one of the budget's `jobs`, one of `points` a time, and times × shots of `shots`,
    which may be at most 2,000,000.
    """

    prepare: tuple[Excitation, ...] = setting(
        "On different sites, with at most two photons in all. The other sites start empty.",
        items=(0, MOST_PHOTONS),
        examples=[[{"site": 2, "theta_rad": 1.5708}, {"site": 3}]],
    )
    times_ns: tuple[float, ...] = setting(
        "How long it evolves, in any order.", unit="ns", min=0, max=10_000, items=(1, 1000)
    )
    measure: str = setting(
        "A letter for each site, site 0 first. N reads the photon number. X and Y read a "
        "quadrature, by a π/2 pulse between levels 0 and 1 before the readout: X reads "
        "(|0⟩ + |1⟩)/√2 as 0 and (|0⟩ - |1⟩)/√2 as 1; Y reads (|0⟩ + i|1⟩)/√2 as 0 and "
        "(|0⟩ - i|1⟩)/√2 as 1. Both read |2⟩ as 2.",
        default="N" * SITES,
        length=SITES,
        examples=["NNXYNN"],
    )
    shots: int = shots_setting()

    def __attrs_post_init__(self) -> None:
        if len(self.measure) != SITES or not set(self.measure) <= set("NXYnxy"):
            raise Invalid(f"got {self.measure!r}; allowed: {SITES} letters, of N X Y", "measure")
        if len({each.site for each in self.prepare}) < len(self.prepare):
            raise Invalid("names a site twice; for two photons on one site, set photons", "prepare")
        if (photons := sum(each.photons for each in self.prepare)) > MOST_PHOTONS:
            raise Invalid(f"holds {photons} photons; allowed: at most {MOST_PHOTONS}", "prepare")
