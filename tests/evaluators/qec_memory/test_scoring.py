import inspect
import math
import subprocess
import sys

import numpy as np
import pymatching
import pytest
import stim
from scipy.stats import binomtest

import qassay
import qassay_discovery
from qassay_evaluator_qec_memory._evaluator import Config
from qassay_evaluator_qec_memory._templates.repetition_code import repetition_code

pytestmark = pytest.mark.usefixtures("warm_workers")

NOISY = {"noise": {"p": 0.02}, "shots": {"max": 200_000}}


def test_fitness_and_lambda_follow_from_the_counts(score, repetition):
    result = score(repetition, **NOISY)
    uppers, rates = [], []
    for point in result.details["points"]:
        assert point["errors"] == 200
        test = binomtest(point["errors"], point["shots"])
        for found, p in (
            (rates, test.statistic),
            (uppers, test.proportion_ci(method="wilson").high),
        ):
            found.append((1 - (1 - 2 * p) ** (1 / point["rounds"])) / 2)
    assert result.fitness == pytest.approx(-np.mean(np.log10(uppers)))
    assert result.objectives["logical_error_per_round"].high == pytest.approx(uppers[1])
    factor = result.details["lambda"]
    assert factor["value"] == pytest.approx(rates[0] / rates[1])
    assert factor["low"] < factor["value"] < factor["high"]
    assert result.descriptors == {"qubits": 9, "two_qubit_gates_per_round": 8}


def test_the_error_rate_is_that_of_noise_inserted_by_hand(score, repetition):
    p, circuit = 0.02, stim.Circuit()
    source = stim.Circuit.generated(
        "repetition_code:memory",
        distance=3,
        rounds=3,
        after_clifford_depolarization=p,
        after_reset_flip_probability=p,
        before_measure_flip_probability=p,
    )
    # Stim leaves out idle noise: on an end qubit in each CX layer, and on waiting data.
    idle = iter([[4], [0], [0, 2, 4]] * 2 + [[4], [0], []])
    for instruction in source.flattened():
        circuit.append(instruction)
        if instruction.name in ("CX", "MR"):
            circuit.append("DEPOLARIZE1", next(idle), p)
    shots, flips = circuit.compile_detector_sampler(seed=1).sample(
        300_000, separate_observables=True
    )
    matching = pymatching.Matching(circuit.detector_error_model(decompose_errors=True))
    expected = np.mean(matching.decode_batch(shots) != flips)

    result = score(repetition, distances=[3], noise={"p": p}, shots={"min": 200_000})
    [point] = result.details["points"]
    assert point["errors"] / point["shots"] == pytest.approx(expected, rel=0.05)


def test_the_score_depends_on_the_generator_alone(score, repetition):
    first, again, other = (score(repetition, seed=seed, **NOISY) for seed in (1, 1, 2))
    assert first == again
    assert first.fitness != other.fitness


def test_dropping_the_first_reset_buys_nothing(score, repetition):
    without = score(lambda d, rounds: repetition(d, rounds)[1:], **NOISY)
    assert without.details == score(repetition, **NOISY).details


def test_extra_rounds_do_not_dilute_the_rate(score, repetition):
    longer = score(lambda d, rounds: repetition(d, 3 * rounds), **NOISY)
    assert longer.fitness < score(repetition, **NOISY).fitness - 0.3


def test_codes_with_no_errors_tie_and_say_how_to_part_them(score, repetition):
    config = {"distances": [5], "noise": {"p": 1e-4}}
    small, large = score(repetition, **config), score(lambda d, r: repetition(7, r), **config)
    assert small.fitness == large.fitness == pytest.approx(-math.log10(3.83e-3 / 5), abs=0.01)
    assert small.cost < large.cost
    assert any("tie" in note and "noise.p" in note for note in small.notes)
    assert ["larger code" in " ".join(result.notes) for result in (small, large)] == [False, True]


