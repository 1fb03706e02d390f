"""The draw, the criteria, and the shortcuts that must fail."""

import json
import re
import subprocess
import sys

import attrs
import numpy as np
import pytest

import qassay
import qassay_kit_qec as qec
import qassay_lab
from qassay_qtype_lattice_surgery.actions import Cnot, Memory
from qassay_qtype_lattice_surgery.tasks.logical_cnot import grading, reference

TASK = qassay.load("tasks", "logical-cnot")
QTYPE = qassay.load("qtypes", "lattice-surgery")


def instance(seed):
    return TASK.draw(qassay.Streams.from_seed(seed))


@pytest.fixture(autouse=True)
def fewer_shots(request, monkeypatch):
    if "stim_answer" in request.fixturenames:
        monkeypatch.setattr(grading, "CNOT_SHOTS", 4000)
        monkeypatch.setattr(grading, "MEMORY_SHOTS", 8000)


def verdict_of(answer_for, tmp_path):
    with qassay_lab.open_trial("logical-cnot", seed=2, out=tmp_path) as trial:
        trial.lab.call("submit_final_answer", {"answer": answer_for(trial.instance.device)})
    failed = [check.name for check in trial.verdict.checks if check.status == "failed"]
    return trial.verdict.metrics, failed


def edges(circuit):
    return qec.edges_of(qec.error_model(circuit, decompose=True))


def test_a_model_with_the_true_seam_faults_passes_near_the_published_figure(stim_answer, tmp_path):
    metrics, failed = verdict_of(lambda device: stim_answer(device.faults), tmp_path)
    assert failed == []
    assert metrics["mean_cnot_error"].value == pytest.approx(0.13, abs=0.015)
    each = [metric.value for name, metric in metrics.items() if name.startswith("cnot_error_")]
    assert len(each) == 8
    assert metrics["mean_cnot_error"].value == pytest.approx(np.mean(each))
    assert metrics["worst_cnot_error"].value == max(each)
    assert all(metric.low < metric.value < metric.high for metric in metrics.values())


@pytest.mark.parametrize("source", ["the datasheet", "another instance", "many instances"])
def test_a_model_that_rests_on_no_merged_records_fails(source, stim_answer, tmp_path):
    seeds = {"the datasheet": [], "another instance": [5], "many instances": range(10, 50)}[source]
    faults = [
        attrs.evolve(fault, probability=fault.probability / len(seeds))
        for seed in seeds
        for fault in instance(seed).device.faults
    ]
    metrics, failed = verdict_of(lambda _: stim_answer(faults), tmp_path)
    assert failed == ["mean_cnot_error", "worst_cnot_error"]
    assert metrics["mean_cnot_error"].low > 0.2


def test_each_model_is_graded_on_its_own_circuit(stim_answer, tmp_path):
    def careless(device):
        answer = stim_answer(device.faults)
        nothing = "detector D231\nlogical_observable L1"
        answer["cnot_x"] = [*answer["cnot_x"] * 2, nothing, *answer["cnot_x"]]
        answer["memory_x"] = "detector D239\nlogical_observable L0"
        return answer

    metrics, failed = verdict_of(careless, tmp_path)
    assert {"memory_error_per_cycle", "worst_cnot_error"} <= set(failed)
    assert metrics["worst_cnot_error"].value == metrics["cnot_error_x_10"].value
    assert metrics["cnot_error_x_11"].value < 0.15


def test_the_reference_finds_the_seam_edges_and_their_flips(noisy_circuit):
    device, action = instance(4).device, Cnot(basis="z", shots=400_000)
    record = QTYPE.simulate(device, action, 0.0, np.random.default_rng(0))
    fitted = qec.edges_of(qec.read_error_model(reference.fit([record], "z")))
    found = {(edge.detectors, edge.observables): edge.probability for edge in fitted}
    known = {(edge.detectors, edge.observables) for edge in edges(noisy_circuit(action))}
    new = [
        edge
        for edge in edges(noisy_circuit(action, device.faults))
        if (edge.detectors, edge.observables) not in known
        and not record["coordinates"][list(edge.detectors), 3].any()
    ]
    assert len(new) >= 12
    for edge in new:
        assert found[edge.detectors, edge.observables] == pytest.approx(edge.probability, abs=6e-3)


def test_every_draw_has_seam_edges_that_the_datasheet_lacks(noisy_circuit):
    action = Cnot(basis="x", shots=1)
    known = {edge.detectors for edge in edges(noisy_circuit(action))}
    places = set()
    for seed in range(5):
        new = {e.detectors for e in edges(noisy_circuit(action, instance(seed).device.faults))}
        assert len(new - known) >= 12
        places.add(frozenset(new - known))
    assert len(places) == 5


def test_draws_keep_to_the_published_ranges():
    for seed in range(10):
        device = instance(seed).device
        assert qassay.parse(type(device), qassay.to_plain(device)) == device
        assert all(3e-4 <= error <= 3.5e-3 for error in device.cx_errors)
        assert all(70 <= qubit.t1_us <= 180 for qubit in device.qubits)
        assert all(1e-3 <= qubit.misread_0 < qubit.misread_1 <= 1.2e-2 for qubit in device.qubits)


def test_the_spec_and_the_circuits_hold_nothing_of_the_instance():
    def public(device):
        actions = Cnot(basis="z", shots=1), Memory(patch="memory", basis="x", rounds=2, shots=1)
        records = [QTYPE.simulate(device, a, 0.0, np.random.default_rng(0)) for a in actions]
        texts = [
            record[name].tobytes() for record in records for name in ("circuit", "coordinates")
        ]
        return QTYPE.spec(device), texts

    assert public(instance(1).device) == public(instance(2).device)
    assert instance(1).given == {}
    assert TASK.nominal(instance(1)) == TASK.nominal(instance(2))


def test_the_text_states_the_criteria_and_the_budget():
    text = " ".join(TASK.text.split())
    assert "{shots:,} shots and {shot_rounds:,} shot-rounds".format(**instance(0).budget) in text
    for limit in TASK.criteria(instance(0)).limits:
        assert f"`{limit.metric}`: at most {limit.at_most:g}" in text
    assert f"{grading.MEMORY_SHOTS:,} of each memory, and {grading.CNOT_SHOTS:,} of each" in text
    qassay.parse(grading.Answer, json.loads(re.search(r"```json(.*?)```", text)[1]))


def test_loading_the_task_imports_no_heavy_library():
    code = f"import sys, {TASK.draw.__module__}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"stim", "pymatching", "scipy", "numba"} & set(loaded.stdout.split())
