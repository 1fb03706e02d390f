import itertools
import json
import math
import runpy

import numpy as np
import pytest
from qiskit.quantum_info import SparsePauliOp, Statevector

import qassay
from qassay import Estimate
from qassay_conjectures import Effort, read_counterexample
from qassay_conjectures._judging import judge
from qassay_discovery import RunFolder
from qassay_kit_circuits.export import export
from qassay_kit_pauli import Point, fit_scaling

PRODUCT = {"entangler": "none", "layers": 1}
NEVER = ("variance_at_max_n", ">", 9)


def test_a_global_observable_on_a_product_state_loses_one_bit_for_each_qubit(conjecture, result_of):
    # ⟨O⟩ = Π cos θ, so each gradient has the variance 2⁻ⁿ.
    result = result_of(conjecture(**PRODUCT, observable="preset:global_z", n_range=[8, 128]))
    assert result.verdict == "refuted"
    for evidence in result.evidence:
        assert evidence.observed.value == pytest.approx(1)
        for point in evidence.study.points:
            assert math.log2(point.gradient_variance.value) == pytest.approx(-point.n_qubits)


@pytest.mark.parametrize(
    ("observable", "prediction", "verdict"),
    [
        # ⟨O⟩ = Σ cos θ, whose gradients have the variance 1/2 at every size.
        ("preset:local_z", ("variance_at_max_n", ">=", 0.5), "supported"),
        ("preset:local_z", ("variance_at_max_n", ">", 0.5), "refuted"),
        ("preset:local_z", ("verdict", "==", "polynomial"), "supported"),
        ("preset:global_z", ("verdict", "!=", "exponential"), "refuted"),
        ("preset:global_z", ("variance_at_max_n", "==", 2**-12), "supported"),
        ("preset:global_z", ("beta_upper95", "<=", 1), "supported"),
        ("preset:global_z", ("beta_upper95", "<", 1), "refuted"),
        # One generator on each of six qubits.
        ("preset:local_z", ("log2_dla_dimension", "==", math.log2(6)), "supported"),
    ],
)
def test_each_quantity_is_judged_as_its_closed_form_says(
    conjecture, result_of, observable, prediction, verdict
):
    assert result_of(conjecture(prediction, **PRODUCT, observable=observable)).verdict == verdict


def dense_gradient_variance(circuit, observable):
    """Three angles a third of a turn apart average any square of ⟨O⟩ exactly."""
    count = circuit.num_parameters
    grid = itertools.product(np.arange(3) * math.tau / 3, repeat=count)
    states = (Statevector(circuit.assign_parameters(angles)) for angles in grid)
    values = np.reshape([state.expectation_value(observable).real for state in states], [3] * count)
    power = abs(np.fft.fftn(values) / values.size) ** 2
    variances = [np.take(power, [1, 2], axis).sum() for axis in range(count)]
    return np.mean([variance for variance in variances if variance > 1e-20])


@pytest.mark.parametrize(
    ("entangler", "pattern"),
    [("cz", "brick"), ("cx", "ladder"), ("cx", "ring"), ("rzz_fixed", "all_to_all")],
)
def test_a_counterexamples_program_has_the_reported_variance_in_a_dense_simulation(
    conjecture, result_of, tmp_path, entangler, pattern
):
    family = {"entangler": entangler, "pattern": pattern, "observable": "Z0*Z2 + 0.5*X1"}
    claim = conjecture(NEVER, rotation_axes=["x", "y", "z"], n_range=[3, 6], **family)
    evidence = result_of(claim).evidence[0]
    circuit = runpy.run_path(tmp_path / evidence.counterexample)["build"](3, 2)
    expected = dense_gradient_variance(circuit, SparsePauliOp(["ZIZ", "IXI"], [1, 0.5]))
    assert evidence.study.points[0].gradient_variance.value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("pattern", "pairs"),
    [
        ("brick", "01 23 12"),
        ("ladder", "01 12 23"),
        ("ring", "01 12 23 30"),
        ("all_to_all", "01 02 03 12 13 23"),
    ],
)
def test_each_pattern_joins_the_pairs_that_it_names(conjecture, pattern, pairs):
    bonds = conjecture(pattern=pattern).test_family.bonds(4)
    assert " ".join(f"{control}{target}" for control, target in bonds) == pairs


def test_the_frontier_finds_the_same_features_in_a_counterexample(conjecture, result_of, tmp_path):
    claim = conjecture(NEVER, layers=4, n_range=[8, 64])
    evidence = result_of(claim).evidence[0]
    program = tmp_path / evidence.counterexample
    assert read_counterexample(tmp_path, evidence.counterexample) == program.read_text()
    frontier = qassay.load("evaluators", "trainability_frontier")
    config = json.loads(program.with_suffix(".json").read_text())
    evaluator, build = frontier(qassay.parse(frontier.config_type, config)), runpy.run_path(program)
    artifacts = [export(lambda c=call: build["build"](*c)) for call in evaluator.calls("full")]
    score = evaluator.score(artifacts, "full", np.random.default_rng(0))
    theirs = score.descriptors | score.details["features"]
    shared = theirs.keys() & evidence.features.keys()
    assert len(shared) == 8
    assert {name: evidence.features[name] for name in shared} == {n: theirs[n] for n in shared}


