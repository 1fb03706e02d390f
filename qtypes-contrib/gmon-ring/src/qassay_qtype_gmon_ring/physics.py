"""Hidden: the master equation and the readout. Times are in ns, and H is in rad/ns.

The frame turns at the mean nominal frequency. Both halves of each modulating cosine are kept.
"""

import numpy as np
from numpy.typing import NDArray

from qassay_kit_devices import neighbour_confusion, sample
from qassay_kit_dynamics import OpenSystem, two_level_rotation
from qassay_qtype_gmon_ring.actions import SITES, Program
from qassay_qtype_gmon_ring.device import Ring
from qassay_qtype_gmon_ring.schedule import Real, Stretch, Turn, schedule
from qassay_qtype_gmon_ring.spec import basis, ticks

Complex = NDArray[np.complex128]
RAD_PER_NS_PER_MHZ = 2e-3 * np.pi


class Model:
    """The ring, on the states with at most so many photons. Nothing leads out of them."""

    def __init__(self, device: Ring, photons: int) -> None:
        self._device, self._photons = device, photons
        self.states = np.array(basis(photons))
        self._frame_mhz = np.mean(device.spec.nominal_frequencies_mhz)
        # a_j leads from the column's state to the one that has a photon fewer at j alone.
        steps = self.states[None, :] - self.states[:, None]
        self._lowering = np.array(
            [(steps == unit).all(axis=2) * np.sqrt(self.states @ unit) for unit in np.eye(SITES)]
        )
        self._system = self._open_system()

    def _open_system(self) -> OpenSystem:
        """Its controls are the three shifts, then the three couplings, in MHz."""
        a, device = self._lowering, self._device
        energies_mhz = self.states @ (np.array(device.frequencies_mhz) - self._frame_mhz)
        numbers, hops, jumps = [], [], []
        for j, site in enumerate(device.sites):
            n = self.states[:, j]
            energies_mhz += site.anharmonicity_mhz / 2 * n * (n - 1)
            hop = a[j].T @ a[(j + 1) % SITES]
            numbers.append(np.diag(n))
            hops.append(hop + hop.T)
            jumps.append(np.sqrt(1e-3 / site.t1_us) * a[j])
            jumps.append(np.sqrt(2e-3 / site.dephasing_us) * np.diag(n))
        controls = [RAD_PER_NS_PER_MHZ * operator for operator in numbers + hops]
        return OpenSystem(
            RAD_PER_NS_PER_MHZ * np.diag(energies_mhz), controls=controls, jumps=jumps
        )

    def evolve(self, rho: Complex, stretch: Stretch) -> Complex:
        lines = np.array([[x.gain, x.phase_rad, x.delay_ns] for x in self._device.lines])
        gain, offset_rad, delay_ns = lines.T[:, :, None]
        if not stretch.is_modulated:
            settings = [*stretch.shift_mhz, *(gain * stretch.bias_mhz)]
            return self._system.hold(rho, stretch.duration_ns, settings)

        def envelope(fraction: Real) -> list[Real]:
            time_ns = (stretch.start_ns + fraction * stretch.duration_ns)[:, None]
            angle_rad = RAD_PER_NS_PER_MHZ * stretch.frequency_mhz * (time_ns - delay_ns)
            tone_mhz = stretch.amplitude_mhz * np.cos(angle_rad + stretch.phase_rad + offset_rad)
            return [*stretch.shift_mhz, *(gain * (stretch.bias_mhz + tone_mhz)).swapaxes(0, 1)]

        steps = ticks(self._device.spec, stretch, self._photons)
        return self._system.drive(rho, stretch.duration_ns, envelope, steps=steps)

    def rotate(self, rho: Complex, turn: Turn) -> Complex:
        spec, site = self._device.spec, turn.site.astype(int)
        drive_mhz = np.array(spec.nominal_frequencies_mhz)[site] - self._frame_mhz
        drive_mhz += turn.lower * spec.nominal_anharmonicity_mhz
        phase_rad = turn.phase_rad - RAD_PER_NS_PER_MHZ * drive_mhz * turn.time_ns
        down = (self._lowering > 0) & np.equal(self.states.T, turn.lower)[:, :, None]
        unitary = two_level_rotation(down[site].swapaxes(1, 2), turn.angle_rad, phase_rad)
        return np.asarray(unitary @ rho @ unitary.conj().swapaxes(1, 2))


def populations(device: Ring, program: Program) -> Real:
    """The chances after the last step, as (point, level of site 0, of site 1, of site 2)."""
    chances = np.zeros((program.points, 3, 3, 3))
    model = Model(device, max(1, program.most_photons))
    rho = np.diag(~model.states.any(axis=1)).astype(complex)[None]
    for part in schedule(program):
        rho = model.rotate(rho, part) if isinstance(part, Turn) else model.evolve(rho, part)
    chances[:, *model.states.T] = np.einsum("pnn->pn", rho).real.clip(min=0)
    return chances


def read_out(
    device: Ring, chances: Real, shots: int, rng: np.random.Generator
) -> NDArray[np.uint8]:
    """The levels as read, as (point, shot, site)."""
    confusions = [
        neighbour_confusion(reads_lower=[site.read_low] * 2, reads_higher=[site.read_high] * 2)
        for site in device.sites
    ]
    seen = np.einsum("pabc,ai,bj,ck->pijk", chances, *confusions)
    outcomes = sample(seen.reshape(len(seen), -1), shots, rng)
    return np.array(basis(2 * SITES), np.uint8)[outcomes]
