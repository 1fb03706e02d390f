"""What qtypes share, against closed forms and SciPy."""

from typing import Literal

import attrs
import numpy as np
import pytest
from scipy import optimize, stats

import qassay
from qassay import Invalid, setting
from qassay_kit_devices import (
    BaseSweep,
    Swept,
    bits_of,
    draw_clouds,
    field_setting,
    fit,
    iq_points,
    limit_duration,
    limit_size,
    misread,
    neighbour_confusion,
    require_in_band,
    sample,
    sweeps_setting,
    thermal_populations,
)


@attrs.frozen(kw_only=True)
class Sweep(BaseSweep):
    field: Literal["volts", "repeats"] = field_setting()


@attrs.frozen(kw_only=True)
class Step:
    repeats: int = setting("How often.", default=1, min=0, max=9)


@attrs.frozen(kw_only=True)
class Job(Swept):
    volts: float = setting("A bias.", default=0.5, min=-1, max=1)
    steps: tuple[Step, ...] = (Step(),)
    sweeps: tuple[Sweep, ...] = sweeps_setting()


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_a_sweep_replaces_one_field_and_leaves_the_rest():
    job = qassay.parse(Job, {"sweeps": [{"step": 0, "field": "repeats", "values": [2, 3]}]})
    assert (job.points, job.values("repeats", 0).tolist()) == (2, [2, 3])
    assert (job.values("volts").tolist(), job.each("volts").tolist()) == ([0.5], [0.5, 0.5])


@pytest.mark.parametrize(
    ("sweeps", "cause"),
    [
        ([{"field": "volts", "values": [0, 2]}], r"values\[1\].*from -1 to 1"),
        ([{"field": "repeats", "values": [1]}], "step: must be given"),
        ([{"step": 0, "field": "volts", "values": [1]}], "step: must be left out"),
        ([{"step": 1, "field": "repeats", "values": [1]}], "past the end"),
        ([{"step": 0, "field": "repeats", "values": [1.5]}], "whole numbers"),
        ([{"field": "volts", "values": [0]}] * 2, "already swept"),
        ([{"field": "volts", "values": [0]}, {"field": "volts", "values": [0, 1]}], "together"),
    ],
)
def test_a_faulty_sweep_is_refused_with_its_cause(sweeps, cause):
    with pytest.raises(Invalid, match=cause):
        qassay.parse(Job, {"sweeps": sweeps})


@pytest.mark.parametrize("size", [11, np.inf, np.nan])
def test_a_size_past_the_limit_or_of_no_value_is_refused(size):
    limit_size(10, 10, "things")
    with pytest.raises(Invalid, match="at most 10"):
        limit_size(size, 10, "things")


def test_each_point_is_sampled_from_its_own_chances(rng):
    outcomes = sample([[0.2, -1e-12, 0.8], [0, 1, 0]], 20_000, rng)
    counts = np.bincount(outcomes[0])
    assert counts[1] == 0
    assert stats.binomtest(counts[0], 20_000, 0.2).pvalue > 0.01
    assert (outcomes[1] == 1).all()
    with pytest.raises(ValueError, match="add up"):
        sample([[0.2, 0.2]], 1, rng)


def test_qubit_zero_is_the_first_factor_of_a_kronecker_product():
    state = np.kron(np.kron([0, 1], [0, 1]), [1, 0])
    assert bits_of([state.argmax()], 3).tolist() == [[1, 1, 0]]


def test_readout_errors_depend_on_the_qubit_and_on_its_state(rng):
    read = misread(np.tile([0, 0, 1], (50_000, 1)), [0.1, 0.3, 0.9], 0.2, rng)
    assert read.mean(axis=0) == pytest.approx([0.1, 0.3, 0.8], abs=0.01)


@pytest.mark.parametrize("level", range(4))
def test_the_mean_level_during_a_readout_decays_as_an_oscillators(level, rng):
    # With level n falling n times as fast, ⟨n⟩ = n·exp(-t/T), here averaged over t in [0, 1].
    signal = iq_points(np.full((1, 100_000), level), [0, 1, 2, 3], rng, noise=0.1, lifetime=2.0)
    assert signal.real.mean() == pytest.approx(level * 2 * (1 - np.exp(-0.5)), abs=0.01)
    assert signal.imag.std() == pytest.approx(0.1, rel=0.02)


def test_a_good_fit_has_the_errors_that_curve_fit_gives(rng):
    times = np.linspace(0, 4, 60)
    data = 2 * np.exp(-times / 1.5) + rng.normal(0, 0.05, 60)

    def decay(times, height, lifetime):
        return height * np.exp(-times / lifetime)

    best, errors = fit(lambda at: (decay(times, *at) - data) / 0.05, [[1, 1]])
    known, covariance = optimize.curve_fit(decay, times, data, sigma=0.05, absolute_sigma=True)
    assert best == pytest.approx(known, rel=1e-4)
    assert errors == pytest.approx(np.sqrt(covariance.diagonal()), rel=1e-3)


def test_errors_cover_a_misfit_an_unseen_direction_and_a_rival_minimum():
    scattered = np.array([-10.0, 10.0] * 50)
    assert fit(lambda at: scattered - at[0], [[1]])[1] > 0.8  # 0.1, were the noise believed
    assert (fit(lambda at: np.array([at[0] + at[1] - 1]), [[0, 0]])[1] > 1e6).all()
    assert fit(lambda at: (at**2 - 4) / 0.01, [[-1], [1]])[1] > 2


def test_a_tall_thermal_ladder_holds_the_baths_photons_and_a_cold_one_none():
    assert thermal_populations(0.2, 40) @ np.arange(40) == pytest.approx(0.2)
    assert thermal_populations(1, 3) == pytest.approx([4 / 7, 2 / 7, 1 / 7])
    assert thermal_populations(0, 3).tolist() == [1, 0, 0]


def test_a_level_is_confused_with_its_neighbours_alone():
    expected = [[0.99, 0.01, 0], [0.1, 0.88, 0.02], [0, 0.2, 0.8]]
    assert neighbour_confusion(reads_lower=[0.1, 0.2], reads_higher=[0.01, 0.02]) == pytest.approx(
        np.array(expected)
    )


def test_clouds_lie_on_a_circle_as_far_apart_as_asked():
    for seed in range(20):
        i, q, noise = draw_clouds(np.random.default_rng(seed), [0.2, 1, 1.5], separation=(4, 6))
        centres = np.array(i) + 1j * np.array(q)
        assert np.angle(centres) == pytest.approx([0.2, 1, 1.5])
        assert np.abs(centres) == pytest.approx(abs(centres[0]))
        assert 4 <= abs(centres[1] - centres[0]) / noise <= 6


def test_a_duration_may_pass_its_limit_by_rounding_alone():
    limit_duration(0.1 + 0.2, 0.3, "pulse")
    with pytest.raises(Invalid, match=r"pulse: .* 8\.01 ns; allowed: at most 8 ns"):
        limit_duration(8.01, 8.0, "pulse")


@pytest.mark.parametrize("frequency", [0.19, 0.81, np.nan])
def test_a_band_holds_its_edges_and_names_what_is_outside(frequency):
    require_in_band([0.2, 0.8], 0.5, 0.3)
    require_in_band(0.8, 0.7, 0.1)
    with pytest.raises(Invalid, match=rf"steps\[2\]: {frequency} is .* from 0\.2 to 0\.8 MHz"):
        require_in_band([0.5, frequency], 0.5, 0.3, "steps", 2, unit="MHz")
