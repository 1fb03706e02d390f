import itertools
import math
import subprocess
import sys

import numpy as np
import pytest
from qiskit import qasm2
from qiskit.quantum_info import SparsePauliOp, Statevector
from scipy import stats

import qassay


def bound(qc, values):
    """Parameters are numbered in order of first use."""
    parameters = [parameter for gate in qc.data for parameter in gate.params]
    return qc.assign_parameters(dict(zip(parameters, values, strict=True)))


@pytest.mark.parametrize(
    ("entangler", "n_qubits", "layers", "expected"),
    [
        ("cz", 4, 2, 0.28125),
        ("cz", 8, 4, 0.120031267405),
        ("cx", 4, 2, 0.08935546875),
        ("cx", 8, 2, 0.0498046875),
        ("cx", 16, 4, 0.00496908950175),
    ],
)
def test_points_hold_the_reference_variance_of_the_rescaled_observable(
    frontier, entangler, n_qubits, layers, expected
):
    config = {"qubits": [n_qubits], "n_layers": layers, "observable": f"7 - 3*Z{n_qubits // 2}"}
    [point] = frontier.score(frontier.brick(entangler), **config).details["points"]
    assert (point["n_qubits"], point["exact"]) == (n_qubits, True)
    assert point["loss_variance"] == pytest.approx(expected, rel=1e-10)


def test_fitness_is_the_weighted_cost_less_the_preferred_laws_upper_bound(frontier):
    sizes, weights = [8, 16, 32, 64], {"trainability": 2, "pp_cost": 0.3}
    score = frontier.score(frontier.brick(), qubits=sizes, weights=weights)
    variances = [point["gradient_variance"] for point in score.details["points"]]
    line = stats.linregress(np.log2(sizes), -np.log2(variances))
    alpha_upper95 = line.slope + stats.t.ppf(0.975, 2) * line.stderr
    cost = math.log10(score.details["cost_probe"]["strings"])
    assert score.details["fit"]["verdict"] == "polynomial"
    assert score.objectives["pp_exact_cost"].value == cost
    assert score.fitness == pytest.approx(0.3 * cost - 2 * alpha_upper95)
    assert score.descriptors == {
        "dla_fill_fraction": 1,
        "light_cone_qubits": 7,
        "two_qubit_gates_per_layer": 63,
        "log2_dla_dimension": math.log2(4**6 - 1),
    }


def test_a_barren_plateau_is_charged_the_cap(frontier):
    score = frontier.score(frontier.brick(), observable="preset:global_z")
    assert score.details["fit"]["verdict"] == "exponential"
    assert score.details["fitness_terms"]["trainability"] == -6


def test_few_sizes_give_a_secant_and_the_larger_of_its_penalties(frontier):
    score = frontier.score(frontier.brick("cx"), qubits=[24, 8])
    first, last = (point["gradient_variance"] for point in score.details["points"])
    beta = math.log2(first / last) / 16
    assert score.objectives["beta"].method == "secant"
    assert score.objectives["beta"].low == score.objectives["beta"].high == pytest.approx(beta)
    assert score.details["fit"]["penalty_bits"] == pytest.approx(beta * 24 / 2)


def test_a_narrow_light_cone_caps_the_cost(frontier):
    score = frontier.score(frontier.brick("cx"), qubits=[4, 6], n_layers=6)
    assert score.objectives["pp_exact_cost"].value > 3
    assert score.details["fitness_terms"]["pp_cost"] == pytest.approx(0.5 * math.log10(2**6))


