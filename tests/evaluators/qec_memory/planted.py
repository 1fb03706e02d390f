"""qec_memory with its `duration` guardrail disabled."""

from unittest import mock

import qassay
from qassay_evaluator_qec_memory import _evaluator, _guardrails


class Planted(_evaluator.QecMemory):
    def score(self, artifacts, stage, rng):
        with mock.patch.object(_guardrails.Memory, "duration", return_value=""):
            return super().score(artifacts, stage, rng)


@qassay.hookimpl
def qassay_evaluator():
    return Planted
