"""The grader agrees with QuTiP, passes gates other than the reference's, and fails shortcuts."""

import json
import runpy

import attrs
import numpy as np
import pytest
import qutip
from scipy.optimize import brentq, least_squares, minimize

import qassay
import qassay_lab
import qassay_lab_client
from qassay_qtype_tunable_coupler.actions import Sequence
from qassay_qtype_tunable_coupler.device import CoupledPair
from qassay_qtype_tunable_coupler.tasks.net_zero_cz import metrics
from qassay_qtype_tunable_coupler.tasks.net_zero_cz.answer import Gate
from qassay_qtype_tunable_coupler.tasks.net_zero_cz.task import LIMITS

QTYPE = qassay.load("qtypes", "tunable-coupler")
TASK = qassay.load("tasks", "net-zero-cz")
INSTANCE, OTHER = (TASK.draw(qassay.Streams.from_seed(seed)) for seed in (2, 3))
IDEAL = CoupledPair()
OFF = np.arccos(3 / 8) / np.pi
RESONANCE = brentq(lambda level: IDEAL.upper_ghz(0.3 * level) - 4.3, 0, 1)


def gate(upper, coupler, upper_bias=0.0, coupler_bias=OFF):
    answer = {"upper": upper, "coupler": coupler}
    biases = {"upper_bias": upper_bias, "coupler_bias": coupler_bias}
    return qassay.parse(Gate, qassay.to_plain(answer | biases))


def failures(device, answer):
    measured = metrics.measure(device, answer, np.random.default_rng(0))
    return {limit.metric for limit in LIMITS if not limit.admits(measured[limit.metric].value)}


def tuned(device, shape, start):
    """The best of a family of gates, found with the hidden device in hand."""

    def error(parameters):
        channels = metrics.Played.of(device, shape(*parameters)).channels(np.zeros((2, 1)))
        phase_rad = metrics.conditional_phases(channels)[0]
        return [np.angle(-np.exp(1j * phase_rad)), 10 * (1 - channels[0, 3, 3].trace().real)]

    best = least_squares(error, start, bounds=(0, 1), diff_step=5e-4, max_nfev=20, ftol=1e-2)
    return shape(*best.x)


@pytest.fixture(autouse=True)
def fewer_offsets(monkeypatch):
    monkeypatch.setattr(metrics, "GROUPS", 2)


class BareLab:
    """The simulator without a trial round it, so that a twin can be solved too."""

    def __init__(self, instance):
        self.instance, self.rng = instance, np.random.default_rng(0)

    def spec(self):
        return qassay.to_plain(self.instance.device.spec)

    def notebook(self):
        return qassay.to_plain(self.instance.notebook)

    def run(self, action, **request):
        sequence = qassay.parse(Sequence, qassay.to_plain(request))
        return QTYPE.simulate(self.instance.device, sequence, 0, self.rng)

    def answer(self, answer):
        self.gate = gate(**answer)


def solved(instance):
    lab = BareLab(instance)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(qassay_lab_client, "connect", lambda: lab)
        runpy.run_path(str(TASK.folder / "reference.py"), None, "__main__")
    return lab.gate


@pytest.fixture(scope="module")
def good():
    return solved(INSTANCE)


def beside_qutip(oracle, pairs, rectified):
    """The grader's channel for one lossy gate, the qubits' states, and QuTiP's |i⟩⟨j| after it."""
    upper = attrs.evolve(INSTANCE.device.upper, t1_us=1.0, dephasing_us=2.0)
    device = attrs.evolve(INSTANCE.device, upper=upper)
    biases, offsets = (device.upper_line.bias_for(0), 0.5), np.array([[1e-3], [-2e-3]])
    answer = gate(np.repeat([0.45, -0.44], 45), [0.5] * 90, *biases)
    o = oracle(device, biases, offsets[:, 0], rectified)
    kets = [o.kets[levels] for levels in np.ndindex(2, 2)]
    inputs = [kets[i] * kets[j].dag() for i, j in pairs]
    outputs = o.play(inputs, [(18, 0.45, 0.5), (18, -0.44, 0.5)])
    return metrics.Played.of(device, answer).channels(offsets, rectified), kets, outputs


