"""How calls are grouped into tasks, with the test in the cluster's place."""

import functools
import operator
from concurrent.futures import BrokenExecutor, Future

import pytest

from qassay_executor_dask._batches import BATCH_S, Batches


class Cluster:
    """Runs its tasks only when told to, and says that each call took `seconds`."""

    def __init__(self, seconds):
        self.seconds, self.tasks, self.sizes = seconds, [], []
        self.batches = Batches(self.send, workers=2)

    def send(self, work):
        self.tasks.append((work, Future()))
        self.sizes.append(len(work.args[0]))
        return self.tasks[-1][1]

    def invert(self, numbers):
        return [self.batches.submit(functools.partial(operator.truediv, 1, n)) for n in numbers]

    def run(self):
        for work, future in iter(lambda: self.tasks.pop(0) if self.tasks else None, None):
            try:
                future.set_result([(value, self.seconds) for value, _ in work()])
            except ZeroDivisionError as error:
                future.set_exception(error)


def learnt(seconds):
    cluster = Cluster(seconds)
    cluster.invert([1, 2, 3])
    cluster.run()
    cluster.sizes.clear()
    return cluster


def test_short_calls_share_a_task_once_every_worker_has_one():
    cluster = learnt(BATCH_S / 5.5)
    futures = cluster.invert(range(1, 15))
    cluster.run()
    assert cluster.sizes == [1, 1, 5, 5, 2]
    assert [future.result(0) for future in futures] == [1 / n for n in range(1, 15)]


def test_long_calls_go_alone_and_wait_for_a_free_worker():
    cluster = learnt(2 * BATCH_S)
    cluster.invert(range(1, 7))
    assert cluster.sizes == [1, 1]
    cluster.run()
    assert cluster.sizes == [1] * 6


def test_an_error_belongs_to_its_own_call():
    cluster = learnt(BATCH_S / 100)
    *_, before, culprit, after = cluster.invert([1, 1, 2, 0, 4])
    cluster.run()
    assert (before.result(0), after.result(0)) == (0.5, 0.25)
    with pytest.raises(ZeroDivisionError):
        culprit.result(0)


def test_a_lost_task_is_reported_for_all_its_calls():
    cluster = learnt(BATCH_S / 2.5)
    futures = cluster.invert([1, 2, 3, 4, 5])
    cluster.tasks.pop(0)[1].set_result([(1.0, cluster.seconds)])
    cluster.tasks.pop()[1].set_exception(BrokenExecutor())
    cluster.run()
    lost = [isinstance(future.exception(0), BrokenExecutor) for future in futures]
    assert lost == [False, False, True, True, False]
