"""Hidden: the field, the spins' baths, and the physics of a shot."""

import math

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Qtype, Record, hookimpl, setting
from qassay_kit_devices import misread, record_of, require_within
from qassay_qtype_nv_sensor.actions import Ramsey
from qassay_qtype_nv_sensor.spec import Spec, cost

RAD_PER_US = 2e-3 * math.pi
"""Of one kHz."""


@attrs.frozen(kw_only=True)
class Sensor:
    """Like spins in one field, each with a bath of its own."""

    spec: Spec = setting("What is public. It must be true of the rest.", default=Spec())
    detuning_khz: float = setting("f: what the spins sense.", default=0.0, unit="kHz")
    noise_khz: float = setting(
        "s: the standard deviation of each spin's detuning.", default=11.0, unit="kHz", min=0
    )
    correlation_us: float = setting(
        "τ: the correlation time of that noise.", default=80.0, unit="µs", min=1e-6, max=1e9
    )
    readout_error: float = setting("The chance of misreading a bit.", default=0.005, min=0)
    gate_error: float = setting(
        "The chance that an entangling gate flips a GHZ state's sign.", default=0.005, min=0
    )

    def __attrs_post_init__(self) -> None:
        """Refuse a device of which the spec would lie."""
        require_within(self.detuning_khz, self.spec, "detuning_within_khz", "detuning_khz")
        require_within(self.noise_khz, self.spec, "noise_within_khz", "noise_khz")
        require_within(self.readout_error, self.spec, "readout_error_within", "readout_error")
        require_within(self.gate_error, self.spec, "gate_error_within", "gate_error")


def phases_rad(
    sensor: Sensor, time_us: float, echoes: int, shape: tuple[int, int], rng: np.random.Generator
) -> NDArray[np.float64]:
    """Each θ, along its own path of the noise, with no error from a time step.

    The noise is drawn at every pulse. Given its two ends, its integral between pulses is Gaussian.
    """
    noise_khz, tau_us = sensor.noise_khz, sensor.correlation_us
    pulses = (np.arange(echoes) + 0.5) / max(echoes, 1)
    start = rng.normal(0, noise_khz, shape)
    total = np.zeros(shape)
    # A time of -0.0 is in range, and would give a deviation of -0.0, which NumPy refuses.
    for index, stretch_us in enumerate(abs(time_us) * np.diff([0, *pulses, 1])):
        age = stretch_us / tau_us
        end = rng.normal(start * math.exp(-age), noise_khz * math.sqrt(-math.expm1(-2 * age)))
        weight = math.tanh(age / 2)
        spread = noise_khz * math.sqrt(max(0.0, 2 * age - 4 * weight))
        integral = tau_us * rng.normal(weight * (start + end), spread)
        total += (-1) ** index * (sensor.detuning_khz * stretch_us + integral)
        start = end
    return RAD_PER_US * total


def _read_product(angles_rad: NDArray[np.float64], rng: np.random.Generator) -> NDArray[np.bool_]:
    return rng.random(angles_rad.shape) < np.sin(angles_rad / 2) ** 2


def _read_ghz(
    angles_rad: NDArray[np.float64], gate_error: float, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """All strings of one parity are equally likely, so the last bit alone is not a coin's."""
    shots, spins = angles_rad.shape
    flips = rng.binomial(spins - 1, gate_error, shots)
    odd = _read_product(angles_rad.sum(axis=1) + np.pi * flips, rng)
    bits = rng.integers(0, 2, (shots, spins), dtype=bool)
    bits[:, -1] = odd ^ np.logical_xor.reduce(bits[:, :-1], axis=1)
    return bits


def simulate(sensor: Sensor, action: Ramsey, clock_s: float, rng: np.random.Generator) -> Record:
    shape = (action.shots, action.spins)
    points = zip(*map(action.each, ("time_us", "phase_rad", "echoes")), strict=True)
    bits = np.empty((action.points, *shape), np.uint8)
    for point, (time_us, phase_rad, echoes) in enumerate(points):
        angles_rad = phases_rad(sensor, time_us, int(echoes), shape, rng) - phase_rad
        if action.state == "ghz":
            true = _read_ghz(angles_rad, sensor.gate_error, rng)
        else:
            true = _read_product(angles_rad, rng)
        bits[point] = misread(true, sensor.readout_error, sensor.readout_error, rng)
    return record_of("point", "shot", "spin", bits=bits)


@hookimpl
def qassay_qtype() -> Qtype:
    return Qtype(device_type=Sensor, actions={"ramsey": Ramsey}, cost=cost, simulate=simulate)
