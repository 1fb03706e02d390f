"""Hidden: the master equation and the readout. Times are in ns, and H is in rad/ns."""

import itertools

import numpy as np
from numpy.typing import NDArray

from qassay_kit_devices import iq_points, sample, thermal_populations
from qassay_kit_dynamics import OpenSystem
from qassay_qtype_transmon_qudit.actions import SAMPLE_NS, Sequence
from qassay_qtype_transmon_qudit.device import Qudit
from qassay_qtype_transmon_qudit.generator import Stretch, stretches

Real = NDArray[np.float64]
Complex = NDArray[np.complex128]


def open_system(device: Qudit, charge: float) -> OpenSystem:
    """One parity, in the oscillator's frame. The controls are the real and imaginary parts of w."""
    ladder, number = device.ladder(charge), np.arange(device.spec.levels)
    raising = 1e-3 * np.pi * device.rabi_mhz * np.diag(ladder.couplings, k=-1)
    # The transitions are many linewidths apart, so each has a jump of its own.
    kets = np.eye(len(number))
    falls = [np.sqrt(1e-3 * k / device.t1_us) * np.outer(kets[k - 1], kets[k]) for k in number[1:]]
    return OpenSystem(
        hamiltonian=2 * np.pi * np.diag(ladder.energies_ghz - number * device.spec.oscillator_ghz),
        controls=[raising + raising.T, 1j * (raising - raising.T)],
        jumps=[
            *(np.sqrt(1 + device.thermal_photons) * fall for fall in falls),
            *(np.sqrt(device.thermal_photons) * fall.T for fall in falls),
            np.sqrt(2e-3 / device.dephasing_us) * np.diag(number),
        ],
    )


def evolve(device: Qudit, sequence: Sequence, start: Complex, charge: float) -> Complex:
    """The mean over both parities. `start` is one matrix, or a stack if there is one point."""
    (count,) = np.broadcast_shapes(start.shape[:-2], (sequence.points,))
    systems = [open_system(device, charge + parity / 2) for parity in (0, 1)]
    states = [np.broadcast_to(start, (count, *start.shape[-2:])) for _ in systems]
    for stretch in stretches(sequence, device.spec.oscillator_ghz):
        amplified = stretch._replace(signal=device.amplifier.output(stretch.signal))
        states = [_play(*pair, amplified) for pair in zip(systems, states, strict=True)]
    return np.asarray(np.mean(states, axis=0))


def _play(system: OpenSystem, start: Complex, stretch: Stretch) -> Complex:
    rho = np.array(start, complex)
    driven = np.broadcast_to(stretch.driven, len(rho))
    drive = np.broadcast_to(stretch.signal, (len(stretch.signal), len(rho)))
    # Where a duration is swept, each point drops out as its tones end.
    for first, last in itertools.pairwise(np.union1d([0], driven)):
        playing = driven >= last
        part = drive[first:last, playing]
        rho[playing] = system.play(rho[playing], SAMPLE_NS, [part.real, part.imag])
    idle = stretch.length - stretch.driven
    return system.hold(rho, SAMPLE_NS * idle, [0, 0]) if idle.any() else rho


def populations(device: Qudit, sequence: Sequence, charge: float) -> Real:
    """The chance of each level after the last step, as (points, levels)."""
    at_rest = thermal_populations(device.thermal_photons, device.spec.levels)
    thermal = np.diag(at_rest).astype(complex)
    return np.asarray(np.einsum("pnn->pn", evolve(device, sequence, thermal, charge)).real)


def read_out(device: Qudit, chances: Real, shots: int, rng: np.random.Generator) -> Complex:
    """I + iQ for every shot, as (point, shot)."""
    readout, levels = device.readout, device.spec.levels
    centres = np.array(readout.i[:levels]) + 1j * np.array(readout.q[:levels])
    windows = 1e3 * device.t1_us / (1 + device.thermal_photons) / device.spec.readout_ns
    drawn = sample(chances, shots, rng)
    return iq_points(drawn, centres, rng, noise=readout.noise, lifetime=windows)
