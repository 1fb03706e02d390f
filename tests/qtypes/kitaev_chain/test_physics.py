import functools

import attrs
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qassay
from qassay_kit_devices import Span
from qassay_qtype_kitaev_chain import physics
from qassay_qtype_kitaev_chain.actions import Spectroscopy
from qassay_qtype_kitaev_chain.device import Gate, Hybrid, KitaevChain, simulate
from qassay_qtype_kitaev_chain.spec import Spec

LEADS = physics.Leads((3.0, 2.0), 1.0, 2.5)
WIDE = Span(low=-1e4, high=1e4)
ANY = Spec(**{field.name: WIDE for field in attrs.fields(Spec) if field.type is Span})


def chain_of(*coefficients):
    return physics.Chain(*(np.array([row], float) for row in coefficients))


def random_chain(dots, seed):
    rng = np.random.default_rng(seed)
    return chain_of(*(rng.uniform(-30, 30, count) for count in (dots, dots - 1, dots - 1)))


def fermions(modes):
    """Jordan-Wigner annihilators, and the parity of each basis state."""
    sign, lower = np.diag([1, -1]), np.array([[0, 1], [0, 0]])
    factors = ([sign] * k + [lower] + [np.eye(2)] * (modes - k - 1) for k in range(modes))
    odd = np.bitwise_count(np.arange(2**modes)) % 2 == 1
    return [functools.reduce(np.kron, each) for each in factors], odd


def many_body(chain):
    """The energies and states of the H that the action states, and each state's parity."""
    levels, hops, pairs = (row[0] for row in chain)
    c, odd = fermions(len(levels))
    h = sum(level * one.T @ one for level, one in zip(levels, c, strict=True))
    for k, (hop, pair) in enumerate(zip(hops, pairs, strict=True)):
        bond = hop * c[k].T @ c[k + 1] + pair * c[k].T @ c[k + 1].T
        h = h + bond + bond.T
    energies, states = np.linalg.eigh(h)
    return energies, states, odd @ states**2 > 0.5, c


def thermal_weight(energies, thermal):
    return 1 / (4 * thermal * np.cosh(energies / (2 * thermal)) ** 2)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(dots=st.integers(2, 5), seed=st.integers(0, 1000))
def test_quasiparticles_add_up_to_the_many_body_spectrum(dots, seed):
    chain = random_chain(dots, seed)
    energies, states, odd, c = many_body(chain)
    (modes,), (polarisation,) = physics.quasiparticles(chain)
    filled = np.arange(2**dots)[:, None] >> np.arange(dots) & 1
    assert np.sort(filled @ modes) == pytest.approx(energies - energies[0], abs=1e-9)

    even_ground, odd_ground = states[:, ~odd][:, 0], states[:, odd][:, 0]
    first = np.array([odd_ground @ (one + one.T) @ even_ground for one in c])
    second = np.array([odd_ground @ (one - one.T) @ even_ground for one in c])
    assert abs(polarisation) == pytest.approx(abs(first**2 - second**2), abs=1e-6)


@pytest.mark.parametrize("dots", [3, 4])
def test_conductance_is_that_of_the_many_body_greens_function(dots):
    chain, biases = random_chain(dots, dots), np.linspace(-70, 70, 15)
    energies, states, _, c = many_body(chain)
    grid = np.arange(-140, 140, 0.1)

    # Lehmann's sum for the closed chain, then Dyson's equation for the leads, then Fisher and Lee.
    ends = [c[0], c[-1], c[0].T, c[-1].T]
    removed = np.array([states[:, 0] @ one @ states for one in ends])
    added = np.array([states.T @ one @ states[:, 0] for one in ends])
    z, above = grid[:, None] + 0.5j * LEADS.leak_uev, energies - energies[0]
    closed = np.einsum("an,bn,en->eab", removed, removed, 1 / (z - above))
    closed += np.einsum("an,bn,en->eab", added, added, 1 / (z + above))
    contacts = np.diag(np.sqrt(LEADS.widths_uev * 2))
    green = np.linalg.solve(np.eye(4) + 0.5j * closed @ contacts**2, closed)
    chances = abs(np.eye(4) - 1j * contacts @ green @ contacts) ** 2
    cold = np.eye(2) - chances[:, :2, :2] + chances[:, 2:, :2]
    weights = 0.1 * thermal_weight(grid - biases[:, None], LEADS.thermal_uev)
    expected = np.tensordot(weights, cold, axes=1)

    assert abs(expected[:, 0, 1]).max() > 0.01
    assert physics.conductance(chain, LEADS, biases)[0] == pytest.approx(expected, abs=1e-7)


