"""Runs an answer through the lines and the master equation, under fresh flux offsets."""

import itertools
import math

import attrs
import numpy as np

from qassay import Estimate, student_t95
from qassay_qtype_tunable_coupler import physics
from qassay_qtype_tunable_coupler.actions import SAMPLE_NS
from qassay_qtype_tunable_coupler.device import CoupledPair, Real
from qassay_qtype_tunable_coupler.lines import Signal, at_rest, draw_offsets, quantised
from qassay_qtype_tunable_coupler.physics import Complex
from qassay_qtype_tunable_coupler.spec import STATES_UP_TO
from qassay_qtype_tunable_coupler.tasks.net_zero_cz.answer import Gate

GROUPS, OFFSETS_PER_GROUP = 8, 16
SPREAD_FLOOR_RAD = 0.005
"""A smaller spread of the phase counts as this, so two negligible spreads give no large ratio."""

QUBIT_STATES = list(itertools.product((0, 1), repeat=2))
COMPUTATIONAL = [physics.STATES.index(state) for state in QUBIT_STATES]
UNITS = np.eye(16).reshape(4, 4, 4, 4)
"""|i⟩⟨j|, as (i, j, row, column)."""


@attrs.frozen(eq=False)
class Played:
    """A gate as it reaches the loops."""

    device: CoupledPair
    samples: int
    idle_phi0: Real
    signals: tuple[Signal, ...]
    """These go on after the window, with the DAC at 0, until the lines have settled."""

    @classmethod
    def of(cls, device: CoupledPair, gate: Gate) -> "Played":
        after = math.ceil(device.spec.settling_ns / SAMPLE_NS)
        outputs = np.pad([gate.upper, gate.coupler], ((0, 0), (0, after)))
        signals = tuple(
            Signal.of(line, samples[:, None], at_rest(line, 1))
            for line, samples in zip(device.lines, outputs, strict=True)
        )
        upper_phi0 = device.upper_line.flux_at(gate.upper_bias)
        coupler_phi0 = device.coupler_line.flux_at(gate.coupler_bias)
        return cls(device, len(gate.upper), np.array([upper_phi0, coupler_phi0]), signals)

    def pulses_phi0(self, times_ns: Real) -> Real:
        return np.array([signal.flux_phi0(times_ns)[:, 0] for signal in self.signals])

    def channels(self, offsets_phi0: Real, rectified: bool = False) -> Complex:
        """What becomes of |i⟩⟨j| among the computational states: (offset, i, j, row, column)."""
        _, vectors = physics.eigenstates(self.device, *self.idle_phi0)
        basis = vectors[: STATES_UP_TO[2], COMPUTATIONAL]
        # The propagator takes Hermitian matrices, and |i⟩⟨j| is a sum of two of these.
        hermitian = (1 + 1j) / 2 * UNITS + (1 - 1j) / 2 * UNITS.swapaxes(0, 1)
        inputs = basis @ hermitian.reshape(-1, 4, 4) @ basis.T
        resting_phi0 = np.repeat(self.idle_phi0[:, None] + offsets_phi0, len(inputs), axis=1)

        def fluxes(times_ns: Real) -> tuple[Real, Real]:
            upper, coupler = self.pulses_phi0(times_ns)[:, :, None]
            return resting_phi0[0] + (abs(upper) if rectified else upper), resting_phi0[1] + coupler

        states = np.tile(inputs.astype(complex), (offsets_phi0.shape[1], 1, 1))
        outputs = basis.T @ physics.follow(self.device, states, fluxes, self.samples) @ basis
        outputs = outputs.reshape(-1, *UNITS.shape)
        return np.asarray((1 - 1j) / 2 * outputs + (1 + 1j) / 2 * outputs.swapaxes(1, 2))


