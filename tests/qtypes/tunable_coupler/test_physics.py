import attrs
import numpy as np
import pytest

import qassay
from qassay_qtype_tunable_coupler import experiment, physics
from qassay_qtype_tunable_coupler.actions import Sequence
from qassay_qtype_tunable_coupler.device import CoupledPair, FluxLine, Pole, Transmon
from qassay_qtype_tunable_coupler.lines import draw_offsets

QTYPE = qassay.load("qtypes", "tunable-coupler")


def line(full_scale, offset, *poles):
    terms = tuple(Pole(amplitude=amplitude, time_ns=time_ns) for amplitude, time_ns in poles)
    return FluxLine(full_scale_phi0=full_scale, offset_phi0=offset, poles=terms)


LOSSY = CoupledPair(
    upper=Transmon(frequency_ghz=4.51, anharmonicity_mhz=-295, t1_us=0.4, dephasing_us=0.7),
    lower=Transmon(frequency_ghz=3.99, anharmonicity_mhz=-336, t1_us=0.6, dephasing_us=0.3),
    static_coupling_mhz=3.3,
    upper_line=line(0.29, 0.01, (-0.3, 1.6), (0.08, 15)),
    coupler_line=line(0.52, -0.03, (-0.2, 2.4), (-0.06, 12)),
)


def turn(qubit, angle_rad, **more):
    return {"kind": "rotation", "qubit": qubit, "angle_rad": angle_rad, **more}


def hold(duration_ns, upper=0.0, coupler=0.0):
    return {"kind": "hold", "duration_ns": duration_ns, "upper": upper, "coupler": coupler}


def sequence(steps, *sweeps, **more):
    sweeps = [dict(zip(("step", "field", "values"), s, strict=True)) for s in sweeps]
    request = {"shots": 1, "steps": steps, "sweeps": sweeps, **more}
    return qassay.parse(Sequence, qassay.to_plain(request))


def populations(device, job, offsets=(0, 0)):
    offsets = np.broadcast_to(np.array(offsets, float)[:, None, None], (2, job.points, 1))
    return experiment.populations(device, job, offsets)[:, 0]


def test_a_repeated_distorted_gate_agrees_with_qutip(oracle):
    upper, coupler = np.repeat([0.5, -0.49, 0], [20, 20, 5]), np.repeat([0.6, 0], [40, 5])
    steps = [turn("upper", 2.2), turn("lower", 1.9, phase_rad=0.4), {"kind": "play", "repeats": 2}]
    steps.append(turn("lower", 1.3, phase_rad=-1.0, frequency_ghz=3.993))
    waveforms = [{"upper": upper, "coupler": coupler}]
    job = sequence(steps, waveforms=waveforms, upper_bias=-0.03, coupler_bias=0.5)

    o = oracle(LOSSY, (-0.03, 0.5), offsets=(3e-4, -2e-3))
    state = o.rotate(o.kets[0, 0].proj(), "upper", 0, 2.2, 0, 4.5)
    state = o.rotate(state, "lower", 0, 1.9, 0.4, 4.0)
    (state,) = o.play([state], [(8, 0.5, 0.6), (8, -0.49, 0.6), (2, 0, 0)] * 2)
    expected = o.populations(o.rotate(state, "lower", 0, 1.3, -1.0, 3.993))
    assert expected[2].sum() > 0.02
    assert populations(LOSSY, job, (3e-4, -2e-3))[0] == pytest.approx(expected, abs=1e-5)


def test_full_scale_noise_on_all_sixteen_levels_agrees_with_qutip(oracle):
    rng = np.random.default_rng(0)
    o = oracle(LOSSY, (0.1, 0.9))
    state, steps, waveforms = o.kets[0, 0].proj(), [], []
    for index in range(4):
        for qubit, frequency_ghz in (("upper", 4.5), ("lower", 4.0)):
            angle, phase = rng.uniform(1.5, 3, 2)
            name, bottom = ("ge", "ef")[index % 2], index % 2
            steps.append(turn(qubit, angle, phase_rad=phase, transition=name))
            alpha_ghz = {"upper": -0.3, "lower": -0.33}[qubit]
            state = o.rotate(state, qubit, bottom, angle, phase, frequency_ghz + bottom * alpha_ghz)
        upper, coupler = rng.uniform(-1, 1, (2, 10))
        waveforms.append({"upper": upper, "coupler": coupler})
        steps += [{"kind": "play", "waveform": index}, hold(4, 0.3)]
        segments = [(0.4, *outputs) for outputs in zip(upper, coupler, strict=True)]
        (state,) = o.play([state], [*segments, (4, 0.3, 0)])
    job = sequence(steps, waveforms=waveforms, upper_bias=0.1, coupler_bias=0.9)
    expected = o.populations(state)
    assert expected[3].sum() > 1e-3
    assert populations(LOSSY, job)[0] == pytest.approx(expected, abs=1e-4)


