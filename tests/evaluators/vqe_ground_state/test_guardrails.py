import copy
import math

import numpy as np
import pytest
from qiskit import QuantumCircuit
from qiskit.circuit import Parameter

from qassay import Rejected, to_json
from qassay_evaluator_vqe_ground_state import _spectrum
from qassay_kit_circuits.export import export

ORDER = ["ir_conversion", "qubit_count", "parameter_budget", "has_parameters"]
ORDER += ["trainability_prefilter", "variational_bound"]
STRICT = {"coupling": [[q, q + 1] for q in range(5)], "max_parameters": 12}
STRICT_ORDER = [*ORDER[:4], "coupling", *ORDER[4:]]
THETA, PHI = Parameter("theta"), Parameter("phi")


def only(gate, *arguments):
    def spoil(circuit):
        circuit.clear()
        getattr(circuit, gate)(*arguments)

    return spoil


FLAWS = [
    ("ir_conversion", lambda circuit: circuit.unitary(np.eye(2), 0)),
    ("ir_conversion", lambda circuit: circuit.initialize(1, 0)),
    ("ir_conversion", lambda circuit: circuit.measure_all()),
    ("ir_conversion", lambda circuit: circuit.reset(0)),
    ("qubit_count", lambda circuit: circuit.add_register(QuantumCircuit(1).qubits)),
    ("parameter_budget", lambda circuit: circuit.rz(THETA, 0)),
    ("parameter_budget", lambda circuit: circuit.ry(0.3, 0)),
    ("has_parameters", only("ry", 0.3, 0)),
    ("coupling", lambda circuit: circuit.cx(0, 2)),
    ("trainability_prefilter", only("rz", THETA, 0)),
]


def test_a_sound_circuit_passes_every_guardrail_in_order(score, ladder):
    for config, order in [({}, ORDER), (STRICT, STRICT_ORDER)]:
        checks = score(ladder(), **config).checks
        assert [(c.name, c.status) for c in checks] == [(name, "passed") for name in order]


@pytest.mark.parametrize("stage", ["screen", "full"])
@pytest.mark.parametrize(("guardrail", "spoil"), FLAWS, ids=[name for name, _ in FLAWS])
def test_one_flaw_fails_its_own_guardrail_and_skips_the_rest(
    guardrail, spoil, stage, score, ladder
):
    circuit = ladder()
    spoil(circuit)
    with pytest.raises(Rejected) as caught:
        score(circuit, stage, **STRICT)
    before = STRICT_ORDER.index(guardrail)
    expected = ["passed"] * before + ["failed"] + ["skipped"] * (6 - before)
    assert [check.status for check in caught.value.checks] == expected
    assert caught.value.checks[before].detail


def test_an_energy_below_the_exact_one_is_the_evaluators_fault(score, ladder, monkeypatch):
    honest = _spectrum.least_eigenvalue
    monkeypatch.setattr(_spectrum, "least_eigenvalue", lambda *given: honest(*given) + 0.5)
    # No other test has this field, since the wrong ground energy stays in the cache.
    with pytest.raises(ArithmeticError, match=r"variational_bound.*evaluator bug"):
        score(ladder(2), hamiltonian={"n_qubits": 2, "h": 1.2345})


@pytest.mark.parametrize(
    ("angles", "parameters"),
    [
        ([math.pi / 4, -3 * math.pi / 2, 0.0], 1),
        ([0.3, 0.3, math.pi / 8, math.pi / 4 + 1e-6], 5),
        ([THETA, -THETA, 2 * THETA, THETA / 2, THETA + math.pi / 2], 1),
        ([0.7 * THETA, 0.7 * THETA, 0.9 * THETA], 3),
        ([THETA + 0.7, THETA + 0.9], 3),
        ([0.7 + 1e-9 * PHI, 0.8 + 1e-9 * PHI, 0.9 + 1e-9 * PHI], 4),
        ([3 * PHI + 0.7], 2),
    ],
)
def test_every_number_that_a_program_could_have_tuned_is_a_parameter(angles, parameters, score):
    circuit = QuantumCircuit(6)
    circuit.ry(THETA, 0)
    for qubit, angle in enumerate(angles, start=1):
        circuit.cry(angle, qubit - 1, qubit)
    result = score(circuit)
    assert result.objectives["parameters"].value == result.descriptors["parameters"] == parameters


