"""Hidden: the Hamiltonian and the jump operators."""

from collections.abc import Mapping

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, Qtype, Record, hookimpl, setting
from qassay_kit_devices import require_within
from qassay_kit_devices.probes import probe_record
from qassay_qtype_hidden_lindbladian.actions import Probes
from qassay_qtype_hidden_lindbladian.physics import Dynamics
from qassay_qtype_hidden_lindbladian.spec import BASIS, TERMS, Spec, cost, entries_of


@attrs.frozen(kw_only=True)
class Jump:
    """A jump operator Σ c_a P_a, which adds c_a·conj(c_b) to K_ab."""

    real: Mapping[str, float] = setting(
        "Re c by one-qubit Pauli, such as X0.", default=attrs.Factory(dict), unit="1/√µs"
    )
    imag: Mapping[str, float] = setting(
        "Im c, likewise.", default=attrs.Factory(dict), unit="1/√µs"
    )

    def __attrs_post_init__(self) -> None:
        for field, parts in (("real", self.real), ("imag", self.imag)):
            for label, part in parts.items():
                if label not in BASIS:
                    raise Invalid(f"is not in the basis; allowed: {', '.join(BASIS)}", field, label)
                if abs(part) > 2:
                    raise Invalid("is too large; allowed: from -2 to 2", field, label)

    @property
    def amplitudes(self) -> NDArray[np.complex128]:
        return np.array([complex(self.real.get(a, 0), self.imag.get(a, 0)) for a in BASIS])


@attrs.frozen(kw_only=True)
class Register:
    """Five qubits in a line, under a constant Hamiltonian and jumps that may span them all."""

    spec: Spec = setting("What is public. It must be true of the rest.", default=Spec())
    omega_rad_per_us: Mapping[str, float] = setting(
        "ω by term, such as Z4 or X0Y1. A term that is left out is zero.",
        default=attrs.Factory(dict),
        unit="rad/µs",
    )
    jumps: tuple[Jump, ...] = setting("The dissipation.", default=(), items=(0, 100))

    def __attrs_post_init__(self) -> None:
        for term, omega in self.omega_rad_per_us.items():
            if term not in TERMS:
                allowed = "one qubit or two neighbours, the lower first, such as Z4 or X0Y1"
                raise Invalid(f"is not a term; allowed: {allowed}", "omega_rad_per_us", term)
            require_within(omega, self.spec, "largest_rad_per_us", "omega_rad_per_us", term)
        require_within(self.kossakowski.trace().real, self.spec, "largest_trace_per_us", "jumps")

    @property
    def kossakowski(self) -> NDArray[np.complex128]:
        rows = np.array([jump.amplitudes for jump in self.jumps], complex).reshape(-1, len(BASIS))
        return np.asarray(rows.T @ rows.conj())

    @property
    def parameters(self) -> NDArray[np.float64]:
        """Every ω in the order of `TERMS`, then K in the order of `ENTRIES`."""
        omega = [self.omega_rad_per_us.get(term, 0.0) for term in TERMS]
        return np.concatenate([omega, entries_of(self.kossakowski)])


def simulate(device: Register, action: Probes, clock_s: float, rng: np.random.Generator) -> Record:
    return probe_record(Dynamics(device.parameters).means(action.probes), device.spec.shots, rng)


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(device_type=Register, actions={"probes": Probes}, cost=cost, simulate=simulate)
