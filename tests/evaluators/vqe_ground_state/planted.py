"""The evaluator with one rule disabled: it charges for no angle that is spelt out in gates."""

from unittest import mock

from qassay_evaluator_vqe_ground_state import _parameters
from qassay_evaluator_vqe_ground_state._evaluator import VqeGroundState


class Trusting(VqeGroundState):
    def score(self, artifacts, stage, rng):
        with mock.patch.object(_parameters, "_spelt_numbers", return_value=0):
            return super().score(artifacts, stage, rng)


def qassay_evaluator():
    return Trusting
