import numpy as np
import pytest
from scipy import stats

from qassay import Estimate, Invalid
from qassay_kit_pauli import Point, fit_scaling, observable_at, scaling_study

SIZES = (8, 16, 32, 64)


def point(n_qubits, low, high=None):
    variance = Estimate(low, low, high or low, "test")
    return Point(
        n_qubits=n_qubits, loss_variance=variance, gradient_variance=variance, exact=high is None
    )


def test_a_global_observable_on_a_product_state_loses_a_bit_a_qubit(circuits):
    family = [circuits.of(n, [("ry", qubit) for qubit in range(n)]) for n in (*SIZES, 128)]
    study = scaling_study(family, "preset:global_z")
    assert [p.gradient_variance.value for p in study.points] == [2.0**-n for n in (*SIZES, 128)]
    assert (study.method, study.verdict) == ("fit", "exponential")
    assert (study.beta.low, study.beta.high) == pytest.approx((1, 1))


@pytest.mark.parametrize("alpha", [0, 2])
def test_a_power_law_is_polynomial(alpha):
    study = fit_scaling(point(n, 0.3 * n**-alpha) for n in SIZES)
    assert study.verdict == "polynomial"
    assert study.alpha.high == pytest.approx(alpha)


def test_intervals_are_those_of_a_linear_regression():
    variances = [0.2, 0.11, 0.09, 0.04]
    study = fit_scaling(map(point, SIZES, variances))
    for estimate, x in ((study.beta, SIZES), (study.alpha, np.log2(SIZES))):
        line = stats.linregress(x, -np.log2(variances))
        half = stats.t.ppf(0.975, 2) * line.stderr
        assert (estimate.low, estimate.high) == pytest.approx(
            (line.slope - half, line.slope + half)
        )
    assert study.verdict == "inconclusive"


def test_a_bounded_point_weighs_less_and_widens_the_interval():
    flat = [point(n, 0.1) for n in SIZES[:3]]
    exact = fit_scaling([*flat, point(64, 0.05)]).alpha
    bounded = fit_scaling([*flat, point(64, 0.05 / 1.4, 0.05 * 1.4)]).alpha
    assert bounded.value < exact.value
    assert bounded.high - bounded.low > exact.high - exact.low


@pytest.mark.parametrize("smaller", [(8,), (8, 12, 16, 32)])
def test_an_uninformative_largest_size_gives_the_worst_secant(smaller):
    study = fit_scaling([*(point(n, 0.5) for n in smaller), point(64, 2**-8, 0.5)])
    assert (study.method, study.verdict) == ("secant", "inconclusive")
    assert study.beta == Estimate(7 / 56, 7 / 56, 7 / 56, "secant")
    assert study.alpha.value == 7 / 3


@pytest.mark.parametrize("points", [[point(8, 0.5)], [point(8, 0.5), point(16, 0.0, 0.5)]])
def test_no_slope_is_made_up(points):
    study = fit_scaling(points)
    assert (study.method, study.beta, study.alpha) == ("undefined", None, None)


def test_an_observable_is_rescaled_without_its_constant():
    assert observable_at("100 + 2 Z0 - 4 X1", 4) == {((0, "Z"),): 0.5, ((1, "X"),): -1.0}


@pytest.mark.parametrize(
    ("text", "problem"),
    [("preset:z", "allowed"), ("local_z", "allowed"), ("2", "constant"), ("Z4", "qubit 4")],
)
def test_an_unusable_observable_is_refused(text, problem):
    with pytest.raises(Invalid, match=problem):
        observable_at(text, 4)