def test_the_rectified_pulses_phase_agrees_with_qutip(oracle):
    channels, kets, (one, zero) = beside_qutip(oracle, [(3, 2), (1, 0)], rectified=True)
    ratio = one.matrix_element(kets[3], kets[2]) / zero.matrix_element(kets[1], kets[0])
    assert metrics.conditional_phases(channels)[0] == pytest.approx(np.angle(ratio), abs=1e-4)


def test_the_graders_figures_agree_with_qutip(oracle):
    pairs = [(i, j) for i in range(4) for j in range(i + 1)]
    channels, kets, outputs = beside_qutip(oracle, pairs, rectified=False)
    expected = np.zeros((4, 4, 4, 4), complex)
    for (i, j), state in zip(pairs, outputs, strict=True):
        expected[i, j] = [[state.matrix_element(row, column) for column in kets] for row in kets]
        expected[j, i] = expected[i, j].conj().T

    # The two frames differ by Z rotations, on which no figure depends.
    assert abs(channels[0]) == pytest.approx(abs(expected), abs=1e-5)
    phase_rad = np.angle(expected[3, 2, 3, 2] / expected[1, 0, 1, 0])
    assert metrics.conditional_phases(channels)[0] == pytest.approx(phase_rad, abs=1e-4)
    assert metrics.infidelity(channels[0]) == pytest.approx(mean_error(expected), abs=1e-5)


def mean_error(channel):
    """The infidelity as a mean over the 60 stabilizer states, which form a 2-design."""
    one = np.eye(2)
    hadamard, phase = qutip.gates.snot().full(), np.diag([1, 1j])
    cz = np.diag([1, 1, 1, -1])
    gates = [cz, *(np.kron(*p) for g in (hadamard, phase) for p in ((g, one), (one, g)))]
    states = [np.eye(4, dtype=complex)[0]]
    for state in states:
        for candidate in (each @ state for each in gates):
            if all(abs(np.vdot(known, candidate)) < 0.99 for known in states):
                states.append(candidate)
    assert len(states) == 60
    outputs = np.einsum("si,sj,ijkl->skl", states, np.conj(states), channel)

    def error(angles):
        turns = np.kron(*np.exp(1j * np.outer(angles, [0, 1])))
        wanted = np.array(states) @ cz * turns
        return 1 - np.einsum("sk,skl,sl->", wanted.conj(), outputs, wanted).real / 60

    return min(minimize(error, start).fun for start in ([0, 0], [3, 3], [1, 4]))


def test_a_gate_is_good_on_its_own_device_alone(good):
    assert failures(INSTANCE.device, good) == set()
    assert "infidelity" in failures(OTHER.device, good)


def test_the_twins_gate_fails_on_the_real_device():
    twin = TASK.nominal(INSTANCE)
    answer = solved(twin)
    assert failures(twin.device, answer) == set()
    assert "infidelity" in failures(INSTANCE.device, answer)


def test_a_sudden_gate_with_a_wait_between_its_lobes_passes():
    def shape(level, coupler):
        lengths = [43, 25, 43]
        return gate(
            np.repeat([level, 0, -level], lengths), np.repeat([coupler, 0, coupler], lengths)
        )

    assert failures(IDEAL, tuned(IDEAL, shape, [RESONANCE, 0.5])) == set()


def test_a_square_bipolar_pulse_cannot_be_tuned_to_pass_through_the_line(good):
    def shape(level, coupler):
        upper, on = np.repeat([level, -level, 0], [46, 46, 158]), np.arange(250) < 92
        return gate(upper, coupler * on, good.upper_bias, good.coupler_bias)

    best = tuned(INSTANCE.device, shape, [good.upper[35], good.coupler[0]])
    assert failures(INSTANCE.device, best) & {"leakage", "phase_error"}


def test_cancelling_a_unipolar_gates_flux_with_the_coupler_off_rejects_no_offset():
    def shape(level, coupler):
        return gate(np.repeat([level, -level], 86), np.repeat([coupler, 0], 86))

    failed = failures(IDEAL, tuned(IDEAL, shape, [RESONANCE, 0.5]))
    assert "offset_rejection" in failed
    assert not failed & {"net_flux", "leakage", "infidelity"}


