import json

import numpy as np
import pytest
import stim

import qassay
from qassay_evaluator_qec_memory._evaluator import Config, QecMemory
from qassay_kit_qec.export import export


@pytest.fixture
def evaluator():
    return lambda **config: QecMemory(qassay.parse(Config, config))


@pytest.fixture
def score(evaluator):
    """Scores a `build` function as a host would, without the sandbox."""

    def run(build, stage="full", seed=0, **config):
        scorer = evaluator(**{"shots": {"max": 1000}} | config)
        artifacts = [export(lambda call=call: build(*call)) for call in scorer.calls(stage)]
        return scorer.score(json.loads(json.dumps(artifacts)), stage, np.random.default_rng(seed))

    return run


@pytest.fixture
def rejection(score):
    """The check that fails a `build` function, having seen that it is the first to."""

    def run(build, **config):
        with pytest.raises(qassay.Rejected) as caught:
            score(build, **{"distances": [3]} | config)
        statuses = [check.status for check in caught.value.checks]
        place = statuses.index("failed")
        assert statuses == ["passed"] * place + ["failed"] + ["skipped"] * (9 - place)
        return caught.value.checks[place]

    return run


@pytest.fixture
def audit(evaluator, score):
    """The checks that fail or warn, and the audit's fitness. By default, of the true score."""

    def run(build, claimed=None, seed=1, **config):
        scorer = evaluator(**{"shots": {"max": 1000}} | config)
        auditor = scorer.auditor()
        artifacts = [{"stim": str(build(*call))} for call in scorer.calls("full")]
        calls = [wanted.call for wanted in auditor.further_calls()]
        further = [qassay.FurtherResult(call, {"stim": str(build(*call))}) for call in calls]
        claimed = claimed or score(build, **config)
        try:
            found = auditor.audit(artifacts, further, claimed, np.random.default_rng(seed))
        except qassay.Rejected as rejected:
            found = qassay.Findings(rejected.checks)
        doubts = {c.name: c.status for c in found.checks if c.status in ("failed", "warning")}
        return doubts, found.fitness

    return run


@pytest.fixture
def generated():
    def builder(task):
        return lambda d, rounds: stim.Circuit.generated(task, distance=d, rounds=rounds)

    return builder


@pytest.fixture
def repetition(generated):
    """Data on the even qubits, and ancillas on the odd ones."""
    return generated("repetition_code:memory")
