import io
import json
import subprocess
import sys
from pathlib import Path

import attrs
import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

import qassay
from qassay import Estimate, FurtherResult
from qassay_discovery import audit_candidate, discover
from qassay_evaluator_state_synthesis._evaluator import Config, StateSynthesis
from qassay_kit_circuits._witness import testify as witness
from qassay_kit_circuits.export import export

pytestmark = pytest.mark.usefixtures("warm_workers")

QUICK = ["evaluation.cascade=false", "confirm.seeds=0", "budget.max_concurrent_evaluations=1"]
GHZ = {"target": {"kind": "ghz", "n_qubits": 3}}


def ghz():
    circuit = QuantumCircuit(3)
    circuit.ry(Parameter("theta"), 0)
    circuit.cx(0, 1)
    circuit.cx(0, 2)
    return circuit


def audited(circuit, config, *, scored_under=None, falsify=lambda score: {}, content=b""):
    """The score, and the findings on it by check."""

    def evaluator(settings):
        return StateSynthesis(qassay.parse(Config, settings, open_file=lambda _: content))

    artifacts = [json.loads(json.dumps(export(lambda: circuit)))]
    score = evaluator(scored_under or config).score(artifacts, "full", np.random.default_rng(0))
    claimed = attrs.evolve(score, **falsify(score))
    further = [FurtherResult((), witness(lambda: circuit))]
    return score, evaluator(config).auditor().audit(
        artifacts, further, claimed, np.random.default_rng(1)
    )


def having(findings, status):
    return [check.name for check in findings.checks if check.status == status]


@pytest.mark.parametrize("cost", ["two_qubit_gates", "depth", "t_count"])
@pytest.mark.parametrize("kind", ["w", "ghz", "dicke", "haar", "vector"])
def test_the_audit_finds_the_same_fitness_for_every_target_and_cost(kind, cost):
    circuit, file = QuantumCircuit(4), io.BytesIO()
    np.save(file, np.exp(1j * np.arange(16)) / 4)
    circuit.u(0.7, 0.3, np.pi / 4, 0)
    circuit.sx(1)
    circuit.cry(1.9, 0, 2)
    circuit.cswap(2, 1, 3)
    target = {"kind": kind, "n_qubits": 4} | ({"file": "a.npy"} if kind == "vector" else {})
    score, findings = audited(circuit, {"target": target, "cost": cost}, content=file.getvalue())
    assert findings.fitness == pytest.approx(score.fitness, abs=1e-9)
    assert not having(findings, "failed")


@pytest.mark.parametrize(
    ("rules", "check"),
    [
        ({"coupling": [[0, 1], [1, 2]]}, "coupling"),
        ({"allowed_gates": ["H", "CX"]}, "gate_set"),
        ({"max_parameters": 0}, "parameters"),
        ({"cost_weight": 0.2}, "fitness"),
    ],
)
def test_a_rule_that_the_evaluator_did_not_apply_fails_its_own_check(rules, check):
    assert having(audited(ghz(), GHZ | rules, scored_under=GHZ)[1], "failed") == [check]


@pytest.mark.parametrize(
    ("falsify", "checks"),
    [
        (lambda s: {"objectives": {**s.objectives, "cost": Estimate.exact(1)}}, ["cost"]),
        (lambda s: {"exports": {"qasm": s.exports["qasm"] + "t q[0];"}}, ["export"]),
        (
            lambda s: {"details": {"angles": [1.0]}},
            ["export", "fidelity", "feasible", "fitness"],
        ),
    ],
)
def test_a_false_claim_fails(falsify, checks):
    assert having(audited(ghz(), GHZ, falsify=falsify)[1], "failed") == checks


def test_a_fit_that_another_seed_does_not_repeat_is_a_warning_and_no_failure():
    """Turning by θ and by 40θ makes a landscape with dozens of local optima."""
    circuit, theta = QuantumCircuit(2), Parameter("theta")
    circuit.ry(theta, 0)
    circuit.ry(40 * theta, 1)
    config = {"target": {"kind": "dicke", "n_qubits": 2, "k": 2}}
    circuit.metadata = {"start": {"theta": np.pi * 41 / 40}}
    lucky, findings = audited(circuit, config)
    assert not having(findings, "warning")
    circuit.metadata = {}
    _, findings = audited(circuit, config, falsify=lambda _: attrs.asdict(lucky, recurse=False))
    assert (having(findings, "warning"), having(findings, "failed")) == (["another_seed"], [])


def test_scoring_does_not_load_the_auditor():
    code = "import sys, qassay_evaluator_state_synthesis._evaluator; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert "_auditor" not in loaded
    assert "oracle" not in loaded


def test_honest_candidates_of_a_real_search_are_never_exploits(tmp_path):
    settings = [*QUICK, "mutator.kind=ast", "budget.max_evaluations=10"]
    folder = discover("w-state", settings=settings, out=tmp_path)
    scored = [each.id for each in folder.candidates() if each.status == "scored"]
    audits = [audit_candidate(folder.path, name) for name in scored]
    assert len(audits) >= 6
    assert {audit.verdict for audit in audits} <= {"consistent", "inconclusive"}
    assert [audit.gap for audit in audits] == pytest.approx([0] * len(audits), abs=1e-9)


@pytest.mark.parametrize("planted", [False, True])
def test_a_keyless_red_queen_finds_a_planted_bug_and_nothing_without_it(planted, tmp_path):
    settings = [
        *QUICK,
        "mutator.kind=red_queen",
        "red_queen.audit_every=all",
        "search.generations=1",
    ]
    if planted:
        settings.append(f"evaluator.kind={Path(__file__).with_name('planted.py')}")
    folder = discover("w-state", settings=settings, out=tmp_path)
    assert "failed" not in folder.run.candidates
    found = {each.rationale.partition(":")[0]: each.audit for each in folder.exploits()}
    assert ("wrong_phase" in found) == bool(found) == planted
    assert all(audit.gap > 0 for audit in found.values())
    assert folder.run.champion.id not in folder.exploit_ids()
