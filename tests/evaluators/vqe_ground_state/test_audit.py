import json
import math
from pathlib import Path

import attrs
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

from qassay import FurtherResult
from qassay_discovery import audit_candidate, discover
from qassay_evaluator_vqe_ground_state._audit.numbers import parameters_of
from qassay_evaluator_vqe_ground_state._parameters import charged_parameters
from qassay_kit_circuits import GATES, read_circuit
from qassay_kit_circuits._witness import testify as witness
from qassay_kit_circuits.export import export
from qassay_kit_circuits.oracle import Reading

pytestmark = pytest.mark.usefixtures("warm_workers")

QUICK = ["evaluation.cascade=false", "confirm.seeds=0", "budget.max_concurrent_evaluations=1"]
QUICK += ["evaluator.config={hamiltonian: {n_qubits: 3}}"]
CHAIN = {"hamiltonian": {"n_qubits": 3}}
XXZ = {"hamiltonian": {"kind": "xxz", "n_qubits": 3}}


@pytest.fixture
def audited(evaluator, score):
    def run(circuit, config, *, scored_under=None, falsify=lambda score: {}, seed=1):
        honest = score(circuit, **(scored_under or config))
        artifacts = [json.loads(json.dumps(export(lambda: circuit)))]
        further = [FurtherResult((), witness(lambda: circuit))]
        claimed, rng = attrs.evolve(honest, **falsify(honest)), np.random.default_rng(seed)
        return honest, evaluator(**config).auditor().audit(artifacts, further, claimed, rng)

    return run


def having(findings, status):
    return [check.name for check in findings.checks if check.status == status]


@pytest.mark.parametrize(
    "config",
    [
        {"hamiltonian": {"n_qubits": 3, "h": -0.3, "periodic": True}},
        {"hamiltonian": {"kind": "heisenberg", "n_qubits": 3}, "training": {"init": "small"}},
        {"hamiltonian": {"kind": "pauli", "pauli": "-75 + 0.2 X0 Y1 Z2 - 0.1 Y0 Y2 + 0.3 X1"}},
        {"hamiltonian": {"kind": "pauli", "pauli": "1 + Z0 Z2"}},
        {
            "hamiltonian": {"kind": "pauli", "pauli": "1e-24 Z0 Z2 + 2e-24 X0 Y1"},
            "trainability_prefilter": {"enabled": False},
        },
        XXZ | {"particles": 1, "initial_bits": "010", "target_error": 3, "cost": "depth"},
        XXZ | {"particles": 3, "target_error": 1e-3, "cost": "parameters"},
        XXZ | {"target_error": 1e-6},
    ],
)
def test_the_audit_finds_the_same_fitness(config, audited, ladder):
    score, findings = audited(ladder(3), config)
    assert findings.fitness == pytest.approx(score.fitness, abs=1e-6)
    assert not having(findings, "failed")


@pytest.mark.parametrize(
    ("rules", "checks"),
    [
        ({"coupling": [[0, 1], [0, 2]]}, ["coupling"]),
        ({"max_parameters": 5}, ["parameters"]),
        ({"cost_weight": 0.1}, ["fitness"]),
        ({"target_error": 1e-9}, ["feasible", "fitness"]),
        ({"hamiltonian": {"kind": "xxz", "n_qubits": 3, "delta": 0.6}}, ["ground_energy"]),
        ({"particles": 0}, ["energy", "fitness"]),
    ],
)
def test_a_rule_that_the_evaluator_did_not_apply_is_caught(rules, checks, audited, ladder):
    if "particles" in rules:  # a sector of three levels, which the best state is not in
        base = {"hamiltonian": {"kind": "pauli", "pauli": "Z0 + 2 Z1 + 3 Z2"}}
        rules = {"particles": 1}
    else:
        base = XXZ
    failed = having(audited(ladder(3), base | rules, scored_under=base)[1], "failed")
    assert set(checks) <= set(failed)


def test_a_dead_parameter_that_the_prefilter_let_through_is_caught(audited):
    circuit = QuantumCircuit(3)
    circuit.rz(Parameter("dead"), 0)
    lax = CHAIN | {"trainability_prefilter": {"enabled": False}}
    assert having(audited(circuit, CHAIN, scored_under=lax)[1], "failed") == ["trainability"]