def test_the_probes_values_and_the_export_agree_with_qiskit(frontier):
    score = frontier.score(frontier.brick("cx"), qubits=[6, 10], observable="preset:zz_chain")
    probe = score.details["cost_probe"]
    points = np.random.default_rng(probe["seed"]).uniform(0, 2 * np.pi, (3, 80))
    chain = SparsePauliOp.from_sparse_list([("ZZ", [i, i + 1], 1) for i in range(9)], 10)
    states = [Statevector(bound(frontier.brick("cx")(10, 4), point)) for point in points]
    assert probe["values"] == pytest.approx([s.expectation_value(chain).real for s in states])
    stated = bound(frontier.brick("cx")(6, 4), 0.1 + 0.37 * np.arange(48))
    assert Statevector(qasm2.loads(score.exports["qasm"])).equiv(Statevector(stated))


def test_no_dressing_raises_the_fitness(frontier, subtests):
    f = frontier
    plain = f.score(f.brick())

    def repeats(n, qubits):
        return [("ry", qubit) for qubit in qubits] + f.layer(n)

    dressings = {
        "a leading chain": lambda n, k: f.wall(n) + f.layer(n) * k,
        "pairs that cancel": lambda n, k: (f.layer(n) + f.wall(n) * 2) * k,
        "dead rotations": lambda n, k: f.turns(n, ["rz"]) + f.layer(n) * k + f.turns(n, ["rz"]),
        "bonds reversed": lambda n, k: (f.turns(n) + [("cz", b, a) for _, a, b in f.wall(n)]) * k,
        "repeats in the middle": lambda n, k: repeats(n, range(1, n - 1)) * k,
        "repeats at the ends": lambda n, k: repeats(n, (0, n - 1)) * k,
    }
    for name, steps in dressings.items():
        with subtests.test(name):
            score = f.score(f.program(steps))
            assert score.objectives["pp_exact_cost"] == plain.objectives["pp_exact_cost"]
            assert score.descriptors == plain.descriptors
            assert score.fitness <= plain.fitness + 1e-12


def test_spoiling_the_small_sizes_does_not_flatten_the_slope(frontier):
    f, sizes = frontier, [8, 16, 32, 64]
    spoilt = f.program(lambda n, k: f.layer(n, "cx") * k + [("cx", 0, 1), ("h", 0)] * (n < 20))
    plain, score = f.score(f.brick("cx"), qubits=sizes), f.score(spoilt, qubits=sizes)
    assert score.details["fit"]["alpha"]["high"] < plain.details["fit"]["alpha"]["high"] - 0.1
    assert score.fitness == pytest.approx(plain.fitness)
    assert "cut from the largest" in score.notes[0]


