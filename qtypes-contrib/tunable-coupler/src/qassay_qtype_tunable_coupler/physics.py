"""The pair's Hamiltonian and losses.

States are ordered by their number of quanta. The exchange keeps that number and the losses only
lower it, so leaving out the states that nothing has reached loses nothing. Both transmons are
seen from one turning frame, in which the exchange stands still. Times are in ns.
"""

import functools
import itertools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from qassay_kit_dynamics import OpenSystem
from qassay_qtype_tunable_coupler.actions import SAMPLE_NS
from qassay_qtype_tunable_coupler.device import CoupledPair, Real
from qassay_qtype_tunable_coupler.spec import LEVELS

Complex = NDArray[np.complex128]
Fluxes = Callable[[Real], tuple[Real, Real]]
"""From times to the whole flux in the upper qubit's loop and the coupler's, as (time, state)."""

STATES = sorted(itertools.product(range(LEVELS), repeat=2), key=sum)
"""(upper level, lower level)."""
UPPER, LOWER = np.array(STATES).T
LOWER_UPPER = np.sqrt(UPPER) * (UPPER[:, None] == UPPER - 1) * (LOWER[:, None] == LOWER)
LOWER_LOWER = np.sqrt(LOWER) * (LOWER[:, None] == LOWER - 1) * (UPPER[:, None] == UPPER)
EXCHANGE = LOWER_UPPER.T @ LOWER_LOWER + LOWER_LOWER.T @ LOWER_UPPER


def frame_ghz(device: CoupledPair) -> float:
    return device.lower.frequency_ghz


def eigenstates(device: CoupledPair, upper_phi0: float, coupler_phi0: float) -> tuple[Real, Real]:
    """Energies in GHz and eigenvectors (columns), each in the place of its nearest bare state."""
    detuning_ghz, coupling_ghz = _controls_ghz(device, np.array(upper_phi0), np.array(coupler_phi0))
    # A wide gap between numbers of quanta keeps a chance degeneracy from mixing them.
    apart_ghz = 100.0 * (UPPER + LOWER)
    diagonal_ghz = _anharmonic_ghz(device) + detuning_ghz * UPPER + apart_ghz
    energies_ghz, vectors = np.linalg.eigh(np.diag(diagonal_ghz) + coupling_ghz * EXCHANGE)
    _, order = linear_sum_assignment(vectors**2, maximize=True)
    vectors = vectors[:, order]
    return energies_ghz[order] - apart_ghz, vectors * np.copysign(1, vectors.diagonal())


def zz_khz(device: CoupledPair, upper_phi0: float, coupler_phi0: float) -> float:
    energy_ghz = dict(zip(STATES, eigenstates(device, upper_phi0, coupler_phi0)[0], strict=True))
    return float(1e6 * (energy_ghz[1, 1] - energy_ghz[1, 0] - energy_ghz[0, 1] + energy_ghz[0, 0]))


def follow(device: CoupledPair, states: Complex, fluxes: Fluxes, samples: int) -> Complex:
    """Evolve for that many samples. Flux jumps only between them, so each is one Magnus step."""
    duration_ns = samples * SAMPLE_NS

    def controls(fractions: Real) -> tuple[Real, Real]:
        return _controls_ghz(device, *fluxes(duration_ns * fractions[:, 0]))

    return _system(device, states.shape[-1]).drive(states, duration_ns, controls, steps=samples)


def hold(
    device: CoupledPair, states: Complex, upper_phi0: Real, coupler_phi0: Real, duration_ns: Real
) -> Complex:
    controls = _controls_ghz(device, upper_phi0, coupler_phi0)
    return _system(device, states.shape[-1]).hold(states, duration_ns, controls)


def _controls_ghz(device: CoupledPair, upper_phi0: Real, coupler_phi0: Real) -> tuple[Real, Real]:
    detuning_ghz = device.upper_ghz(upper_phi0) - frame_ghz(device)
    return detuning_ghz, 1e-3 * device.coupling_mhz(coupler_phi0)


def _anharmonic_ghz(device: CoupledPair) -> Real:
    upper_mhz = device.upper.anharmonicity_mhz / 2 * UPPER * (UPPER - 1)
    lower_mhz = device.lower.anharmonicity_mhz / 2 * LOWER * (LOWER - 1)
    return np.asarray(1e-3 * (upper_mhz + lower_mhz))


@functools.lru_cache(maxsize=16)
def _system(device: CoupledPair, size: int) -> OpenSystem:
    jumps = []
    for qubit, lowering in ((device.upper, LOWER_UPPER), (device.lower, LOWER_LOWER)):
        jumps.append(lowering / np.sqrt(1e3 * qubit.t1_us))
        jumps.append(lowering.T @ lowering * np.sqrt(2e-3 / qubit.dephasing_us))
    terms = np.array([np.diag(_anharmonic_ghz(device)), np.diag(UPPER), EXCHANGE])
    static, *controls = 2 * np.pi * terms[:, :size, :size]
    kept = [jump[:size, :size] for jump in jumps]
    return OpenSystem(static, controls=controls, jumps=kept, tolerance=1e-9)
