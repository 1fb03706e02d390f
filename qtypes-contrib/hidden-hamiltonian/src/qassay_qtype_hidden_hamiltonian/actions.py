"""Public: what may be asked of the chain, and the records that come back."""

import attrs

from qassay import setting
from qassay_kit_devices.probes import BaseProbe, observable_setting, state_setting

__all__ = ["Probe", "Probes"]

QUBITS = 10
LONGEST_US = 250.0


@attrs.frozen(kw_only=True)
class Probe(BaseProbe):
    """One experiment: prepare a product state, let it evolve, and measure a Pauli operator."""

    qubits = QUBITS

    state: str | tuple[tuple[float, ...], ...] = state_setting(QUBITS)
    time_us: float = setting(
        "How long it evolves: at least the spec's shortest_us.", unit="µs", min=0, max=LONGEST_US
    )
    observable: str = observable_setting(QUBITS)


@attrs.frozen(kw_only=True)
class Probes:
    """Run each probe for the spec's number of shots, under U = exp(-iHt).

    Preparation and measurement are perfect. The record holds `outcome`, the measured eigenvalue +1
    or -1, with axes (probe, shot). Each probe costs one of the budget's `probes`, and its time_us
    of `evolution_us`: once, not once a shot.
    """

    probes: tuple[Probe, ...] = setting("Independent experiments.", items=(1, 600))
