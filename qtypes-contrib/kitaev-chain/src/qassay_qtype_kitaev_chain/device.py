"""Hidden: the gates, the hybrids and the leads, and the chain that a set of voltages makes."""

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, Qtype, Record, hookimpl, setting
from qassay_kit_devices import record_of, require_in_span
from qassay_qtype_kitaev_chain import physics
from qassay_qtype_kitaev_chain.actions import Spectroscopy
from qassay_qtype_kitaev_chain.spec import Spec, cost

NEIGHBOURS = (-2, -1, 1, 2)
BOLTZMANN_UEV_PER_MK = 0.08617333262


@attrs.frozen(kw_only=True)
class Gate:
    """A gate, and the level under it."""

    lever_uev_per_mv: float = setting("a: how fast the level falls.", unit="µeV/mV")
    offset_mv: float = setting("O: the voltage that counts as none.", default=0.0, unit="mV")
    cross: tuple[float, ...] = setting(
        "C_ij of this level i, for j - i = -2, -1, 1 and 2. Those past an end have no effect.",
        default=(0.015, 0.06, 0.06, 0.015),
        items=(4, 4),
    )


@attrs.frozen(kw_only=True)
class Hybrid:
    induced_gap_uev: float = setting("Γ.", default=180.0, unit="µeV", min=1)
    coupling_uev: float = setting("τ: to each of its dots.", default=100.0, unit="µeV")
    spin_orbit_rad: float = setting("θ.", default=0.7, unit="rad")


DOT_GATE, HYBRID_GATE = Gate(lever_uev_per_mv=200.0), Gate(lever_uev_per_mv=40.0)


@attrs.frozen(kw_only=True)
class KitaevChain:
    """Quantum dots joined by superconducting segments, with a normal lead at each end."""

    spec: Spec = setting("What is public. It must be true of the rest.", default=Spec())
    gates: tuple[Gate, ...] = setting(
        "Along the wire: a dot's, a hybrid's, a dot's, and so on.",
        default=(DOT_GATE, HYBRID_GATE, DOT_GATE, HYBRID_GATE, DOT_GATE),
    )
    hybrids: tuple[Hybrid, ...] = setting("One fewer than the dots.", default=(Hybrid(),) * 2)
    lead_widths_uev: tuple[float, ...] = setting(
        "Of the first dot and of the last.", default=(3.0, 3.0), unit="µeV", min=0, items=(2, 2)
    )
    leak_width_uev: float = setting("Of every dot.", default=1.1, unit="µeV", min=1e-6)
    temperature_mk: float = setting("Of the leads.", default=32.5, unit="mK", min=1e-3)

    def __attrs_post_init__(self) -> None:
        """Refuse a device of which the spec would lie."""
        for name, count in (("gates", self.spec.gates), ("hybrids", self.spec.dots - 1)):
            if len(getattr(self, name)) != count:
                raise Invalid(f"needs {count} items, as spec.dots is {self.spec.dots}", name)
        for i, gate in enumerate(self.gates):
            kind = "hybrid" if i % 2 else "dot"
            for name in ("lever_uev_per_mv", "offset_mv"):
                require_in_span(getattr(gate, name), self.spec, f"{kind}_{name}", "gates", i, name)
            for step, cross in zip(NEIGHBOURS, gate.cross, strict=True):
                span = "nearest_cross" if abs(step) == 1 else "next_cross"
                require_in_span(cross, self.spec, span, "gates", i, "cross")
        for k, hybrid in enumerate(self.hybrids):
            for name, value in attrs.asdict(hybrid).items():
                require_in_span(abs(value), self.spec, name, "hybrids", k, name)
        for width_uev in self.lead_widths_uev:
            require_in_span(width_uev, self.spec, "lead_width_uev", "lead_widths_uev")
        for name in ("leak_width_uev", "temperature_mk"):
            require_in_span(getattr(self, name), self.spec, name, name)

    def levels_uev(self, gates_mv: NDArray[np.float64]) -> NDArray[np.float64]:
        """ε under each gate, from voltages as (point, gate)."""
        count = len(self.gates)
        cross = np.array([gate.cross for gate in self.gates])
        shares = np.eye(count)
        for column, step in enumerate(NEIGHBOURS):
            shares += cross[:, [column]] * np.eye(count, k=step)
        levers = np.array([gate.lever_uev_per_mv for gate in self.gates])
        offsets_mv = np.array([gate.offset_mv for gate in self.gates])
        return np.asarray(-levers * ((gates_mv - offsets_mv) @ shares.T))

    def chain(self, gates_mv: NDArray[np.float64]) -> physics.Chain:
        """What is left of the wire once the Andreev levels are eliminated."""
        levels_uev = self.levels_uev(gates_mv)
        dots_uev, hybrids_uev = levels_uev[:, ::2], levels_uev[:, 1::2]
        gap_uev, coupling_uev, angle_rad = np.transpose([attrs.astuple(h) for h in self.hybrids])
        # An Andreev level is u·electron + v·hole, with u² - v² = ε/E and 2uv = Γ/E. Cotunnelling
        # goes as τ²(u² - v²)/E, and crossed Andreev reflection as τ²·2uv/E.
        weight = coupling_uev**2 / (hybrids_uev**2 + gap_uev**2)
        pushes_uev = np.pad(weight * hybrids_uev, ((0, 0), (1, 1)))
        return physics.Chain(
            levels_uev=dots_uev - pushes_uev[:, :-1] - pushes_uev[:, 1:],
            tunnelling_uev=weight * hybrids_uev * np.cos(angle_rad),
            pairing_uev=weight * gap_uev * np.sin(angle_rad),
        )

    @property
    def leads(self) -> physics.Leads:
        thermal_uev = BOLTZMANN_UEV_PER_MK * self.temperature_mk
        return physics.Leads(self.lead_widths_uev, self.leak_width_uev, thermal_uev)


def simulate(
    device: KitaevChain, job: Spectroscopy, clock_s: float, rng: np.random.Generator
) -> Record:
    gates_mv, biases_uev = np.array(job.gates_mv, float), np.array(job.biases_uev, float)
    # Batches keep the arrays of poles small.
    batches = np.array_split(gates_mv, 1 + len(gates_mv) * (len(biases_uev) + 50) // 20_000)
    true = np.concatenate(
        [physics.conductance(device.chain(batch), device.leads, biases_uev) for batch in batches]
    )
    shape = (len(gates_mv), len(biases_uev), job.shots, 2, 2)
    seen = rng.normal(true[:, :, None], device.spec.noise_e2_h, shape)
    return record_of("point", "bias", "shot", "current", "source", conductance_e2_h=seen)


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(
        device_type=KitaevChain,
        actions={"spectroscopy": Spectroscopy},
        cost=cost,
        simulate=simulate,
    )