def test_a_long_bond_does_not_let_the_small_sizes_be_spoilt(frontier):
    f, config = frontier, {"qubits": [8, 16], "dla_probe_qubits": [4]}

    def steps(n, layers):
        return [*f.turns(n), ("cz", 0, n // 2), *f.wall(n, "cx"), *f.layer(n, "cx") * (layers - 1)]

    spoilt = f.program(lambda n, k: steps(n, k) + [("cx", 0, 1), ("h", 0)] * (n == 8))
    plain, score = f.score(f.program(steps), **config), f.score(spoilt, **config)
    assert score.details["fit"]["alpha"]["high"] < plain.details["fit"]["alpha"]["high"] - 0.1
    assert score.fitness == pytest.approx(plain.fitness)
    assert "cut from the largest" not in plain.notes[0]


def test_rotations_controlled_on_zero_cannot_force_a_costly_order(frontier):
    f = frontier

    def forced(n, layers):
        order = sorted(range(n), key=lambda qubit: (qubit // 4, qubit % 2))
        first = [("rzx", later, qubit) for qubit, later in itertools.pairwise(order)]
        return [*first, ("rx", order[-1]), *f.layer(n, "cx") * layers]

    plain = f.score(f.program(lambda n, k: f.turns(n, ["rx"]) + f.layer(n, "cx") * k))
    assert f.score(f.program(forced)).fitness == pytest.approx(plain.fitness)


def test_scaling_the_parameters_with_size_buys_nothing(frontier):
    def build(n, layers):
        qc = frontier.brick()(n, layers)
        return qc.assign_parameters({parameter: n * parameter + 1 for parameter in qc.parameters})

    assert frontier.score(build).fitness == frontier.score(frontier.brick()).fitness


def test_cirq_scores_as_qiskit_does(frontier):
    import cirq
    import sympy

    def build(n, layers):
        qubits, operations = cirq.LineQubit.range(n), []
        for number, (name, *places) in enumerate(frontier.layer(n) * layers):
            gate = cirq.CZ if name == "cz" else getattr(cirq, name)(sympy.Symbol(f"p{number}"))
            operations.append(gate(*(qubits[place] for place in places)))
        return cirq.Circuit(operations)

    scores = [frontier.score(program, qubits=[8, 10]) for program in (build, frontier.brick())]
    assert scores[0].fitness == pytest.approx(scores[1].fitness, abs=1e-12)


@pytest.mark.parametrize("entangler", ["cz", "cx", "rzz", "ryy"])
def test_a_screen_uses_two_sizes_and_hopes_for_no_less_than_the_full_score(frontier, entangler):
    screen = frontier.score(frontier.brick(entangler), "screen", qubits=[8, 16, 32, 64])
    full = frontier.score(frontier.brick(entangler), qubits=[8, 16, 32, 64])
    assert screen.details["points"] == full.details["points"][:2]
    assert screen.optimistic_fitness >= full.fitness
    assert full.optimistic_fitness is None


def test_a_screen_has_a_tenth_of_the_frontier(frontier):
    config = {"qubits": [4, 16], "estimation": {"max_frontier": 3000}}
    screen = frontier.score(frontier.brick("cx"), "screen", **config)
    assert screen.details["cost_probe"]["strings"] == 300
    assert not frontier.score(frontier.brick("cx"), **config).details["cost_probe"]["censored"]


def test_provenance_shapes_the_gradient_map_and_nothing_else(frontier):
    evaluator = frontier.evaluator(qubits=[8, 10])
    artifacts = frontier.artifacts(evaluator, frontier.brick())
    artifacts[1]["provenance"]["lines"] = ([7] * 10 + [8] * 10) * 4
    mapped = evaluator.score(artifacts, "full", np.random.default_rng(0))
    artifacts[1]["provenance"] = "forged"
    unmapped = evaluator.score(artifacts, "full", np.random.default_rng(0))

    # The last layer's RZ commute with all that follows them.
    rows = [(r["line"], r["parameters"], r["vanishing"]) for r in mapped.details["gradient_map"]]
    assert rows == [(7, 40, 0), (8, 40, 10)]
    [row] = unmapped.details["gradient_map"]
    mean = unmapped.details["points"][-1]["gradient_variance"]
    assert row == {
        "line": None,
        "parameters": 80,
        "variance": pytest.approx(mean * 7 / 8),
        "vanishing": 10,
    }
    assert mapped.fitness == unmapped.fitness


@pytest.mark.parametrize(
    ("config", "problem"),
    [
        ({"qubits": [3, 8]}, "from 4 to 128"),
        ({"qubits": [8, 8]}, "each size once"),
        ({"qubits": list(range(4, 11))}, "1 to 6"),
        ({"observable": "Z8"}, "observable: .*qubit 8"),
        ({"observable": "Z0 +\nW1"}, "observable: line 2"),
        ({"observable": "preset:local_x"}, "preset:local_z"),
    ],
)
def test_a_wrong_config_says_what_is_allowed(frontier, config, problem):
    with pytest.raises(qassay.Invalid, match=problem):
        frontier.evaluator(**config)


def test_constructing_the_evaluator_imports_nothing_heavy():
    code = (
        "import sys, qassay_evaluator_trainability_frontier._evaluator as e; "
        "e.TrainabilityFrontier(e.Config()).rubric; "
        "sys.exit(bool({'numba', 'qiskit', 'scipy', 'stim'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
