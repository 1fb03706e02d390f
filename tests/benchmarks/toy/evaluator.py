"""The cheapest evaluator: how near a point is to (3, 1)."""

import math

import attrs

import qassay


@attrs.frozen
class Config:
    pass


class Nearness(qassay.ProgramEvaluator):
    config_type = Config
    rubric = qassay.Rubric(
        goal="build() returns a point near (3, 1).",
        guardrails={},
        objectives={"distance": qassay.Objective("Distance from the target")},
        descriptors={"x": qassay.Descriptor(-4, 8), "y": qassay.Descriptor(-4, 8)},
    )

    def __init__(self, config):
        pass

    def score(self, artifacts, stage, rng):
        ((x, y),) = artifacts
        distance = math.dist((x, y), (3, 1))
        return qassay.Score(
            fitness=-distance,
            feasible=True,
            objectives={"distance": qassay.Estimate.exact(distance)},
            descriptors={"x": x, "y": y},
            checks=(),
        )


@qassay.hookimpl
def qassay_evaluator():
    return Nearness
