"""A held_out task: predict the chance that a run of tosses is all heads, and all tails."""

import attrs
import numpy as np
import toy_coin

import qassay
from qassay_evaluator_held_out import Criteria, hold_out


def draw(streams):
    lengths = streams.rng("lengths").integers(1, 4, size=3).tolist()
    return hold_out(toy_coin.draw(streams), lengths, streams)


def score(predictions, instance):
    bias = instance.device.bias
    exact = [[bias**length, (1 - bias) ** length] for length in instance.withheld["inputs"]]
    return {"largest_error": qassay.Estimate.exact(np.abs(predictions - exact).max())}


def criteria(instance):
    return Criteria(
        instance=instance,
        help="All heads, then all tails.",
        outputs=2,
        between=(0, 1),
        score=score,
        limits=(qassay.Limit(metric="largest_error", at_most=0.01),),
    )


@qassay.hookimpl
def qassay_task():
    return attrs.evolve(toy_coin.TASK, archetype="held_out", draw=draw, criteria=criteria)
