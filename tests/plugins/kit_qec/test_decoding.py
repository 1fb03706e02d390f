import math

import numpy as np
import pymatching
import pytest
import stim

import qassay_kit_qec as qec
from qassay_kit_qec.rates import per_round


def generated(task, distance, p):
    return stim.Circuit.generated(
        task,
        distance=distance,
        rounds=distance,
        after_clifford_depolarization=p,
        after_reset_flip_probability=p,
        before_measure_flip_probability=p,
        before_round_data_depolarization=p,
    )


def tally(circuit, seed=0, **rules):
    decoder = qec.Decoder(qec.error_model(circuit, decompose=True))
    return qec.sample_and_decode(circuit, decoder, np.random.default_rng(seed), **rules)


def coin(p):
    return stim.Circuit(f"X_ERROR({p}) 0\nM 0\nOBSERVABLE_INCLUDE(0) rec[-1]")


@pytest.mark.parametrize(
    ("task", "distance", "figure", "shots"),
    [
        ("surface_code:rotated_memory_z", 3, 2.6e-4, 1_000_000),
        ("surface_code:rotated_memory_z", 5, 2.7e-5, 1_500_000),
        ("repetition_code:memory", 3, 2.6e-5, 4_000_000),
        ("repetition_code:memory", 5, 4e-7, 15_000_000),
    ],
)
def test_logical_errors_per_round_match_figures_sampled_elsewhere(task, distance, figure, shots):
    found = tally(generated(task, distance, 1e-3), max_shots=shots)
    # Three standard errors of our own count, and 10% for the figure's.
    tolerance = 3 / math.sqrt(figure * distance * shots) + 0.1
    rate = per_round(found.errors / found.shots, distance)
    assert rate == pytest.approx(figure, rel=tolerance)


def test_predictions_are_pymatchings_own_on_a_well_formed_model():
    circuit = generated("surface_code:rotated_memory_x", 5, 5e-3)
    model = qec.error_model(circuit, decompose=True)
    shots = circuit.compile_detector_sampler(seed=1).sample(5000, bit_packed=True)
    theirs = pymatching.Matching(model).decode_batch(
        shots, bit_packed_shots=True, bit_packed_predictions=True
    )
    assert theirs.any()
    assert np.array_equal(qec.Decoder(model).predict(shots), theirs)


@pytest.mark.parametrize("error", ["D0 D1 D2", "D0 ^ D1 D2 D3 L0"])
def test_an_error_on_three_detectors_is_refused_and_not_dropped(error):
    with pytest.raises(qec.QecError, match="fires 3 detectors"):
        qec.Decoder(stim.DetectorErrorModel(f"error(0.1) D0\nerror(0.1) {error}"))


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("errors", "flip"),
    [
        (["(0.01) D0 D1", "(0.2) D1 D0 L0"], 1),
        (["(0.2) D0 D1", "(0.01) D0 D1 L0"], 0),
        (["(0.15) D0 D1", "(0.1) D0 D1 L0", "(0.1) D1 D0 L0 ^ D2"], 1),
    ],
)
def test_the_likeliest_of_parallel_edges_decides_in_any_order(errors, flip, order):
    model = stim.DetectorErrorModel("\n".join(f"error{error}" for error in errors[::order]))
    decoder = qec.Decoder(model)
    assert decoder.predict(np.array([[0b11]], np.uint8)).tolist() == [[flip]]
    assert decoder.ambiguous_edges == 1


def test_a_shot_that_the_model_cannot_explain_is_an_error():
    decoder = qec.Decoder(stim.DetectorErrorModel("error(0.1) D0 D1 L0"))
    with pytest.raises(qec.QecError, match="cannot explain"):
        decoder.predict(np.array([[0b01]], np.uint8))


def test_a_model_of_another_circuit_is_refused():
    decoder = qec.Decoder(stim.DetectorErrorModel("error(0.1) D0 L0"))
    with pytest.raises(qec.QecError, match="0 detectors"):
        qec.sample_and_decode(coin(0.1), decoder, np.random.default_rng(0), max_shots=10)


def test_sampling_stops_on_the_shot_of_the_last_error_wanted():
    tallies = [tally(coin(0.02), seed, max_shots=10**6, max_errors=50) for seed in range(200)]
    assert {found.errors for found in tallies} == {50}
    # The wait for 50 errors is negative binomial: mean 2500, and deviation 350.
    assert np.mean([found.shots for found in tallies]) == pytest.approx(2500, abs=100)


def test_the_fewest_shots_are_taken_however_many_fail():
    found = tally(coin(0.25), min_shots=40_001, max_shots=10**6, max_errors=5)
    assert found.shots == 40_001
    assert found.errors == pytest.approx(10_000, abs=350)


def test_the_most_shots_are_never_passed():
    assert tally(coin(1e-12), max_shots=33_333, max_errors=5) == qec.Tally(shots=33_333, errors=0)


def test_the_generator_alone_fixes_the_sample():
    first, again, other = (tally(coin(0.3), seed, max_shots=50_000) for seed in (1, 1, 2))
    assert first == again != other


def test_the_rate_per_round_compounds_to_the_rate_per_shot():
    odd_flips_in_three = 3 * 0.1 * 0.9**2 + 0.1**3
    assert per_round(odd_flips_in_three, 3) == pytest.approx(0.1)
    assert (per_round(0, 5), per_round(0.7, 5)) == (0, 0.5)


def test_edges_are_merged_as_independent_events_and_none_is_dropped():
    model = stim.DetectorErrorModel(
        "error(0.1) D10 D2 ^ L1\nerror(0.2) D2 D10\nerror(0.3) D2 D10 L0\nerror(0) D4"
    )
    found = {(edge.detectors, edge.observables): edge.probability for edge in qec.edges_of(model)}
    assert found == pytest.approx({((2, 10), ()): 0.26, ((), (1,)): 0.1, ((2, 10), (0,)): 0.3})
