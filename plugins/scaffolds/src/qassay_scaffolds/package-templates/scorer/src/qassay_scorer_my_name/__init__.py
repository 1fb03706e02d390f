"""Ranks agents by the share of tasks that they pass every time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

import qassay
from qassay import Ranking, Scorer, TrialResult, setting


@attrs.frozen(kw_only=True)
class Reliability:
    """The fields are set by `qassay rank --option`."""

    z: float = setting("The interval's half-width, in deviations.", default=1.96, above=0, max=10)

    def rank(self, trials: Sequence[TrialResult]) -> Ranking:
        if not trials:
            raise qassay.InputError("There is no trial to rank.")
        failures: defaultdict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        for trial in trials:
            failures[trial.agent][trial.task] += trial.outcome != "pass"
        shares = {
            agent: qassay.wilson(list(tasks.values()).count(0), len(tasks), z=self.z)
            for agent, tasks in failures.items()
        }
        return Ranking(dict(sorted(shares.items(), key=lambda item: (-item[1].value, item[0]))))


@qassay.hookimpl
def qassay_scorer(options: Mapping[str, Any]) -> Scorer:
    return qassay.parse(Reliability, options)
