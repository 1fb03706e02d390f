"""A fresh_replay task: choose the stake that makes bets on the coin fair."""

from pathlib import Path

import attrs
import toy_coin

import qassay
from qassay_evaluator_fresh_replay import Criteria, ReplayFailed

TOSSES = 50_000


@attrs.frozen(kw_only=True)
class Answer:
    stakes: tuple[float, ...] = qassay.setting("Used in turn.", min=0, max=1, items=(1, 10))


def prepare(spec, answer):
    if answer.stakes != tuple(sorted(answer.stakes)):
        raise qassay.Invalid("must not fall", "stakes")
    return sum(answer.stakes) / len(answer.stakes)


def replay(stake, instance, rng, scale):
    if stake == 0:
        raise ReplayFailed("nobody takes a bet with no stake")
    tosses = scale * TOSSES
    won = qassay.wilson(rng.binomial(tosses, instance.device.bias), tosses)
    return {"gain": qassay.Estimate(won.value - stake, won.low - stake, won.high - stake, "Wilson")}


CRITERIA = Criteria(
    answer_type=Answer,
    prepare=prepare,
    replay=replay,
    limits=(qassay.Limit(metric="gain", at_least=-0.01, at_most=0.01),),
)
TASK = attrs.evolve(
    toy_coin.TASK,
    archetype="fresh_replay",
    folder=Path(__file__).parent,
    naive_fails="gain",
    criteria=lambda instance: CRITERIA,
    nominal=lambda instance: attrs.evolve(instance, device=toy_coin.Device(bias=0.1)),
)


@qassay.hookimpl
def qassay_task():
    return TASK