def plateau(weight=1):
    """With an observable on all 12 qubits, each gradient has variance 2⁻¹²."""
    circuit = QuantumCircuit(12)
    for qubit in range(12):
        circuit.ry(weight * Parameter(f"t{qubit}"), qubit)
    return circuit


GLOBAL = {"kind": "pauli", "pauli": "0.03 " + " ".join(f"Z{qubit}" for qubit in range(12))}


@pytest.mark.parametrize("weight", [1, 1000])
def test_a_plateau_is_rejected_however_its_parameters_are_scaled(weight, score):
    with pytest.raises(Rejected, match="trainability_prefilter: mean gradient variance"):
        score(plateau(weight), hamiltonian=GLOBAL)


def test_a_plateau_passes_from_small_angles_or_with_the_prefilter_off(score):
    opposite = GLOBAL | {"pauli": GLOBAL["pauli"].replace("0.03", "-0.1")}
    assert score(plateau(), hamiltonian=opposite, training={"init": "small"}).feasible
    result = score(plateau(), hamiltonian=GLOBAL, trainability_prefilter={"enabled": False})
    assert result.checks[4].status == "skipped"
    assert result.details["gradient_map"][0]["vanishing"] == 12


def test_dead_parameters_are_paid_for_and_leave_the_prefilters_figure_alone(score):
    circuit = QuantumCircuit(2)
    for index in range(50):
        circuit.rz(Parameter(f"dead{index}"), index % 2)
    circuit.ry(THETA, 0)
    prefilter = {"samples": 4096, "min_variance": 0.4}
    z_field = {"kind": "pauli", "pauli": "Z0"}
    result = score(circuit, hamiltonian=z_field, trainability_prefilter=prefilter)
    assert result.details["gradient_variance"] == pytest.approx(0.5, rel=0.05)
    assert result.details["gradient_map"][0]["vanishing"] == 50
    assert result.fitness == pytest.approx(10 - 0.002 * 51)


def test_a_circuit_too_large_to_train_is_refused_at_either_stage(score):
    circuit = QuantumCircuit(12)
    for index in range(600):
        circuit.rx(THETA, index % 12)
    config = {"hamiltonian": {"n_qubits": 12}, "training": {"restarts": 32, "steps": 2000}}
    config["max_parameters"] = 1024
    for stage in ("screen", "full"):
        with pytest.raises(Rejected, match="parameter_budget: fitting would take"):
            score(circuit, stage, **config)


RUBBISH = [
    *(None, True, -1, 0, 1, 2, 4, 10**400, 0.0, 1e-9, 1e-300, 1e6, 1e308, math.nan, math.inf),
    *("", "cx", "rx", "measure", "\ud800", [], [[]], [0, 0], [0.5], {}, {"error": 1}),
]


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@pytest.mark.parametrize("more", [{}, {"target_error": 1e-3, "particles": 1}])
def test_a_forged_artifact_is_rejected_or_scored_and_never_crashes(more, evaluator, ladder):
    scorer = evaluator(hamiltonian={"kind": "xxz", "n_qubits": 3}, initial_bits="100", **more)
    circuit, rng = ladder(3, 0), np.random.default_rng(0)
    circuit.cu(THETA, PHI, -PHI, 0.3, 0, 1)
    honest = export(lambda: circuit) | {"start": [1.0, None, 2.0, 3.0, 0.0]}
    scored = 0
    for _ in range(2000):
        box = [copy.deepcopy(honest)]
        spots = list(places(box))
        node, key = spots[rng.integers(len(spots))]
        node[key] = RUBBISH[rng.integers(len(RUBBISH))]
        try:
            result = scorer.score(box, "screen", rng)
            scored += 1
        except Rejected as rejection:
            result = rejection.checks
        assert to_json(result)
    assert 100 < scored < 1000
