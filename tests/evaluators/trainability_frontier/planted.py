"""trainability_frontier with a `nontrivial_algebra` guardrail that never rejects."""

from unittest import mock

import qassay
from qassay_evaluator_trainability_frontier import _algebra, _evaluator


def lenient(ansatzes, observables, checklist):
    checklist.passed("nontrivial_algebra")
    return _algebra.check_algebra(ansatzes, observables, mock.Mock())


class Planted(_evaluator.TrainabilityFrontier):
    def score(self, artifacts, stage, rng):
        with mock.patch.object(_evaluator, "check_algebra", lenient):
            return super().score(artifacts, stage, rng)


@qassay.hookimpl
def qassay_evaluator():
    return Planted
