"""Hidden: the master equation and the readout. Times are in ns, and H is in rad/ns."""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from qassay_kit_devices import iq_points, sample, thermal_populations
from qassay_kit_dynamics import OpenSystem
from qassay_qtype_transmon.actions import Delay, Pulse, Sequence, Waveform
from qassay_qtype_transmon.device import Transmon

Real = NDArray[np.float64]
Complex = NDArray[np.complex128]

A = np.diag(np.sqrt([1.0, 2.0]), k=1)
N = np.diag([0.0, 1.0, 2.0])
X = A + A.T
Y = 1j * (A.T - A)
RAD_PER_NS_PER_MHZ = 2e-3 * np.pi


def open_system(device: Transmon, clock_s: float) -> OpenSystem:
    """The transmon in the drive's frame. Its controls are the detuning in MHz, I and Q."""
    return _with_lifetime(device, device.t1_us_at(clock_s))


@functools.lru_cache(maxsize=4)  # building it is half the cost of a small job
def _with_lifetime(device: Transmon, t1_us: float) -> OpenSystem:
    anharmonicity = RAD_PER_NS_PER_MHZ * device.anharmonicity_mhz
    rabi = RAD_PER_NS_PER_MHZ * device.rabi_mhz
    decay = 1e-3 / t1_us
    return OpenSystem(
        hamiltonian=anharmonicity / 2 * N @ (N - np.eye(3)),
        controls=[RAD_PER_NS_PER_MHZ * N, rabi / 2 * X, rabi / 2 * Y],
        jumps=[
            math.sqrt(decay * (1 + device.thermal_photons)) * A,
            math.sqrt(decay * device.thermal_photons) * A.T,
            math.sqrt(2e-3 / device.dephasing_us) * N,
        ],
    )


def populations(device: Transmon, sequence: Sequence, clock_s: float) -> Real:
    """The chance of each level after the last step, as (points, levels)."""
    thermal = np.diag(thermal_populations(device.thermal_photons, 3)).astype(complex)
    rho = evolve(device, sequence, thermal[None], clock_s)
    chances = np.einsum("pnn->pn", rho).real.clip(min=0)
    return np.broadcast_to(chances / chances.sum(axis=1, keepdims=True), (sequence.points, 3))


def evolve(device: Transmon, sequence: Sequence, rho: Complex, clock_s: float) -> Complex:
    """Take a stack of Hermitian matrices through the steps, in the frame of the drive."""
    system = open_system(device, clock_s)
    detuning_mhz = 1e3 * (device.frequency_ghz_at(clock_s) - sequence.values("frequency_ghz"))
    for index, step in enumerate(sequence.steps):
        match step:
            case Delay():
                rho = system.hold(rho, sequence.values("duration_ns", index), [detuning_mhz, 0, 0])
            case Waveform():
                drive = step.samples[:, None] * _gain(sequence, index)
                rho = system.play(rho, step.sample_ns, [detuning_mhz, drive.real, drive.imag])
            case Pulse(shape="square"):
                drive, duration_ns = _gain(sequence, index), sequence.values("duration_ns", index)
                rho = system.hold(rho, duration_ns, [detuning_mhz, drive.real, drive.imag])
            case Pulse():
                rho = _shaped_pulse(device, system, rho, detuning_mhz, sequence, index, step.shape)
    return rho


def _gain(sequence: Sequence, index: int) -> Complex:
    amplitude, phase_rad = sequence.values("amplitude", index), sequence.values("phase_rad", index)
    return np.asarray(amplitude * np.exp(1j * phase_rad))


def _shaped_pulse(
    device: Transmon,
    system: OpenSystem,
    rho: Complex,
    detuning_mhz: Real,
    sequence: Sequence,
    index: int,
    shape: str,
) -> Complex:
    duration_ns = sequence.values("duration_ns", index)
    gain = _gain(sequence, index)
    # The floor spares a pulse of no length a division by zero.
    drag = sequence.values("drag_ns", index) / duration_ns.clip(min=1e-12)

    def envelope(fraction: Real) -> list[Real]:
        height, slope = SHAPES[shape](fraction)
        drive = gain * (height + 1j * drag * slope)
        return [detuning_mhz, drive.real, drive.imag]

    # A step for every two radians of the fastest transition, and enough to trace a short pulse.
    fastest_mhz = np.abs(detuning_mhz).max() + abs(device.anharmonicity_mhz)
    steps = 16 + math.ceil(RAD_PER_NS_PER_MHZ * fastest_mhz * duration_ns.max() / 2)
    return system.drive(rho, duration_ns, envelope, steps=steps)


def gaussian(fraction: Real) -> tuple[Real, Real]:
    """The height and the slope of a Gaussian that is cut at ±2σ and lowered to zero there."""
    sigmas = 4 * (fraction - 0.5)
    bell, edge = np.exp(-(sigmas**2) / 2), math.exp(-2)
    return (bell - edge) / (1 - edge), -4 * sigmas * bell / (1 - edge)


def cosine(fraction: Real) -> tuple[Real, Real]:
    return np.sin(np.pi * fraction) ** 2, np.pi * np.sin(2 * np.pi * fraction)


SHAPES = {"gaussian": gaussian, "cosine": cosine}


def read_out(
    device: Transmon, chances: Real, shots: int, clock_s: float, rng: np.random.Generator
) -> Complex:
    """I + iQ for every shot, as (point, shot)."""
    lifetime_ns = 1e3 * device.t1_us_at(clock_s) / (1 + device.thermal_photons)
    centres = np.array(device.readout.i) + 1j * np.array(device.readout.q)
    levels, windows = sample(chances, shots, rng), lifetime_ns / device.spec.readout_ns
    return iq_points(levels, centres, rng, noise=device.readout.noise, lifetime=windows)
