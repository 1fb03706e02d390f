"""A bad task: its coin is always the one on the datasheet."""

import attrs
import toy_coin

import qassay
from toy_tasks import bet


def draw(streams):
    return attrs.evolve(toy_coin.draw(streams), device=toy_coin.Device(bias=0.1))


@qassay.hookimpl
def qassay_task():
    return attrs.evolve(bet.TASK, draw=draw)
