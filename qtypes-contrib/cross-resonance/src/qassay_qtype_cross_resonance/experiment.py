"""A sequence, step by step, through the master equation to the levels that are read."""

import functools

import numpy as np
from numpy.typing import NDArray

from qassay_kit_devices import sample
from qassay_kit_dynamics import OpenSystem, two_level_rotation
from qassay_qtype_cross_resonance.actions import SAMPLE_NS, Delay, Pulse, Rotation, Sequence
from qassay_qtype_cross_resonance.device import Complex, FixedPair, Real
from qassay_qtype_cross_resonance.hamiltonian import (
    CONTROL,
    LOWERINGS,
    QUANTA,
    SHAPE,
    TARGET,
    eigenstates,
    idle_ghz,
)

READINGS = 3


def take_shots(
    device: FixedPair, sequence: Sequence, rng: np.random.Generator
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """The levels read of the control and the target."""
    control_errors = device.control.confusion(SHAPE[0])
    target_errors = device.target.confusion(SHAPE[1])
    readings = control_errors.T @ populations(device, sequence) @ target_errors
    outcomes = sample(readings.reshape(sequence.points, -1), sequence.shots, rng)
    control, target = np.divmod(outcomes.astype(np.uint8), READINGS)
    return control, target


def populations(device: FixedPair, sequence: Sequence) -> Real:
    """As (point, control's level, target's level)."""
    ground = np.diag(QUANTA == 0).astype(complex)
    states = evolve(device, sequence, np.tile(ground, (sequence.points, 1, 1)))
    return np.asarray(states.diagonal(axis1=1, axis2=2).real.reshape(-1, *SHAPE))


def evolve(device: FixedPair, sequence: Sequence, states: Complex) -> Complex:
    """Move one state for each point, or many for a single point.

    They are in the idle eigenbasis, and in the frame of `spec.target_ghz`.
    """
    basis = eigenstates(device)[1]
    states, clock_ns = basis @ states @ basis.T, np.zeros(sequence.points)
    for index, step in enumerate(sequence.steps):
        durations_ns = sequence.durations_ns(index)
        offsets_ghz = sequence.frequencies_ghz(index, device.spec) - device.spec.target_ghz
        if isinstance(step, Delay):
            states = _system(device).hold(states, durations_ns, [0] * 5)
        elif isinstance(step, Rotation):
            phases_rad = sequence.each("phase_rad", index) - 2 * np.pi * offsets_ghz * clock_ns
            unitary = basis @ _rotation(step, sequence.each("angle_rad", index), phases_rad)
            unitary = unitary @ basis.T
            states = unitary @ states @ unitary.conj().swapaxes(1, 2)
        else:
            # The drive stands still in its carrier's frame, and the rest of H and the losses look
            # the same in every frame that turns both qubits alike.
            states = turned(states, offsets_ghz * clock_ns)
            if isinstance(step, Pulse):
                states = _pulse(device, sequence, index, step.rise_ns, states, offsets_ghz)
            else:
                states = _play(device, sequence, index, states, offsets_ghz)
            states = turned(states, -offsets_ghz * (clock_ns + durations_ns))
        clock_ns = clock_ns + durations_ns
    return np.asarray(basis.T @ states @ basis)


def turned(states: Complex, cycles: Real) -> Complex:
    """As seen from a frame that has gone so many cycles further, for each state."""
    phasors = np.exp(2j * np.pi * np.outer(cycles, QUANTA))
    return np.asarray(phasors[:, :, None] * states * phasors[:, None, :].conj())


def _rotation(step: Rotation, angles_rad: Real, phases_rad: Real) -> Complex:
    own, other = (CONTROL, TARGET) if step.qubit == "control" else (TARGET, CONTROL)
    bottom = 0 if step.transition == "ge" else 1
    raising = (own[:, None] == bottom + 1) & (own == bottom) & (other[:, None] == other)
    return two_level_rotation(raising, angles_rad, phases_rad)


def _pulse(
    device: FixedPair, sequence: Sequence, index: int, rise: int, states: Complex, offsets_ghz: Real
) -> Complex:
    system, top = _system(device), sequence.factors(index)
    edge = np.sin(np.pi / 2 * (np.arange(rise) + 0.5) / max(rise, 1)) ** 2
    rising = top[:, None, :] * edge[:, None]
    if rise:
        states = system.play(states, SAMPLE_NS, _controls_ghz(device, rising, offsets_ghz))
    top_ns = sequence.each("duration_ns", index)
    states = system.hold(states, top_ns, _controls_ghz(device, top, offsets_ghz))
    if rise:
        states = system.play(states, SAMPLE_NS, _controls_ghz(device, rising[:, ::-1], offsets_ghz))
    return states


def _play(
    device: FixedPair, sequence: Sequence, index: int, states: Complex, offsets_ghz: Real
) -> Complex:
    """Points whose waveforms are equally long go together."""
    chosen, factors = sequence.each("waveform", index).astype(int), sequence.factors(index)
    waveforms = {choice: sequence.waveforms[choice].samples for choice in set(chosen)}
    durations_ns, moved = sequence.durations_ns(index), states.copy()
    for duration_ns in np.unique(durations_ns[durations_ns > 0]):
        points = durations_ns == duration_ns
        samples = np.stack([waveforms[choice] for choice in chosen[points]], axis=2)
        controls = _controls_ghz(device, samples * factors[:, None, points], offsets_ghz[points])
        rows = np.broadcast_to(points, len(states))
        moved[rows] = _system(device).play(states[rows], SAMPLE_NS, controls)
    return moved


def _controls_ghz(device: FixedPair, envelopes: Complex, offsets_ghz: Real) -> list[Real]:
    """From u, with the line as its first axis, to the coefficients of `_system`."""
    control, target = 1e-3 * np.tensordot(device.wiring_mhz, envelopes, 1)
    return [control.real, control.imag, target.real, target.imag, -offsets_ghz]


@functools.lru_cache(maxsize=8)
def _system(device: FixedPair) -> OpenSystem:
    drives, jumps = [], []
    for qubit, lowering in zip((device.control, device.target), LOWERINGS, strict=True):
        drives += [(lowering.T + lowering) / 2, 1j * (lowering.T - lowering) / 2]
        jumps.append(lowering / np.sqrt(1e3 * qubit.t1_us))
        jumps.append(lowering.T @ lowering * np.sqrt(2e-3 / qubit.dephasing_us))
    static, *controls = 2 * np.pi * np.array([idle_ghz(device), *drives, np.diag(QUANTA)])
    return OpenSystem(static, controls=controls, jumps=jumps, tolerance=1e-9)