def measure(
    device: CoupledPair, gate: Gate, rng: np.random.Generator, scale: int = 1
) -> dict[str, Estimate]:
    played = Played.of(device, gate)
    offsets = draw_offsets(device.spec.flux_noise_phi0, GROUPS * scale, OFFSETS_PER_GROUP, rng)
    groups = [
        (
            played.channels(group),
            played.channels(group, rectified=True),
            np.array([physics.zz_khz(device, *(played.idle_phi0 + each)) for each in group.T]),
        )
        for group in offsets.swapaxes(0, 1)
    ]
    pooled = _over_offsets(*(np.concatenate(parts) for parts in zip(*groups, strict=True)))
    apart = [_over_offsets(*group) for group in groups]
    metrics = {name: _estimate(pooled[name], [each[name] for each in apart]) for name in pooled}
    return metrics | {name: Estimate.exact(value) for name, value in _shape(played, gate).items()}


def conditional_phases(channels: Complex) -> Real:
    """φ11 - φ10 - φ01 + φ00, as the lower qubit's Ramsey phase with the upper in 1 and in 0."""
    return np.asarray(np.angle(channels[:, 3, 2, 3, 2] * channels[:, 1, 0, 1, 0].conj()))


def infidelity(channel: Complex) -> float:
    """One minus the average fidelity to CZ after the best Z rotations, with leakage as error."""
    sign = np.array([1, 1, 1, -1])
    kept = np.einsum("ijij->ij", channel) * np.outer(sign, sign)
    # For each angle of the upper qubit, the process fidelity is a sinusoid in the lower one's.
    angles = np.linspace(0, 2 * np.pi, 4096, endpoint=False)
    turns = np.exp(1j * np.outer(angles, [0, 1]))
    blocks = np.einsum("na,abcd,nc->nbd", turns, kept.reshape(2, 2, 2, 2), turns.conj())
    process = (np.einsum("nbb->n", blocks).real + 2 * abs(blocks[:, 0, 1])).max() / 16
    remaining = np.einsum("iikk->", channel).real / 4
    return float(1 - (4 * process + remaining) / 5)


def _over_offsets(channels: Complex, rectified: Complex, zz_khz: Real) -> dict[str, float]:
    phases_rad, mean = conditional_phases(channels), channels.mean(axis=0)
    spread_rad = max(_spread(phases_rad), SPREAD_FLOOR_RAD)
    return {
        "phase_error": math.sqrt(np.mean((np.pi - abs(phases_rad)) ** 2)),
        "leakage": float(1 - mean[3, 3].trace().real),
        "infidelity": infidelity(mean),
        "offset_rejection": _spread(conditional_phases(rectified)) / spread_rad,
        "idle_zz": float(abs(zz_khz).mean()),
    }


def _spread(phases_rad: Real) -> float:
    phasors = np.exp(1j * phases_rad)
    return float(np.angle(phasors * phasors.mean().conj()).std())


def _estimate(pooled: float, groups: list[float]) -> Estimate:
    half = student_t95(len(groups) - 1) * float(np.std(groups, ddof=1)) / math.sqrt(len(groups))
    method = f"Student's t, {len(groups)} groups of {OFFSETS_PER_GROUP} offsets"
    return Estimate(pooled, max(pooled - half, 0.0), pooled + half, method)


def _shape(played: Played, gate: Gate) -> dict[str, float]:
    """The metrics that need no offsets."""
    device, idle_phi0 = played.device, played.idle_phi0
    outputs = quantised(np.array(gate.upper))
    area = abs(outputs).sum()

    middles_ns = SAMPLE_NS * (np.arange(played.samples) + 0.5)
    upper_phi0, coupler_phi0 = idle_phi0[:, None] + played.pulses_phi0(middles_ns)
    drop_mhz = 1e3 * (device.upper_ghz(idle_phi0[0]) - device.upper_ghz(upper_phi0))
    weights = device.coupling_mhz(coupler_phi0) ** 2

    after_ns = SAMPLE_NS * played.samples + np.arange(0, device.spec.settling_ns, SAMPLE_NS / 4)
    upper_tail, coupler_tail = abs(played.pulses_phi0(after_ns)).max(axis=1)
    return {
        "net_flux": abs(outputs.sum()) / area if area else 1.0,
        "excursion": weights @ drop_mhz / weights.sum() if weights.any() else 0.0,
        "upper_tail": upper_tail,
        "coupler_tail": coupler_tail,
    }
