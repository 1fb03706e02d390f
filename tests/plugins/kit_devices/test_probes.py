"""The probe that the hidden Hamiltonian and the hidden Lindbladian share."""

import math

import attrs
import numpy as np
import pytest

import qassay
from qassay_kit_devices import probes


@attrs.frozen(kw_only=True)
class Probe(probes.BaseProbe):
    """A probe of two qubits."""

    qubits = 2

    state: str | tuple[tuple[float, ...], ...] = probes.state_setting(2)
    time_us: float = qassay.setting("How long.", min=0, max=10)
    observable: str = probes.observable_setting(2)


def probe(**changes):
    return qassay.parse(Probe, {"state": "0+", "time_us": 1.5, "observable": "X0", **changes})


def test_a_probe_is_read_in_any_letter_case():
    parsed = probe(state="1R", observable="y1 X0")
    assert parsed.angles_rad == ((math.pi, 0), (math.pi / 2, math.pi / 2))
    assert parsed.paulis == [(1, "Y"), (0, "X")]


@pytest.mark.parametrize("change", [{"state": "0"}, {"state": [[0, 0]]}, {"observable": "X2"}])
def test_a_probe_is_held_to_its_own_number_of_qubits(change):
    with pytest.raises(qassay.Invalid, match=next(iter(change))):
        probe(**change)


def test_a_chain_has_three_terms_a_qubit_and_nine_a_bond():
    terms = probes.chain_terms(4)
    assert len(set(terms)) == len(terms) == 3 * 4 + 9 * 3
    assert "Z2Y3" in terms


def test_time_is_charged_once_a_probe_and_limited():
    assert probes.probe_cost([probe()] * 2, 100, most_us=3).resources == {
        "probes": 2,
        "evolution_us": 3,
    }
    with pytest.raises(qassay.Invalid, match="too large for one job"):
        probes.probe_cost([probe()] * 3, 100, most_us=3)


def test_outcomes_are_signs_with_the_given_means():
    means = np.array([-1, 0.4, 1])
    outcome = probes.probe_record(means, 10_000, np.random.default_rng(0))["outcome"]
    assert set(outcome.flat) == {-1, 1}
    assert outcome.mean(axis=1) == pytest.approx(means, abs=0.03)
