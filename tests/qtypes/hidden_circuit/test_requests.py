import subprocess
import sys

import numpy as np
import pytest

import qassay
import qassay_lab
from qassay_qtype_hidden_circuit.actions import Measure
from qassay_qtype_hidden_circuit.device import Circuit

QTYPE = qassay.load("qtypes", "hidden-circuit")
DEVICE = qassay.load("tasks", "circuit-surrogate").draw(qassay.Streams.from_seed(0)).device
ROW = [0.1] * 6
REQUEST = {"inputs_rad": [ROW], "bases": ["Z"], "shots": 3}
RUBBISH = [None, True, "", "Z", "ß", "\ud800", {}, [], [[]], -1, 0, 2.5, 10**400, 1e308, np.nan]


def priced(**changes):
    measure = qassay.parse(Measure, REQUEST | changes)
    return measure, QTYPE.cost(DEVICE.spec, measure)


@pytest.mark.parametrize(
    "changes", [{"inputs_rad": [ROW] * 4}, {"bases": ["X", "y", "XYZ" * 20, "Z"]}]
)
def test_a_single_input_or_basis_serves_every_point_and_each_shot_is_charged(changes):
    measure, cost = priced(**changes)
    assert (cost.resources, cost.duration_s) == ({"shots": 12}, pytest.approx(12 * 250e-6))
    record = QTYPE.simulate(DEVICE, measure, 0.0, np.random.default_rng(0))
    assert record.axes == {"bits": ("point", "shot", "qubit")}
    assert (record["bits"].shape, record["bits"].dtype) == ((4, 3, 60), bool)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"inputs_rad": [ROW, ROW[:5]]}, r"inputs_rad\[1\]: has 5 angles, and needs 6"),
        ({"inputs_rad": [[1e7] * 6]}, "out of range"),
        ({"inputs_rad": [ROW] * 10_001}, "1 to 10000"),
        ({"inputs_rad": [ROW] * 2, "bases": ["X", "Y", "Z"]}, "as many of each, or one"),
        ({"bases": ["X", "XY"]}, r"bases\[1\]: has 2 letters; allowed: 60, or 1"),
        ({"bases": [""]}, "has 0 letters"),
        ({"bases": ["I" * 60]}, "only the letters X, Y and Z"),
        ({"bases": ["X", "Y"], "shots": 250_001}, "at most 500,000"),
    ],
)
def test_a_refusal_says_what_is_allowed(changes, message):
    with pytest.raises(qassay.Invalid, match=message):
        priced(**changes)


@pytest.mark.filterwarnings("error")
def test_rubbish_in_any_place_is_refused_free_of_charge_or_gives_a_record(tmp_path):
    requests = []
    for value in [*RUBBISH, -1e6, 5e-324]:
        requests += [REQUEST | {key: item} for key in REQUEST for item in (value, [value])]
        requests.append(REQUEST | {"inputs_rad": [[value, *ROW[1:]]]})
    accepted = 0
    with qassay_lab.open_trial("circuit-surrogate", seed=2, out=tmp_path) as trial:
        for request in requests:
            try:
                job = trial.lab.call("run_measure", request)["job"]
            except qassay_lab.Refused:
                continue
            accepted += 1
            reply = trial.lab.call("get_job_result", {"job": job})
            assert reply["arrays"]["bits"]["shape"] == [1, 3, 60]
        assert trial.lab.call("get_budget", {})["remaining"]["shots"] == 315_000 - 3 * accepted
    assert 5 <= accepted <= 8
    assert trial.verdict.outcome == "no_submission"


def rotation(qubit, index=0):
    return {"name": "rx", "qubits": [qubit], "input": index}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"gates": [{"name": "cx", "qubits": [0, 1]}, rotation(1)]}, "after a two-qubit gate"),
        ({"gates": [rotation(0), {"name": "cz", "qubits": [1, 1]}]}, "none twice"),
        ({"gates": [rotation(0), {"name": "h", "qubits": [0], "offset_rad": 1}]}, "only a rot"),
        ({"gates": [{"name": "rx", "qubits": [0]}]}, "must be given for a rotation"),
        ({"gates": [rotation(60)]}, "past the last"),
        ({"gates": [rotation(0), rotation(1)]}, "as the spec says"),
        ({"flips": [0.06] * 60}, "spec.most_flip"),
        ({"flips": [0.02]}, "needs 60 items"),
        (
            {"spec": {}, "gates": [rotation(qubit, qubit % 6) for qubit in range(18)]},
            "rotate 18 qubits; allowed: at most 12",
        ),
    ],
)
def test_a_circuit_that_cannot_be_sampled_or_belies_its_spec_is_refused(changes, message):
    spec = {"inputs": 1, "rotations_per_input": 1}
    sound = {"spec": spec, "gates": [rotation(0)], "flips": [0.02] * 60}
    with pytest.raises(qassay.Invalid, match=message):
        qassay.parse(Circuit, sound | changes)


def test_loading_the_task_does_not_load_stim():
    module = "qassay_qtype_hidden_circuit.tasks.circuit_surrogate.task"
    command = [sys.executable, "-X", "importtime", "-c", f"import {module}"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "qassay_qtype_hidden_circuit.device" in imports
    assert "stim._" not in imports
