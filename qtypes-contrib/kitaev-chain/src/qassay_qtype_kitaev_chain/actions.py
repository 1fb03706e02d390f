"""Public: what may be asked of the chain, and the records that come back."""

from collections.abc import Mapping
from typing import ClassVar

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import setting
from qassay_kit_devices import shots_setting

__all__ = ["Spectroscopy"]

MOST_DOTS = 8
MOST_GATE_MV = 50
MOST_BIAS_UEV = 150


@attrs.frozen(kw_only=True)
class Spectroscopy:
    """Measure the conductance between the two leads, at each setting of the gates and each bias.

    Gates are counted along the wire, from 0: gate 2k is on dot k, and gate 2k + 1 on hybrid k, the
    superconducting segment between dots k and k + 1. The level under gate i is
    ε_i = -a_i·Σ_j C_ij·(V_j - O_j), with lever arm a, offset O and C_ii = 1. The spec bounds the
    other C_ij, which need not equal C_ji.

    Hybrid k has an Andreev level at E = √(ε² + Γ²), with its own ε = ε_{2k+1}, induced gap Γ,
    coupling τ to both dots and spin-orbit angle θ. To second order in τ it gives tunnelling
    t_k = τ²·cos θ·ε/E² and pairing Δ_k = τ²·sin θ·Γ/E², and adds -τ²·ε/E² to the levels ε_{2k} and
    ε_{2k+2} of both dots, which makes them μ. Each dot has one spinless level:
    H = Σ_k μ_k·c†_k c_k + Σ_k (t_k·c†_k c_{k+1} + Δ_k·c†_k c†_{k+1} + h.c.).

    Lead 0 broadens the first dot, and lead 1 the last. Every dot also leaks to the grounded
    superconductor. With S the scattering matrix of electrons (e) and holes (h) at energy E,
    dI_i/dV_j = (δ_ij - |S_ij^ee|² + |S_ij^he|²)·e²/h, averaged over E with the weight -f'(E - bias)
    of the leads' Fermi function f. The bias does not move the levels, and nothing drifts.

    The record holds `conductance_e2_h`, which is dI_i/dV_j with axes (point, bias, shot, current,
    source) for i = current and j = source. Each number has independent Gaussian noise.
    A job costs points × biases × shots of the budget's `shots`.
    """

    gates_mv: tuple[tuple[float, ...], ...] = setting(
        "One row for each point, holding the voltage of every gate.",
        unit="mV",
        min=-MOST_GATE_MV,
        max=MOST_GATE_MV,
        items=(1, 10_000),
        examples=[[[0, 0, 0, 0, 0], [0.1, 4, 0, -4, 0.1]]],
    )
    biases_uev: tuple[float, ...] = setting(
        "The chemical potential of the source lead, above the superconductor's. All are measured "
        "at every point.",
        unit="µeV",
        min=-MOST_BIAS_UEV,
        max=MOST_BIAS_UEV,
        items=(1, 1000),
    )
    shots: int = shots_setting()

    OUTPUTS: ClassVar[Mapping[str, str]] = {
        "gates_mv": "every gate's voltage",
        "biases_uev": "every bias",
    }
    """What an apparatus's limits of these names apply to."""

    def outputs(self, spec: object) -> dict[str, NDArray[np.float64]]:
        """The values that each of `OUTPUTS` takes, over all points."""
        return {"gates_mv": np.concatenate(self.gates_mv), "biases_uev": np.array(self.biases_uev)}