def study_of(bits):
    variances = {n: Estimate.exact(2.0**-lost) for n, lost in bits.items()}
    return fit_scaling(
        Point(n_qubits=n, loss_variance=variance, gradient_variance=variance, exact=True)
        for n, variance in variances.items()
    )


@pytest.mark.parametrize(
    ("op", "value", "outcome"),
    [
        ("<", 1.2, "met"),
        ("<", 1.1, "undecided"),
        ("<", 0.9, "undecided"),
        ("<", 0.8, "violated"),
        (">", 0.8, "met"),
        (">", 0.9, "undecided"),
        (">", 1.2, "violated"),
        ("==", 1.0, "undecided"),
    ],
)
def test_beta_is_judged_on_its_whole_interval(conjecture, op, value, outcome):
    # A slope of 1 with residuals of ±0.25: the interval is 1 ± 4.303·√(0.25/2/80) = 1 ± 0.170.
    study = study_of({4: 4.25, 8: 7.75, 12: 11.75, 16: 16.25})
    assert judge(conjecture(("beta_upper95", op, value)).prediction, study, 0)[0] == outcome


def test_a_slight_drift_is_not_taken_for_an_exponential_law(conjecture):
    study = study_of({n: 1 + n / 1000 for n in (8, 16, 32, 64)})
    assert study.verdict == "exponential"
    assert judge(conjecture(("verdict", "==", "polynomial")).prediction, study, 0)[0] == "undecided"


def test_one_violation_refutes_though_other_circuits_meet_the_prediction(conjecture, result_of):
    # Z0 has the gradient variance 1/2 under RX, and none under RZ.
    family = {"rotation_axes": ["x", "z"], "observable": "Z0", "circuits": 12}
    result = result_of(conjecture(("variance_at_max_n", ">", 0.4), **PRODUCT, **family))
    assert result.verdict == "refuted"
    outcomes = {(e.axes[0][0], e.outcome, bool(e.counterexample)) for e in result.evidence}
    assert outcomes == {("x", "met", False), ("z", "violated", True)}


def test_a_bounded_variance_decides_nothing_about_beta(conjecture, result_of):
    claim = conjecture(("beta_upper95", "<", 100), layers=3)
    result = result_of(claim, effort=Effort(max_frontier=2))
    assert result.verdict == "inconclusive"
    assert "only bounded" in result.evidence[0].reason
    assert "--max-frontier" in result.notes[0]
    assert result_of(claim).verdict == "supported"


def test_a_circuit_with_no_gradients_has_no_fit(conjecture, result_of):
    result = result_of(conjecture(rotation_axes=["z"]))
    assert result.verdict == "inconclusive"
    assert "undefined" in result.evidence[0].reason


def test_every_tested_circuit_satisfies_the_predicate(conjecture, result_of):
    # Each of the six qubits has su(2) unless its three axes are all the same.
    full = {"feature": "log2_dla_dimension", "op": ">", "value": math.log2(17.5)}
    result = result_of(conjecture(entangler="none", layers=3, feature_predicate={"all": [full]}))
    assert len(result.evidence) == 5
    assert result.draws.outside_predicate > 0
    for evidence in result.evidence:
        assert all(len({row[qubit] for row in evidence.axes}) == 2 for qubit in range(6))


def test_a_predicate_that_nothing_satisfies_supports_nothing(conjecture, result_of):
    ring = {"feature": "pattern", "op": "==", "value": "ring"}
    result = result_of(conjecture(feature_predicate={"all": [ring]}))
    assert (result.verdict, result.evidence) == ("inconclusive", ())
    assert "200 did not satisfy the predicate" in result.notes[0]


def test_a_repeated_circuit_is_drawn_again(conjecture, result_of):
    # Two axes on five qubits make exactly 32 circuits.
    result = result_of(conjecture(**PRODUCT, n_range=[2, 5], circuits=32))
    assert len({evidence.axes[0][:5] for evidence in result.evidence}) == 32
    assert result.draws.repeated > 0
    assert not result.partial


def test_a_family_of_one_circuit_is_only_partly_tested(conjecture, result_of):
    result = result_of(conjecture(rotation_axes=["y"]))
    assert (result.verdict, result.partial, len(result.evidence)) == ("supported", True, 1)
    assert "only partly tested, on 1 of 5 circuits" in result.summary
    assert "too small" in result.notes[0]


def test_a_circuit_of_the_archive_is_never_tested(conjecture, result_of, run):
    family = {"rotation_axes": ["y"], "entangler": "cx", "n_range": [8, 20]}
    same = result_of(conjecture(**family, layers=4), run)
    assert (same.verdict, same.evidence, same.draws.in_archive) == ("inconclusive", (), 200)
    other = result_of(conjecture(**family, layers=3), run)
    assert (len(other.evidence), other.archive_circuits) == (1, 1)
    assert other.evaluator_fingerprint == RunFolder(run).run.evaluator.fingerprint
    assert (other.feature_sizes.structure_qubits, other.feature_sizes.dla_qubits) == (12, 5)


def test_an_archive_that_cannot_be_compared_stops_the_test(conjecture, result_of, run):
    file = run / "candidates/c-0000.json"
    file.write_text(file.read_text().replace("OPENQASM", "DAMAGED"))
    with pytest.raises(qassay.InputError, match="c-0000 cannot be read"):
        result_of(conjecture(), run)
