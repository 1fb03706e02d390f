import numpy as np
import pytest
import qutip

from qassay_kit_dynamics import OpenSystem

TIGHT = {"atol": 1e-12, "rtol": 1e-11, "nsteps": 10**6, "method": "vern9"}
X = np.array([[0, 1], [1, 0]])
N = np.diag([0, 1])
LOWER = np.array([[0, 1], [0, 0]])
GROUND = np.diag([1, 0])
PLUS = np.full((2, 2), 0.5)


class RandomModel:
    """Complex operators with no structure, as ours and as QuTiP's."""

    def __init__(self, levels, loss=0.2):
        self.rng = np.random.default_rng(levels)
        matrices = self.rng.normal(size=(6, levels, levels, 2)) @ [1, 1j]
        terms = [(m + m.conj().T) / 2 for m in matrices[:3]]
        jumps = list(loss * matrices[3:5])
        self.start = matrices[5] @ matrices[5].conj().T / np.sum(abs(matrices[5]) ** 2)
        self.system = OpenSystem(terms[0], controls=terms[1:], jumps=jumps)
        self.terms = [qutip.Qobj(term) for term in terms]
        self.jumps = [qutip.Qobj(jump) for jump in jumps]

    def held(self, state, duration, first, second):
        hamiltonian = self.terms[0] + first * self.terms[1] + second * self.terms[2]
        propagator = (qutip.liouvillian(hamiltonian, self.jumps) * duration).expm()
        return propagator(qutip.Qobj(state)).full()


@pytest.mark.parametrize("levels", [2, 3, 6])
@pytest.mark.parametrize("longest", [0.3, 5000.0])
@pytest.mark.parametrize("swept", [False, True])
def test_a_hold_matches_qutip(levels, longest, swept):
    model = RandomModel(levels, loss=0.1 / np.sqrt(longest))
    durations = longest * np.array([0, 0.01, 0.37, 1])
    first = model.rng.normal(size=4) if swept else 0.4
    ours = model.system.hold(model.start, durations, [first, -0.7])
    for state, duration, value in zip(ours, durations, np.broadcast_to(first, 4), strict=True):
        np.testing.assert_allclose(state, model.held(model.start, duration, value, -0.7), atol=1e-8)


@pytest.mark.parametrize("levels", [2, 5])
def test_samples_are_played_in_order(levels):
    model = RandomModel(levels)
    samples, sample_times = model.rng.normal(size=(7, 2)), [0.1, 0.6]
    ours = model.system.play(model.start, sample_times, [samples, 0.3])
    for state, column, sample_time in zip(ours, samples.T, sample_times, strict=True):
        expected = model.start
        for sample in column:
            expected = model.held(expected, sample_time, sample, 0.3)
        np.testing.assert_allclose(state, expected, atol=1e-9)


@pytest.mark.parametrize("levels", [2, 4])
def test_a_smooth_drive_converges_on_qutip_at_fourth_order(levels):
    model = RandomModel(levels)
    durations, heights = np.array([1.0, 2.0]), np.array([1.5, -0.5])

    def exact(duration, height):
        hamiltonian = [
            model.terms[0],
            [model.terms[1], lambda t: height * np.sin(3 * t / duration)],
            [model.terms[2], lambda t: (t / duration) ** 2],
        ]
        start = qutip.Qobj(model.start)
        run = qutip.mesolve(hamiltonian, start, [0, duration], model.jumps, options=TIGHT)
        return run.final_state.full()

    expected = np.array(list(map(exact, durations, heights)))

    def error(steps):
        ours = model.system.drive(
            model.start, durations, lambda u: [heights * np.sin(3 * u), u**2], steps=steps
        )
        return abs(ours - expected).max()

    assert error(16) / error(32) == pytest.approx(16, rel=0.15)
    assert error(300) < 1e-8


def test_coherence_keeps_its_phase_over_millions_of_radians():
    times = np.array([0.0, 1e3, 1e6, 5e6])
    t1 = 2e6
    states = OpenSystem(1.9 * N, jumps=[LOWER / np.sqrt(t1)]).hold(PLUS, times)
    np.testing.assert_allclose(states[:, 1, 1], np.exp(-times / t1) / 2, atol=1e-8)
    coherence = np.exp(-1.9j * times - times / (2 * t1)) / 2
    np.testing.assert_allclose(states[:, 1, 0], coherence, atol=1e-8)


def test_every_point_of_a_wide_sweep_follows_rabis_formula():
    detunings = np.linspace(-3, 3, 301)
    states = OpenSystem(X / 2, controls=[N]).hold(GROUND, 2.0, [detunings])
    rates = np.hypot(1, detunings)
    np.testing.assert_allclose(states[:, 1, 1], (np.sin(rates) / rates) ** 2, atol=1e-9)


def test_each_point_may_start_from_its_own_state():
    states = OpenSystem(X / 2).hold([GROUND, N], np.pi)
    np.testing.assert_allclose(states, [N, GROUND], atol=1e-9)


def test_a_system_with_no_dynamics_keeps_its_state():
    np.testing.assert_allclose(OpenSystem(np.zeros((2, 2))).hold(PLUS, 1e9), [PLUS])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: OpenSystem(LOWER), "Hermitian"),
        (lambda: OpenSystem(N, jumps=[np.eye(3)]), "shape"),
        (lambda: OpenSystem(N).hold(LOWER, 1), "Hermitian"),
        (lambda: OpenSystem(N).hold(PLUS, -1), "not negative"),
        (lambda: OpenSystem(N, controls=[X]).hold(PLUS, 1), "one coefficient for each"),
        (lambda: OpenSystem(N, controls=[X]).hold(PLUS, 1, [np.nan]), "finite"),
        (lambda: OpenSystem(N, controls=[X]).hold(PLUS, 1, [1j]), "real"),
        (lambda: OpenSystem(N, controls=[X]).hold(PLUS, 1, [np.ones((2, 2))]), "axes"),
        (lambda: OpenSystem(N, controls=[X]).drive(PLUS, 1, lambda u: [u], steps=0), "steps"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
