"""Sampled paths of the noise against the closed forms of their average."""

import functools
import math

import numpy as np
import pytest

from qassay_qtype_nv_sensor.actions import Ramsey, Sweep
from qassay_qtype_nv_sensor.device import Sensor, phases_rad, simulate

SHOTS = 40_000
NOISE_PER_US = 2 * math.pi * 0.02


def sensor(**changes):
    clean = {"noise_khz": 20, "correlation_us": 10, "readout_error": 0, "gate_error": 0}
    return Sensor(**clean | changes)


def bits(device, **fields):
    return simulate(device, Ramsey(shots=SHOTS, **fields), 0, np.random.default_rng(1))["bits"]


def free_decay(time_us, tau_us):
    """Kubo's line shape: minus the log of one spin's coherence."""
    age = time_us / tau_us
    return (NOISE_PER_US * tau_us) ** 2 * (age - 1 + np.exp(-age))


def variance(time_us, tau_us, echoes):
    rng = np.random.default_rng(2)
    return phases_rad(sensor(correlation_us=tau_us), time_us, echoes, (SHOTS, 2), rng).var()


@pytest.mark.parametrize(
    ("tau_us", "expected"),
    [
        (1e9, (NOISE_PER_US * 10) ** 2),
        (10, 2 * free_decay(10, 10)),
        (1e-3, 2 * NOISE_PER_US**2 * 1e-3 * 10),
    ],
    ids=["static", "in between", "white"],
)
def test_the_phase_spreads_as_the_closed_form_says(tau_us, expected):
    assert variance(10, tau_us, 0) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("echoes", [1, 2, 5])
def test_echoes_leave_the_double_integral_of_the_correlation(echoes):
    times_us = (np.arange(400) + 0.5) * 30 / 400
    signs = np.sign(np.cos(np.pi * echoes * times_us / 30))
    correlation = NOISE_PER_US**2 * np.exp(-abs(np.subtract.outer(times_us, times_us)) / 10)
    expected = signs @ correlation @ signs * (30 / 400) ** 2
    assert variance(30, 10, echoes) == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("echoes", [1, 2, 3])
def test_echoes_cancel_the_detuning(echoes):
    still = sensor(noise_khz=0, detuning_khz=123)
    assert not bits(still, state="product", spins=1, time_us=7, echoes=echoes).any()


@pytest.mark.parametrize(("state", "size"), [("product", 1), ("ghz", 3), ("ghz", 8)])
def test_a_fringe_turns_and_fades_in_proportion_to_the_entangled_spins(state, size):
    device = sensor(detuning_khz=37, readout_error=0.01, gate_error=0.008)
    times_us = np.array([0, 1, 2.5, 5])
    sweep = Sweep(field="time_us", values=tuple(times_us))
    read = bits(device, state=state, spins=size, time_us=0, phase_rad=0.4, sweeps=(sweep,))
    contrast = 0.98**size * 0.984 ** (size - 1) * np.exp(-size * free_decay(times_us, 10))
    expected = contrast * np.cos(size * (2 * np.pi * 0.037 * times_us - 0.4))
    assert 1 - 2 * (read.sum(axis=2) % 2).mean(axis=1) == pytest.approx(expected, abs=0.02)


def test_every_string_of_a_ghz_state_has_the_chance_of_its_amplitude():
    turn = np.exp(2j * np.pi * 0.05 * 3)
    state = np.array([1, 0, 0, 0, 0, 0, 0, turn**3]) / math.sqrt(2)
    bras = np.array([[1, np.exp(-0.5j)], [1, -np.exp(-0.5j)]]) / math.sqrt(2)
    expected = abs(functools.reduce(np.kron, [bras] * 3) @ state) ** 2
    read = bits(
        sensor(noise_khz=0, detuning_khz=50), state="ghz", spins=3, time_us=3, phase_rad=0.5
    )
    assert np.bincount(read[0] @ [4, 2, 1]) / SHOTS == pytest.approx(expected, abs=0.008)


def test_spins_of_a_product_state_share_no_noise():
    read = bits(sensor(), state="product", spins=2, time_us=8, phase_rad=math.pi / 2)
    assert abs(np.corrcoef(read[0].T)[0, 1]) < 0.02


def test_a_time_of_minus_zero_is_no_time():
    assert not bits(sensor(), state="product", spins=1, time_us=-0.0).any()
