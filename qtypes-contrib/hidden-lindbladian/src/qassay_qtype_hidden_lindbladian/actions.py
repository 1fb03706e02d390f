"""Public: what may be asked of the register, and the records that come back."""

import attrs

from qassay import setting
from qassay_kit_devices.probes import BaseProbe, observable_setting, state_setting

__all__ = ["Probe", "Probes"]

QUBITS = 5


@attrs.frozen(kw_only=True)
class Probe(BaseProbe):
    """One experiment: prepare a product state, let it evolve, and measure a Pauli operator."""

    qubits = QUBITS

    state: str | tuple[tuple[float, ...], ...] = state_setting(QUBITS)
    time_us: float = setting("How long it evolves.", unit="µs", min=0, max=20)
    observable: str = observable_setting(QUBITS)


@attrs.frozen(kw_only=True)
class Probes:
    """Run each probe for the spec's number of shots, under a constant master equation.

    dρ/dt = -i[H, ρ] + Σ K_ab (P_a ρ P_b - ½{P_b P_a, ρ}), where P_a and P_b run over the 15
    one-qubit Paulis X0, Y0, Z0, X1, ..., Z4, and K is Hermitian and positive semidefinite, in 1/µs.
    H = ½ Σ ω_P P, in rad/µs, where P is a Pauli on one qubit or two neighbours of the open chain.

    Preparation and measurement are perfect. The record holds `outcome`, the measured eigenvalue +1
    or -1, with axes (probe, shot). Each probe costs one of the budget's `probes`, and its time_us
    of `evolution_us`: once, not once a shot. A job may hold 1,200 µs in all.
    """

    probes: tuple[Probe, ...] = setting(
        "Independent experiments.",
        items=(1, 2000),
        examples=[[{"state": "01+-r", "time_us": 0.5, "observable": "X0Y3"}]],
    )