def test_a_hold_that_outlasts_the_lines_agrees_with_qutip(oracle):
    device = attrs.evolve(
        LOSSY,
        spec=attrs.evolve(LOSSY.spec, settling_ns=36.0),
        upper_line=line(0.29, 0.01, (-0.3, 1.6), (0.08, 3)),
        coupler_line=line(0.52, -0.03, (-0.2, 2.4)),
    )
    steps = [turn("upper", 2.0), turn("lower", 2.0), hold(60, 0.45, 0.7), hold(4), turn("upper", 1)]
    o = oracle(device, (0, 0.3))
    state = o.rotate(o.rotate(o.kets[0, 0].proj(), "upper", 0, 2, 0, 4.5), "lower", 0, 2, 0, 4.0)
    (state,) = o.play([state], [(60, 0.45, 0.7), (4, 0, 0)])
    expected = o.populations(o.rotate(state, "upper", 0, 1, 0, 4.5))
    job = sequence(steps, coupler_bias=0.3)
    assert populations(device, job)[0] == pytest.approx(expected, abs=1e-5)


def test_each_point_of_a_sweep_is_the_job_that_it_stands_for():
    rng = np.random.default_rng(1)
    waveforms = [{"upper": rng.uniform(-0.5, 0.5, 30)}, {"coupler": rng.uniform(-0.5, 0.5, 12)}]
    steps = [turn("upper", 2), turn("lower", 2), {"kind": "play"}, hold(0), turn("upper", 1)]
    sweeps = [
        (None, "upper_bias", [0, 0.2, 0.2, -0.1]),
        (None, "coupler_bias", [1, 0.4, 0.4, 0]),
        (1, "angle_rad", [1, 2, 3, 4]),
        (2, "waveform", [0, 1, 0, 1]),
        (2, "cut_ns", [4.8, 100, 2.4, 2]),
        (2, "repeats", [1, 1, 2, 0]),
        (2, "upper_gain", [1, 2, -1, 0]),
        (2, "coupler_gain", [1, 2, -1, 0]),
        (3, "duration_ns", [0, 8, 300, 5000]),
        (3, "upper", [0.4, 0.4, 0.1, 0]),
        (4, "phase_rad", [0, 1, 2, 3]),
    ]
    together = populations(LOSSY, sequence(steps, *sweeps, waveforms=waveforms))
    for point, expected in enumerate(together):
        own_steps, biases = [dict(step) for step in steps], {}
        for step, field, values in sweeps:
            (biases if step is None else own_steps[step])[field] = values[point]
        alone = sequence(own_steps, waveforms=waveforms, **biases)
        assert populations(LOSSY, alone)[0] == pytest.approx(expected, abs=1e-6)


def test_idle_zz_follows_perturbation_theory_and_the_rotating_wave_error_is_small(oracle):
    def zz_khz(energies):
        return 1e6 * (energies[1, 1] - energies[1, 0] - energies[0, 1] + energies[0, 0])

    device = CoupledPair()
    expected_khz = 1e3 * 2 * 11**2 * (1 / 830 - 1 / 200)
    assert physics.zz_khz(device, 0, 0.5) == pytest.approx(expected_khz, rel=0.01)
    o = oracle(device, (0, 1))
    assert physics.zz_khz(device, 0, 0.5) == pytest.approx(zz_khz(o.energies), abs=1e-4)
    whole = o.with_counter_rotating_terms()
    assert zz_khz(whole) == pytest.approx(zz_khz(o.energies), rel=3e-3)
    assert 1e6 * (whole[1, 0] - whole[0, 0] - o.energies[1, 0]) == pytest.approx(0, abs=16)


def test_flux_noise_gives_a_gaussian_ramsey_decay_away_from_the_sweet_spot(oracle):
    perfect = {"t1_us": 1e9, "dephasing_us": 1e9, "reads_lower": (0,) * 3, "reads_higher": (0,) * 3}
    device = CoupledPair(upper=attrs.evolve(CoupledPair().upper, **perfect))
    o = oracle(device, (0.4, 0.378))
    slope_ghz = (o.frequency(0.1201) - o.frequency(0.1199)) / 2e-4
    half = turn("upper", np.pi / 2, frequency_ghz=o.frequency(0.12))
    waits_ns = np.array([0, 200, 400, 800, 3000])
    sweep = (1, "duration_ns", np.repeat(waits_ns, 100))
    job = sequence([half, hold(0), half], sweep, upper_bias=0.4, coupler_bias=0.378, shots=200)
    record = QTYPE.simulate(device, job, 0, np.random.default_rng(0))
    envelope = np.exp(-((2 * np.pi * slope_ghz * 2e-4 * waits_ns) ** 2) / 2)
    excited = record["upper"].reshape(len(waits_ns), -1).mean(axis=1)
    assert excited == pytest.approx((1 + envelope) / 2, abs=0.035)


def test_the_two_loops_have_independent_gaussian_offsets():
    upper, coupler = draw_offsets(1.0, 20_000, 8, np.random.default_rng(0)).reshape(2, -1)
    assert [np.mean(upper**2), np.mean(coupler**4)] == pytest.approx([1, 3], rel=0.03)
    assert np.mean(upper * coupler) == pytest.approx(0, abs=0.02)
    assert np.mean(upper**2 * coupler**2) == pytest.approx(1, abs=0.04)


def test_the_readout_mistakes_a_level_for_its_neighbours():
    steps = [turn("upper", np.pi), turn("upper", np.pi, transition="ef")]
    job = sequence(steps, shots=200_000)
    record = QTYPE.simulate(CoupledPair(), job, 0, np.random.default_rng(0))
    for qubit, expected in (("upper", [0, 0.05, 0.94, 0.01]), ("lower", [0.99, 0.01, 0, 0])):
        assert record.axes[qubit] == ("point", "shot")
        shares = np.bincount(record[qubit][0], minlength=4) / 200_000
        assert shares == pytest.approx(expected, abs=2e-3)
