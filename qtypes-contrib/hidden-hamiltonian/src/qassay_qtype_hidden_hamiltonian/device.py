"""Hidden: the Hamiltonian's coefficients."""

from collections.abc import Mapping

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, Qtype, Record, hookimpl, setting
from qassay_kit_devices.probes import probe_record
from qassay_qtype_hidden_hamiltonian.actions import Probes
from qassay_qtype_hidden_hamiltonian.spec import TERMS, Spec, cost


@attrs.frozen(kw_only=True)
class Chain:
    """Ten qubits in a line, under a constant Hamiltonian H = ½ Σ ω_P P."""

    spec: Spec = setting("What is public. It must be true of the rest.", default=Spec())
    omega_rad_per_us: Mapping[str, float] = setting(
        "ω by term, such as Z4 or X0Y1. A term that is left out is zero.",
        default=attrs.Factory(dict),
        unit="rad/µs",
    )

    def __attrs_post_init__(self) -> None:
        for term, omega in self.omega_rad_per_us.items():
            if term not in TERMS:
                allowed = "one qubit or two neighbours, the lower first, such as Z4 or X0Y1"
                raise Invalid(f"is not a term; allowed: {allowed}", "omega_rad_per_us", term)
            if abs(omega) > self.spec.largest_rad_per_us:
                raise Invalid("is beyond spec.largest_rad_per_us", "omega_rad_per_us", term)

    @property
    def coefficients(self) -> NDArray[np.float64]:
        """Every ω, in the order of `TERMS`."""
        return np.array([self.omega_rad_per_us.get(term, 0.0) for term in TERMS])


def simulate(device: Chain, action: Probes, clock_s: float, rng: np.random.Generator) -> Record:
    # Imported here because it loads SciPy, which listing the tasks should not wait for.
    from qassay_qtype_hidden_hamiltonian import physics

    means = physics.expectations(device.coefficients, action.probes)
    return probe_record(means, device.spec.shots, rng)


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(device_type=Chain, actions={"probes": Probes}, cost=cost, simulate=simulate)