def test_a_cold_majorana_conducts_two_quanta_and_nothing_to_the_far_lead():
    sweet, cold = chain_of([0] * 3, [20] * 2, [20] * 2), physics.Leads((3.0, 2.0), 1e-6, 1e-4)
    found = physics.conductance(sweet, cold, np.zeros(1))[0, 0]
    assert found == pytest.approx(2 * np.eye(2), abs=1e-4)


def test_a_lone_narrow_level_gives_a_thermal_peak_at_its_own_bias():
    leads, biases = physics.Leads((3e-3, 2e-3), 1e-3, 2.5), np.linspace(0, 40, 21)
    found = physics.conductance(chain_of([20, 0, -50], [0, 0], [0, 0]), leads, biases)
    area = 2 * np.pi * 3e-3 * 1e-3 / 4e-3
    assert found[0, :, 0, 0] == pytest.approx(area * thermal_weight(biases - 20, 2.5), rel=0.2)
    assert found[0, 10, 0, 0] == pytest.approx(area / 10, rel=1e-3)


@pytest.mark.parametrize("level", [-250, 0, 90])
def test_couplings_are_those_of_two_dots_around_a_spinful_andreev_level(level):
    gap, coupling, angle = 180, 2, 0.6
    (left, right, up, down), odd = fermions(4)
    joined = coupling * (left.T @ up + right.T @ (np.cos(angle) * up + np.sin(angle) * down))
    joined = joined + gap * up.T @ down.T
    h = level * (up.T @ up + down.T @ down) + joined + joined.T
    even_pair = np.linalg.eigvalsh(h[np.ix_(~odd, ~odd)])[:2]
    odd_pair = np.linalg.eigvalsh(h[np.ix_(odd, odd)])[:2]
    exact = np.append(even_pair, odd_pair)

    gate = Gate(lever_uev_per_mv=1, cross=(0,) * 4)
    hybrid = Hybrid(induced_gap_uev=gap, coupling_uev=coupling, spin_orbit_rad=angle)
    device = KitaevChain(spec=attrs.evolve(ANY, dots=2), gates=(gate,) * 3, hybrids=(hybrid,))
    energies, _, parities, _ = many_body(device.chain(np.array([[0, -level, 0]])))
    effective = np.append(energies[~parities], energies[parities])
    assert effective - effective[0] == pytest.approx(exact - exact[0], abs=3e-5)


def test_a_gate_moves_the_levels_up_to_two_places_away():
    gate = Gate(lever_uev_per_mv=10, offset_mv=1, cross=(0.01, 0.02, 0.03, 0.04))
    device = KitaevChain(spec=ANY, gates=(gate,) * 5)
    levels = device.levels_uev(np.array([[1, 1, 2, 1, 1], [2, 1, 1, 1, 1]]))
    expected = [[-0.4, -0.3, -10, -0.2, -0.1], [-10, -0.2, -0.1, 0, 0]]
    assert levels == pytest.approx(np.array(expected))


def test_shots_scatter_about_the_conductance_by_the_specs_noise():
    device = qassay.load("tasks", "kitaev-sweet-spot").draw(qassay.Streams.from_seed(1)).device
    gates = tuple(gate.offset_mv for gate in device.gates)
    job = Spectroscopy(gates_mv=(gates,), biases_uev=(0, 30), shots=4000)
    seen = simulate(device, job, 0, np.random.default_rng(0))["conductance_e2_h"]
    true = physics.conductance(device.chain(np.array([gates])), device.leads, np.array([0, 30]))
    assert seen.mean(axis=2) == pytest.approx(true, abs=6e-4)
    assert seen.std(axis=2) == pytest.approx(0.01, rel=0.05)
