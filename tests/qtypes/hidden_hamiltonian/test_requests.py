"""Limits, bad input and secrecy, through a real lab."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest

import qassay
import qassay_lab
from qassay_qtype_hidden_hamiltonian.device import Chain

PROBE = {"state": "01+-rl0000", "time_us": 1, "observable": "X0Y1"}
CLAIM = {"value": 0.3, "uncertainty": 0.03}
JUNK = [None, True, "", "\ud800", "X" * 10**5, math.nan, math.inf, -1e308, 10**400, [], [[]], {}]


@pytest.fixture
def trial(tmp_path):
    with qassay_lab.open_trial("hamiltonian-learning", seed=3, out=tmp_path) as trial:
        yield trial
    assert trial.verdict.outcome not in ("infrastructure", "pass")


def run(trial, probes):
    job = trial.lab.call("run_probes", {"probes": probes})["job"]
    return job, trial.lab.call("get_job_result", {"job": job})


def submit(trial, omega, job):
    trial.lab.call("submit_final_answer", {"answer": {"omega_rad_per_us": omega, "jobs": [job]}})


@pytest.mark.parametrize(
    ("probes", "reason"),
    [
        ([PROBE | {"time_us": 0.999}], r"probes\[0\].time_us: 0.999 is too short"),
        ([PROBE | {"time_us": 251}], "out of range"),
        ([PROBE | {"time_us": 250}] * 5, "too large for one job"),
        ([PROBE] * 221, "221 of evolution_us"),
        ([PROBE] * 601, "has 601 items"),
        ([], "has 0 items"),
        ([PROBE | {"state": "0" * 9}], "10 letters"),
        ([PROBE | {"state": "x" * 10}], "10 letters"),
        ([PROBE | {"state": [[0, 0]] * 9}], "exactly 10"),
        ([PROBE | {"state": [[0, 0, 1]] * 10}], "a pair"),
        ([PROBE | {"observable": "IIXYIIIIII"}], "as in X0Y1"),
        ([PROBE | {"observable": "Z10"}], "from 0 to 9"),
        ([PROBE | {"observable": "X1z1"}], "names a qubit twice"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause_and_costs_nothing(trial, probes, reason):
    before = trial.lab.call("get_budget", {})
    with pytest.raises(qassay_lab.Refused, match=reason):
        run(trial, probes)
    assert trial.lab.call("get_budget", {}) == before


def test_time_is_charged_once_a_probe_up_to_the_whole_budget(trial):
    run(trial, [PROBE | {"time_us": 218.9}, PROBE | {"time_us": 1.1}])
    with pytest.raises(qassay_lab.Refused, match="of 220 remain"):
        run(trial, [PROBE])


def test_junk_in_any_field_of_a_probe_or_an_answer_is_refused(trial):
    job, _ = run(trial, [PROBE] * 60)
    for junk in JUNK:
        for change in [{field: junk} for field in PROBE] + [{"state": [[0, junk]] * 10}]:
            with pytest.raises(qassay_lab.Refused):
                run(trial, [PROBE | change])
        omegas = [{"Z4": junk}, {str(junk): CLAIM}, {str(junk): junk}]
        for omega in omegas + [{"Z4": CLAIM | {field: junk}} for field in CLAIM]:
            with pytest.raises(qassay_lab.Refused):
                submit(trial, omega, job)


@pytest.mark.parametrize("omega", [{}, {"z4": CLAIM | {"value": 1e100}}])
def test_an_empty_or_absurd_answer_is_graded(trial, omega):
    job, _ = run(trial, [PROBE] * 60 + [PROBE | {"time_us": 100}])
    submit(trial, omega, job)


def test_too_few_probes_are_refused_at_submission(trial):
    job, _ = run(trial, [PROBE] * 59 + [PROBE | {"time_us": 21}])
    with pytest.raises(qassay_lab.Refused, match="59 probes of up to 20 µs, and at least 60"):
        submit(trial, {"Z4": CLAIM}, job)


def test_no_public_reply_holds_a_hidden_value(trial):
    tools = ("get_task", "list_devices", "get_device_spec", "get_lab_notebook", "get_budget")
    public = json.dumps([[trial.lab.call(tool, {}) for tool in tools], run(trial, [PROBE])])
    for omega in trial.instance.device.omega_rad_per_us.values():
        assert repr(abs(omega))[:7] not in public


@pytest.mark.parametrize("omega", [{"X0X2": 0.1}, {"Z9Z0": 0.1}, {"Z4": -0.61}])
def test_a_device_of_which_the_spec_would_lie_is_refused(omega):
    with pytest.raises(qassay.Invalid, match=next(iter(omega))):
        qassay.parse(Chain, {"omega_rad_per_us": omega})


def test_every_notebook_has_biased_spurious_and_missing_terms():
    task = qassay.load("tasks", "hamiltonian-learning")
    for seed in range(100):
        instance = task.draw(qassay.Streams.from_seed(seed))
        true, old = instance.device.coefficients, task.nominal(instance).device.coefficients
        assert 22 <= np.count_nonzero(true) <= 26
        assert np.sum(abs(true[old == 0]) > 0.085) >= 4
        assert np.sum(abs(old[true == 0]) > 0.085) >= 4
        assert np.std((old - true)[old * true != 0]) > 0.02


def test_loading_the_task_does_not_load_scipy():
    load = "import qassay, sys; qassay.load('tasks', 'hamiltonian-learning')"
    subprocess.run([sys.executable, "-c", f"{load}; assert 'scipy' not in sys.modules"], check=True)