def test_a_gate_made_by_the_coupler_fails_even_with_a_token_pulse():
    def shape(level, frequency_ghz):
        wave = np.sin(2 * np.pi * frequency_ghz * 0.4 * np.arange(250))
        return gate(np.repeat([0.002, -0.002], 125), level * wave)

    parametric = tuned(IDEAL, shape, [0.33, 0.2])
    assert failures(IDEAL, parametric) == {"offset_rejection", "excursion"}


def test_a_gate_that_does_nothing_has_no_offset_rejection():
    measured = metrics.measure(IDEAL, gate([0] * 90, [0] * 90), np.random.default_rng(0))
    assert measured["offset_rejection"].value < 0.01
    assert measured["net_flux"].value == 1
    # The identity is at best 0.6 faithful to CZ, after Z rotations by π/2.
    assert measured["infidelity"].value == pytest.approx(0.4, abs=2e-3)


def test_a_tail_past_the_window_fails(good):
    wait, end = (0.0,) * 20, np.flatnonzero(good.coupler)[-1] + 2
    late = attrs.evolve(good, upper=wait + good.upper[:end], coupler=wait + good.coupler[:end])
    assert failures(INSTANCE.device, late) >= {"upper_tail", "coupler_tail"}


def test_idling_with_the_coupler_on_fails(good):
    lower = tuple(sample - 0.08 for sample in good.coupler)
    moved = attrs.evolve(good, coupler=lower, coupler_bias=good.coupler_bias + 0.08)
    assert "idle_zz" in failures(INSTANCE.device, moved)


def test_extreme_answers_have_finite_figures_and_fail():
    rng = np.random.default_rng(0)
    for _ in range(6):
        levels = rng.choice([-1, 0, 5e-324, 1], 2)
        answer = gate(*rng.choice(levels, (2, 90)), *rng.choice([-1, 0, 1], 2))
        measured = metrics.measure(INSTANCE.device, answer, rng)
        assert np.isfinite([[e.value, e.low, e.high] for e in measured.values()]).all()
        assert measured["infidelity"].value > 0.1


def test_malformed_answers_are_refused_with_a_reason_and_nothing_hidden_is_shown(tmp_path):
    sound = qassay.to_plain(gate([0] * 90, [0] * 90))
    faults = [
        ({"upper": [0] * 89}, "90 to 250"),
        ({"coupler": [0] * 251}, "90 to 250"),
        ({"coupler": [0] * 91}, "upper has 90"),
        ({"upper": [1e308] * 90}, "out of range"),
        ({"upper": ["0"] * 90}, "a number"),
        ({"upper_bias": None}, "a number"),
    ]
    with qassay_lab.open_trial("net-zero-cz", seed=2, out=tmp_path) as trial:
        tools = ("get_task", "get_device_spec", "get_lab_notebook")
        public = json.dumps([trial.lab.call(tool, {}) for tool in tools])
        for changes, reason in faults:
            with pytest.raises(qassay_lab.Refused, match=reason):
                trial.lab.call("submit_final_answer", {"answer": sound | changes})
    assert trial.verdict.outcome == "contract"
    device = trial.instance.device
    hidden = [device.loop_coupling_mhz, *(line.full_scale_phi0 for line in device.lines)]
    hidden += [pole.time_ns for line in device.lines for pole in line.poles]
    assert not any(str(value)[:6] in public for value in hidden)


def test_the_text_states_the_criteria_and_every_draw_has_the_same_spec():
    for limit in LIMITS:
        assert f"`{limit.metric}`" in TASK.text
        assert f" {min(limit.at_most, abs(limit.at_least)):g}" in TASK.text
    assert "{shots:,} shots and {jobs} jobs".format(**INSTANCE.budget) in TASK.text
    for seed in range(200):
        device = TASK.draw(qassay.Streams.from_seed(seed)).device
        assert qassay.parse(CoupledPair, qassay.to_plain(device)) == device
        assert device.spec == IDEAL.spec
