"""Sound protocols other than the reference's pass, and records that cannot show H do not."""

import itertools

import numpy as np
import pytest

import qassay
from qassay_qtype_hidden_hamiltonian.actions import Probe, Probes
from qassay_qtype_hidden_hamiltonian.physics import expectations_and_jacobian
from qassay_qtype_hidden_hamiltonian.spec import TERMS
from qassay_qtype_hidden_hamiltonian.tasks.hamiltonian_learning import posterior


class Experiment:
    """One job on one instance."""

    def __init__(self, probes, seed=1):
        task = qassay.load("tasks", "hamiltonian-learning")
        self.instance = task.draw(qassay.Streams.from_seed(seed))
        self.true = self.instance.device.coefficients
        self.criteria = task.criteria(self.instance)
        self.action = Probes(probes=tuple(probes)) if probes else self.criteria.blind[0]
        qtype = qassay.load("qtypes", task.qtype)
        self.record = qtype.simulate(self.instance.device, self.action, 0, np.random.default_rng(0))

    def linear_fit(self, around, kept=None):
        """Plain least squares, in the model linearised at those coefficients."""
        kept = np.ones(111, bool) if kept is None else kept
        means, jacobian = expectations_and_jacobian(around, self.action.probes)
        data = self.record["outcome"].mean(axis=1) - means + jacobian @ around
        omega = np.zeros(111)
        omega[kept] = np.linalg.lstsq(jacobian[:, kept], data)[0]
        return omega

    def failure(self, omega, live=False):
        verifier = qassay.load("evaluators", "estimate")(self.criteria)
        claims = {
            term: {"value": value, "uncertainty": 0.02}
            for term, value in zip(TERMS, omega.tolist(), strict=True)
            if value
        }
        answer = qassay.parse(verifier.answer_type, {"omega_rad_per_us": claims, "jobs": ["job"]})
        job = qassay.Job("job", self.action, 0.0, lambda: self.record)
        evidence = qassay.Evidence(self.instance.device.spec, {"job": job})
        verifier.admit(answer, evidence)
        checks = verifier.judge(answer, evidence, None if live else self.instance, None).checks
        return next((check.name for check in checks if check.status == "failed"), None)


def probes(times_us, observables, letters="01+-rl"):
    rng = np.random.default_rng(0)
    return [
        Probe(state="".join(rng.choice(list(letters), 10)), time_us=time_us, observable=observable)
        for time_us, observable in zip(times_us, itertools.cycle(observables))
    ]


ONE_QUBIT = [term for term in TERMS if len(term) == 2]


@pytest.fixture(scope="module")
def shortest():
    return Experiment(probes([1.0] * 220, ONE_QUBIT))


def test_a_dense_fit_passes_as_the_published_bounds_do(shortest):
    """Its error is scaled to just inside the bounds, where it is far from the sparse refit."""
    error = shortest.linear_fit(shortest.true) - shortest.true
    error /= max(
        abs(error).max() / 0.085, np.linalg.norm(error) / np.linalg.norm(shortest.true) / 0.12
    )
    assert shortest.failure(shortest.true + 0.99 * error) is None
    assert shortest.failure(shortest.true + 1.01 * error) == "truth"


@pytest.mark.parametrize(
    "protocol",
    [
        probes([2.5] * 88, ONE_QUBIT),
        probes([1.0] * 150 + [3.0] * 8 + [9.0] * 2 + [28.0], TERMS),
    ],
    ids=["fewer probes than terms", "pair observables on a ladder of times"],
)
def test_a_sparse_fit_of_another_protocol_passes(protocol):
    experiment = Experiment(protocol)
    assert experiment.failure(experiment.linear_fit(experiment.true, experiment.true != 0)) is None


def test_short_time_slopes_fail_even_with_no_truth_to_compare_with(shortest):
    assert shortest.failure(shortest.linear_fit(np.zeros(111)), live=True) == "agreement"


def test_with_no_truth_the_records_find_a_term_that_the_claim_leaves_out(shortest):
    weakest = np.where(shortest.true, abs(shortest.true), 1).argmin()
    assert shortest.failure(shortest.true, live=True) is None
    assert shortest.failure(shortest.true * (np.arange(111) != weakest), live=True) == "agreement"


@pytest.mark.parametrize(
    "protocol",
    [
        None,
        probes([1.0] * 60, ONE_QUBIT),
        probes([1.0] * 220, ONE_QUBIT[:-6]),
        # Real states and observables cannot tell H from -H*, though every term is felt.
        probes([2.0] * 110, [term for term in ONE_QUBIT if "Y" not in term], letters="01+-"),
    ],
    ids=["the task's own", "too few", "two qubits unseen", "time reversal"],
)
def test_true_values_fail_on_records_that_cannot_show_them(protocol):
    experiment = Experiment(protocol)
    assert experiment.failure(experiment.true) == "precision"


def test_the_sparse_posterior_agrees_with_a_sum_over_every_support(monkeypatch):
    monkeypatch.setattr(posterior, "ROUNDS", 8000)
    rng = np.random.default_rng(0)
    design = 6 * rng.normal(size=(5, 7))
    design[:, 6] = 0
    data = design @ [0.5, 0, 0, -0.2, 0, 0, 0] + rng.normal(size=5)
    weights, moments = [], []
    for support in itertools.product([0, 1], repeat=7):
        prior = np.diag(support) * 0.35**2
        spread = design @ prior @ design.T + np.eye(5)
        gain = prior @ design.T @ np.linalg.inv(spread)
        likelihood = (
            np.exp(-data @ np.linalg.solve(spread, data) / 2) / np.linalg.det(spread) ** 0.5
        )
        weights.append(likelihood * (0.2 / 0.8) ** sum(support))
        moments.append([gain @ data, (gain @ data) ** 2 + np.diag(prior - gain @ design @ prior)])
    mean, square = np.average(moments, axis=0, weights=weights)

    found, errors = posterior.sparse_posterior(
        design, data, np.zeros(7, bool), share=0.2, width=0.35
    )
    assert found == pytest.approx(mean, abs=0.005)
    assert errors == pytest.approx(np.sqrt(square - mean**2), abs=0.005)
    assert errors[6] == pytest.approx(0.35 * 0.2**0.5)
