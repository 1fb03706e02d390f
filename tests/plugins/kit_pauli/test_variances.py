import random

import numpy as np
import pytest

from qassay_kit_circuits import Angle, Circuit, CircuitError, Gate
from qassay_kit_pauli import Ansatz, Landscape, Limits, _runs, observable_at, parse_pauli_sum

REFERENCE = {
    ("cz", (4,)): {1: 0.5, 2: 0.28125, 3: 0.183837890625, 4: 0.132758140564},
    ("cz", (8, 16, 128)): {3: 0.178344726562, 4: 0.120031267405},
    ("cx", (4,)): {1: 0.125, 2: 0.08935546875, 3: 0.0811595916748, 4: 0.0685777291656},
    ("cx", (8,)): {2: 0.0498046875, 3: 0.0177358090878, 4: 0.0113237526289},
    ("cx", (16, 64, 128)): {3: 0.0148032829165, 4: 0.00496908950175},
}


@pytest.mark.parametrize(
    ("entangler", "n_qubits", "layers", "expected"),
    [
        (entangler, n_qubits, layers, expected)
        for (entangler, sizes), row in REFERENCE.items()
        for n_qubits in sizes
        for layers, expected in row.items()
    ],
)
def test_brick_circuits_have_their_reference_variances(
    circuits, entangler, n_qubits, layers, expected
):
    ansatz = Ansatz(circuits.brick(n_qubits, layers, entangler))
    variances = Landscape(ansatz, {((n_qubits // 2, "Z"),): 1.0}).variances
    assert variances.exact
    assert variances.loss.value == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize(
    ("text", "expected"), [("Z0 + Z0*Z1", 2), ("Z0 - Z0*Z1", 0), ("3 + Z1", 0)]
)
def test_terms_that_agree_on_the_state_interfere(circuits, text, expected):
    ansatz = Ansatz(circuits.of(2, [("ry", 0)]))
    variances = Landscape(ansatz, parse_pauli_sum(text)).variances
    assert variances.loss.value == variances.mean_gradient.value == expected


@pytest.mark.parametrize("seed", range(80))
def test_variances_match_quadrature_on_random_circuits(circuits, seed):
    rng = random.Random(seed)
    n_qubits = rng.randint(2, 4)
    # Few rotations leave the state with stabilizers, which is when cross terms arise.
    circuit = circuits.random(rng, n_qubits, rng.randint(1, 8), rng.randint(0, 12))
    observable = circuits.observable(rng, n_qubits, rng.choice([1, 5, 60]))
    loss, gradients = circuits.quadrature(circuit, observable)
    variances = Landscape(Ansatz(circuit), observable).variances
    assert variances.exact
    assert variances.loss.value == pytest.approx(loss, abs=1e-12)
    assert variances.gradients_low == pytest.approx(gradients, abs=1e-12)
    live = [gradient for gradient in gradients if gradient > 1e-20]
    assert variances.mean_gradient.value == pytest.approx(np.mean(live or 0), abs=1e-12)


@pytest.mark.parametrize("seed", range(20))
def test_bounds_hold_the_truth_when_strings_are_dropped(circuits, seed):
    rng = random.Random(seed)
    circuit = circuits.random(rng, 3, 9, 12, rotations=("rx", "ry", "rxx", "rzx"))
    observable = circuits.observable(rng, 3, 12)
    loss, gradients = circuits.quadrature(circuit, observable)
    variances = Landscape(Ansatz(circuit), observable, limits=Limits(max_strings=2)).variances
    assert not variances.exact
    assert variances.loss.low - 1e-12 <= loss <= variances.loss.high + 1e-12
    assert np.all(variances.gradients_low - 1e-12 <= gradients)
    assert np.all(variances.gradients_high + 1e-12 >= gradients)
    mean = np.mean([gradient for gradient in gradients if gradient > 1e-20] or 0)
    assert variances.mean_gradient.low - 1e-12 <= mean <= variances.mean_gradient.high + 1e-12


def test_bounds_close_in_as_the_limit_rises(circuits):
    ansatz = Ansatz(circuits.brick(16, 4, "cx"))
    bounds = [
        Landscape(ansatz, {((8, "Z"),): 1.0}, limits=Limits(max_strings=limit)).variances.loss
        for limit in (8, 128, 900)
    ]
    widths = [bound.high - bound.low for bound in bounds]
    assert all(bound.low <= 0.00496908950175 <= bound.high for bound in bounds)
    assert widths[0] > widths[1] > widths[2] > 0


def test_a_run_with_no_work_says_that_it_stopped(circuits):
    ansatz = Ansatz(circuits.brick(8, 4, "cx"))
    variances = Landscape(
        ansatz, observable_at("preset:local_z", 8), limits=Limits(max_work=1)
    ).variances
    assert (variances.finished, variances.exact) == (False, False)
    assert (variances.loss.low, variances.loss.high) == (0, 8)


@pytest.mark.parametrize("limit", [100, 1500])
def test_a_short_tape_gives_the_same_gradients(circuits, monkeypatch, limit):
    arguments = Ansatz(circuits.brick(16, 4, "cx")), {((8, "Z"),): 1.0}
    limits = Limits(max_strings=limit)
    whole = Landscape(*arguments, limits=limits).variances
    monkeypatch.setattr(_runs, "TAPE_ROWS", 1)
    in_stretches = Landscape(*arguments, limits=limits).variances
    assert in_stretches.gradients_low == pytest.approx(whole.gradients_low, rel=1e-12)
    assert in_stretches.gradients_high == pytest.approx(whole.gradients_high, rel=1e-12)


@pytest.mark.parametrize(
    ("angles", "problem"),
    [
        ([Angle(0, ((0, 1.0),)), Angle(0, ((0, -1.0),))], "shares its parameter"),
        ([Angle(0, ((0, 1.0), (1, 1.0)))], "sum of parameters"),
        ([Angle(0, ((0, 0.01),))], "no full turn"),
        ([Angle(0.3)], "not Clifford"),
    ],
)
def test_angles_that_are_not_uniform_and_independent_have_no_variance(angles, problem):
    circuit = Circuit(1, tuple(Gate("rx", (0,), (angle,)) for angle in angles), 2)
    landscape = Landscape(Ansatz(circuit), {((0, "Z"),): 1.0})
    with pytest.raises(CircuitError, match=problem):
        _ = landscape.variances