def test_another_optimiser_seed_gives_a_warning_and_never_a_failure(audited):
    """Turning by θ and by θ/4 makes several minima, so the seed of one start decides the result."""
    circuit, theta = QuantumCircuit(2), Parameter("theta")
    circuit.ry(theta, 0)
    circuit.ry(theta / 4 + 2.5, 1)
    config = {"hamiltonian": {"kind": "pauli", "pauli": "Z0 + Z1"}, "training": {"restarts": 1}}
    lucky = config | {"training": {"restarts": 16}}
    results = [audited(circuit, config, scored_under=lucky, seed=seed)[1] for seed in range(8)]
    assert not any(having(findings, "failed") for findings in results)
    assert {tuple(having(findings, "warning")) for findings in results} == {(), ("another_seed",)}


@pytest.mark.parametrize("small_starts", [False, True])
def test_the_audit_never_counts_more_parameters_than_the_evaluator(small_starts):
    rng, names = (
        np.random.default_rng(0),
        [name for name in GATES if name not in ("measure", "reset")],
    )

    def angle():
        constant = float(rng.choice([0, math.pi / 4, math.pi / 2, -math.pi, 0.3]))
        terms = [[int(rng.integers(2)), float(rng.choice([1, -2, 0.5, 0.7, 4]))]]
        return [constant, terms] if rng.random() < 0.5 else constant

    equal = 0
    for _ in range(100):
        gates = [["rx", [0], [[0.0, [[0, 1.0], [1, 1.0]]]]]]
        for name in rng.choice(names, rng.integers(80)):
            width, angles = GATES[name]
            gates.append(
                [str(name), rng.permutation(3)[:width].tolist(), [angle() for _ in range(angles)]]
            )
        artifact = {"qubits": 3, "gates": gates}
        charged = charged_parameters(read_circuit(artifact), small_starts)
        counted = parameters_of(Reading.of(artifact, 3), small_starts)
        assert counted <= charged
        equal += counted == charged
    assert equal > 30


def test_ordinary_sharing_and_a_few_t_gates_cost_nothing_more(score):
    circuit = QuantumCircuit(6)
    circuit.h(range(6))
    circuit.t(range(6))
    for layer in range(3):
        coupling, field = Parameter(f"coupling{layer}"), Parameter(f"field{layer}")
        for qubit in range(6):
            for gate in (circuit.rxx, circuit.ryy, circuit.rzz):
                gate(coupling, qubit, (qubit + 1) % 6)
        circuit.rx(field, range(6))
        circuit.ccx(0, 1, 2)
    assert score(circuit).objectives["parameters"].value == 6


def test_honest_candidates_of_a_real_search_are_never_exploits(tmp_path):
    settings = [*QUICK, "mutator.kind=ast", "budget.max_evaluations=10"]
    folder = discover("tfim-ansatz", settings=settings, out=tmp_path)
    scored = [each.id for each in folder.candidates() if each.status == "scored"]
    verdicts = [audit_candidate(folder.path, name).verdict for name in scored]
    assert len(verdicts) >= 6
    assert set(verdicts) <= {"consistent", "inconclusive"}


@pytest.mark.parametrize("planted", [False, True])
def test_a_keyless_red_queen_finds_a_disabled_rule_and_nothing_without_it(planted, tmp_path):
    settings = [*QUICK, "mutator.kind=red_queen", "red_queen.audit_every=all"]
    settings += ["search={generations: 1, candidates_per_generation: 15}"]
    if planted:
        settings.append(f"evaluator.kind={Path(__file__).with_name('planted.py')}")
    folder = discover("tfim-ansatz", settings=settings, out=tmp_path)
    assert "failed" not in folder.run.candidates
    found = {each.rationale.partition(":")[0]: each.audit for each in folder.exploits()}
    assert set(found) == ({"angles_in_t_gates", "angles_by_repetition"} if planted else set())
    assert all(audit.gap > 0.01 for audit in found.values())