def test_a_bounded_distance_warns_loses_one_and_is_not_feasible(score, repetition):
    result = score(repetition, distances=[3, 7])
    bounds = [point["logical_error_per_round"]["high"] for point in result.details["points"]]
    assert result.fitness == pytest.approx(-np.mean(np.log10(bounds)) - 1)
    assert (result.checks[-1].status, result.feasible) == ("warning", False)


def test_a_screen_takes_few_shots_and_searches_no_distance(score, repetition):
    result = score(lambda d, r: repetition(2, r), "screen", noise={"p": 1e-4}, shots={})
    assert (result.checks[-1].status, result.feasible) == ("skipped", False)
    assert [point["shots"] for point in result.details["points"]] == [5000, 5000]


@pytest.mark.parametrize("p", [1e-4, 3e-3, 0.01, 0.05])
def test_a_screens_optimism_covers_the_full_score(score, repetition, p):
    config = {"distances": [3], "noise": {"p": p}, "shots": {}}
    hopes = [score(repetition, "screen", seed, **config).optimistic_fitness for seed in range(12)]
    fulls = [score(repetition, "full", seed, **config).fitness for seed in range(20, 32)]
    assert min(hopes) >= max(fulls)
    assert p < 0.01 or np.mean(hopes) < np.mean(fulls) + 0.4


def test_the_export_is_the_largest_circuit(score, repetition):
    result = score(repetition, distances=[5, 3])
    assert stim.Circuit(result.exports["stim"]) == repetition(5, 5)


def test_the_defaults_are_the_documented_ones(evaluator):
    plain = qassay.to_plain(qassay.parse(Config, {}))
    del plain["allowed_gates"]
    assert plain == {
        "distances": [3, 5],
        "rounds": "d",
        "decoder": "pymatching",
        "max_qubits": 200,
        "noise": {"model": "uniform", "p": 1e-3, "bias": 10},
        "shots": {"min": 1000, "max": 200_000, "max_errors": 200},
    }
    assert evaluator(rounds=9).calls("full") == [(3, 9), (5, 9)]


@pytest.mark.parametrize(
    "config",
    [
        {"distances": []},
        {"distances": [1]},
        {"distances": [16]},
        {"distances": [3, 3]},
        {"distances": [2, 3, 4, 5, 6]},
        {"rounds": 101},
        {"rounds": "2d"},
        {"max_qubits": 2001},
        {"noise": {"p": 0.06}},
        {"noise": {"bias": 0.5}},
        {"shots": {"max": 99}},
        {"shots": {"min": 1000, "max": 500}},
        {"allowed_gates": ["M", "MPP"]},
        {"allowed_gates": ["H", "CX"]},
    ],
    ids=str,
)
def test_a_wrong_config_is_refused_by_its_key(config):
    with pytest.raises(qassay.Invalid, match=next(iter(config))):
        qassay.parse(Config, config)


def test_building_the_evaluator_imports_nothing_heavy():
    probe = (
        "import sys, qassay_evaluator_qec_memory._evaluator as e; "
        "e.QecMemory(e.Config()).rubric; print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", probe], text=True).split()
    assert not {"stim", "pymatching", "scipy", "numba", "qiskit"} & set(loaded)


def test_the_seed_is_stims_textbook_code(score, repetition):
    assert score(repetition_code.build, **NOISY).details == score(repetition, **NOISY).details


def test_the_seed_is_scored_through_the_sandbox_with_its_caveat():
    source = inspect.getsource(repetition_code)
    result = qassay_discovery.evaluate(source, "qec_memory", NOISY)
    assert (result.status, result.feasible) == ("scored", True)
    assert any("one basis" in note for note in result.notes)


def test_the_template_runs_and_writes_a_usable_champion(tmp_path):
    settings = ["mutator.kind=ast", "budget.max_evaluations=8", "confirm.seeds=2"]
    qassay_discovery.discover("repetition-code", settings=settings, out=tmp_path)
    [champion] = tmp_path.rglob("champion.stim")
    circuit = stim.Circuit.from_file(champion)
    assert (circuit.num_qubits, circuit.num_observables) == (9, 1)
