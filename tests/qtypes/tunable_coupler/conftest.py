"""The README's equations in QuTiP, sharing no code with the package."""

import numpy as np
import pytest
import qutip

A = qutip.tensor(qutip.destroy(4), qutip.qeye(4))
B = qutip.tensor(qutip.qeye(4), qutip.destroy(4))
FRAME_GHZ = 4.2
OPTIONS = {"atol": 1e-9, "rtol": 1e-8, "method": "dop853", "nsteps": 10**6}


class Oracle:
    """One device at fixed biases and offsets. It remembers all that the DAC has played."""

    def __init__(self, device, biases, offsets=(0, 0), rectified=False):
        self.device, self.offsets, self.rectified = device, np.array(offsets), rectified
        self.lines = device.upper_line, device.coupler_line
        self.idle = np.array(
            [x.offset_phi0 + x.full_scale_phi0 * b for x, b in zip(self.lines, biases, strict=True)]
        )
        self.time = 0.0
        self.starts, self.steps = np.zeros(1), np.zeros((1, 2))
        self.static, self.jumps = 0, []
        for qubit, a in ((device.upper, A), (device.lower, B)):
            n = a.dag() * a
            self.static += 1e-3 * qubit.anharmonicity_mhz / 2 * n * (n - 1) - FRAME_GHZ * n
            self.jumps += [a / np.sqrt(1e3 * qubit.t1_us), n * np.sqrt(2e-3 / qubit.dephasing_us)]
        self.static += device.lower.frequency_ghz * B.dag() * B
        self.energies, self.kets = self.spectrum(A.dag() * B + A * B.dag())

    def frequency(self, flux):
        alpha, d = 1e-3 * self.device.upper.anharmonicity_mhz, self.device.spec.asymmetry
        squid = np.cos(np.pi * flux) ** 2 + d**2 * np.sin(np.pi * flux) ** 2
        return (self.device.upper.frequency_ghz - alpha) * squid**0.25 + alpha

    def coupling(self, flux):
        loop_mhz = self.device.loop_coupling_mhz * np.cos(2 * np.pi * flux)
        return 1e-3 * (self.device.static_coupling_mhz - loop_mhz)

    def spectrum(self, exchange):
        """Energies and eigenstates by (upper, lower), in the laboratory's frame."""
        h = self.static + FRAME_GHZ * (A.dag() * A + B.dag() * B)
        h += self.frequency(self.idle[0]) * A.dag() * A + self.coupling(self.idle[1]) * exchange
        energies, kets = {}, {}
        for energy, ket in zip(*h.eigenstates(), strict=True):
            amplitudes = ket.full().ravel()
            bare = abs(amplitudes).argmax()
            energies[divmod(bare, 4)] = energy
            kets[divmod(bare, 4)] = ket * np.exp(-1j * np.angle(amplitudes[bare]))
        return energies, kets

    def with_counter_rotating_terms(self):
        return self.spectrum((A + A.dag()) * (B + B.dag()))[0]

    def flux(self, line, time):
        """The sum of the responses to every step that the DAC has made."""
        response = np.ones(len(self.starts))
        for pole in self.lines[line].poles:
            response += pole.amplitude * np.exp((self.starts - time) / pole.time_ns)
        pulse = self.lines[line].full_scale_phi0 * (self.steps[:, line] @ response)
        pulse = abs(pulse) if self.rectified and line == 0 else pulse
        return self.idle[line] + self.offsets[line] + pulse

    def play(self, states, segments):
        """Segments are (duration, upper output, coupler output)."""
        h = [
            2 * np.pi * self.static,
            [2 * np.pi * A.dag() * A, lambda t: self.frequency(self.flux(0, t))],
            [2 * np.pi * (A.dag() * B + A * B.dag()), lambda t: self.coupling(self.flux(1, t))],
        ]
        solver = qutip.MESolver(qutip.QobjEvo(h), self.jumps, options=OPTIONS)
        for duration, *outputs in segments:
            step = np.round(32767 * np.array(outputs)) / 32767 - self.steps.sum(axis=0)
            self.starts, self.steps = (
                np.append(self.starts, self.time),
                np.vstack([self.steps, step]),
            )
            span = [self.time, self.time + duration]
            states = [solver.run(state, span).final_state for state in states]
            self.time += duration
        return states

    def rotate(self, state, qubit, bottom, angle, phase, frequency_ghz):
        levels = [((bottom + 1, other), (bottom, other)) for other in range(4)]
        way = 1 if qubit == "upper" else -1
        up = sum(self.kets[high[::way]] * self.kets[low[::way]].dag() for high, low in levels)
        up *= np.exp(1j * (phase - 2 * np.pi * (frequency_ghz - FRAME_GHZ) * self.time))
        unitary = (-0.5j * angle * (up + up.dag())).expm()
        return unitary * state * unitary.dag()

    def populations(self, state):
        diagonal = [qutip.expect(state, self.kets[levels]) for levels in np.ndindex(4, 4)]
        return np.real(diagonal).reshape(4, 4)


@pytest.fixture
def oracle():
    return Oracle
