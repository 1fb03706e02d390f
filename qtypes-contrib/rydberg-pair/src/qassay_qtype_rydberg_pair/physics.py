"""The equations. An atom's levels are 0, 1 and r, and atom 0 is the first factor of the pair."""

import numpy as np
from numpy.typing import NDArray

from qassay_kit_devices import sample
from qassay_kit_dynamics import OpenSystem
from qassay_qtype_rydberg_pair.actions import Pulse, Rotation, Sequence
from qassay_qtype_rydberg_pair.device import Imaging, RydbergPair
from qassay_qtype_rydberg_pair.spec import Spec

Real = NDArray[np.float64]
Complex = NDArray[np.complex128]

RAD_PER_NS = 2e-3 * np.pi
"""Of one MHz."""
RYDBERG = 2


def evolve(device: RydbergPair, sequence: Sequence, starts: Complex) -> Complex:
    """The mean over Doppler shifts of the final states, as (point, 9, 9).

    `starts` holds one state, or one for each point. A sequence with one point may have many.
    """
    system = _system(device)
    shifts_mhz, weights = _velocity_classes(device.spec, sequence.longest_ns)
    points = max(sequence.points, len(starts))
    states = np.repeat(np.broadcast_to(starts, (points, 9, 9)), len(weights), axis=0)
    resonances_mhz = device.resonance_mhz + np.tile(shifts_mhz, points)

    def value(field: str, index: int) -> Real:
        return np.repeat(np.resize(sequence.values(field, index), points), len(weights))

    for index, step in enumerate(sequence.steps):
        if isinstance(step, Rotation):
            turn = _rotations(step.atom, value("angle_rad", index), value("phase_rad", index))
            states = turn @ states @ turn.conj().swapaxes(1, 2)
            continue
        laser = value("amplitude", index) * np.exp(1j * value("phase_rad", index))
        levels_mhz = resonances_mhz - value("detuning_mhz", index)
        if isinstance(step, Pulse):
            controls = _controls(device, laser, levels_mhz)
            states = system.hold(states, value("duration_ns", index), controls)
        else:
            shape = np.array(step.amplitudes) * np.exp(1j * np.array(step.phases_rad))
            controls = _controls(device, np.outer(shape, laser), levels_mhz)
            states = system.play(states, value("sample_ns", index), controls)
    return np.asarray(np.einsum("v,pvij->pij", weights, states.reshape(points, -1, 9, 9)))


def populations(device: RydbergPair, sequence: Sequence) -> Real:
    """Of the pair's nine levels, at each point."""
    pumped = np.diag([1 - device.pumping_error, device.pumping_error, 0])
    final = evolve(device, sequence, np.kron(pumped, pumped)[None].astype(complex))
    return np.asarray(np.einsum("pii->pi", final).real)


def image(
    imaging: Imaging, chances: Real, sequence: Sequence, rng: np.random.Generator
) -> NDArray[np.uint16]:
    """Photon counts, as (point, shot, atom)."""
    levels = np.stack(np.divmod(sample(chances, sequence.shots, rng), 3), axis=-1)
    one_stays = imaging.push_out_error if sequence.push_out else 1.0
    stays = (1 - imaging.loss) * np.array([1.0, one_stays, imaging.recapture])
    present = rng.random(levels.shape) < stays[levels]
    counts = rng.poisson(imaging.background_counts + imaging.atom_counts * present)
    return np.asarray(counts, np.uint16)


def _transition(atom: int, to: int, start: int) -> Real:
    """|to⟩⟨start| on one atom."""
    factors = [np.eye(3), np.eye(3)]
    factors[atom] = np.outer(np.eye(3)[to], np.eye(3)[start])
    return np.asarray(np.kron(*factors), float)


def _system(device: RydbergPair) -> OpenSystem:
    excited = [_transition(atom, RYDBERG, RYDBERG) for atom in (0, 1)]
    down = sum(device.rabi_mhz[atom] / 2 * _transition(atom, 1, RYDBERG) for atom in (0, 1))
    up = np.transpose(down)
    root_rate = np.sqrt(0.5e-3 / device.lifetime_us)
    return OpenSystem(
        RAD_PER_NS * device.blockade_mhz * excited[0] @ excited[1],
        controls=[RAD_PER_NS * term for term in (down + up, 1j * (down - up), *excited)],
        jumps=[root_rate * _transition(atom, to, RYDBERG) for atom in (0, 1) for to in (0, 1)],
        tolerance=1e-8,
    )


def _controls(device: RydbergPair, laser: Complex, levels_mhz: Real) -> list[Real]:
    light_shift_mhz = device.light_shift_mhz * np.abs(laser) ** 2
    return [laser.real, laser.imag, *(level + light_shift_mhz for level in levels_mhz)]


def _velocity_classes(spec: Spec, duration_ns: float) -> tuple[Real, Real]:
    """Doppler shifts in MHz as (atom, class), and the weight of each class."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(spec.doppler_nodes(duration_ns))
    shifts_mhz = 1e-3 * spec.doppler_khz * np.array(np.meshgrid(nodes, nodes)).reshape(2, -1)
    return shifts_mhz, np.outer(weights, weights).ravel() / weights.sum() ** 2


def _rotations(atom: int, angles_rad: Real, phases_rad: Real) -> Complex:
    stay = np.cos(angles_rad / 2)[:, None, None]
    rise = (np.sin(angles_rad / 2) * np.exp(1j * phases_rad))[:, None, None]
    qubit = _transition(atom, 0, 0) + _transition(atom, 1, 1)
    flip = rise * _transition(atom, 1, 0) + rise.conj() * _transition(atom, 0, 1)
    return np.asarray(stay * qubit - 1j * flip + _transition(atom, RYDBERG, RYDBERG))
