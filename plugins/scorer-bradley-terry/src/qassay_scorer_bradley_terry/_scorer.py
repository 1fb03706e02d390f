"""Ratings on each race, and their mean over the races."""

from collections import defaultdict
from collections.abc import Sequence

import attrs
import numpy as np

from qassay import Estimate, InputError, Ranking, TrialResult, setting
from qassay_scorer_bradley_terry._race import Race, Real

MAX_AGENTS = 500
WORK = 150_000_000
"""What the bootstrap may take by default: a few seconds."""


@attrs.frozen(kw_only=True)
class BradleyTerry:
    ridge: float = setting("λ, which keeps ratings finite.", default=0.5, min=1e-6, max=1e6)
    resamples: int | None = setting(
        "For the intervals. By default 1,000, or down to 40 for very many trials.",
        default=None,
        min=1,
        max=100_000,
    )

    def rank(self, trials: Sequence[TrialResult]) -> Ranking:
        races = _races(trials)
        agents = sorted({agent for race in races.values() for agent in race.agents})
        if len(agents) > MAX_AGENTS:
            raise InputError(f"There are {len(agents):,} agents; allowed: at most {MAX_AGENTS}.")
        work = sum(race.work for race in races.values())
        resamples = self.resamples or min(1000, max(40, WORK // work))
        rng = np.random.default_rng(0)
        drawn = rng.multinomial(len(races), np.ones(len(races)) / len(races), resamples)
        copies = np.vstack([np.ones(len(races)), drawn])

        weighted, weights = np.zeros((2, resamples + 1, len(agents)))
        by_task: dict[str, dict[str, Estimate]] = defaultdict(dict)
        for (task, race), times in zip(races.items(), copies.T, strict=True):
            ratings, comparisons = race.ratings(self.ridge, resamples, rng)
            columns = np.searchsorted(agents, race.agents)
            weighted[:, columns] += times[:, None] * comparisons * ratings
            weights[:, columns] += times[:, None] * comparisons
            method = f"95%, bootstrap over trials, {resamples} resamples"
            for agent, estimate in _estimates(race.agents, ratings, comparisons, method).items():
                by_task[agent][task] = estimate

        method = f"95%, bootstrap over races and their trials, {resamples} resamples"
        rated = _estimates(agents, weighted / weights.clip(min=1), weights, method)
        if not rated:
            raise InputError(
                "No two trials can be compared.",
                "That takes two agents on one instance of a race, with results that differ.",
            )
        games = {
            agent: {"comparisons": int(n)} for agent, n in zip(agents, weights[0], strict=True)
        }
        notes = []
        if unrated := ", ".join(agent for agent in agents if agent not in rated):
            notes.append(f"Not rated, for want of a comparison: {unrated}.")
        if any(rating.high - rating.low < 1e-6 for rating in rated.values()):
            notes.append("An interval of no width means only that every resample came out alike.")
        return Ranking(
            agents=dict(sorted(rated.items(), key=lambda entry: -entry[1].value)),
            columns=games,
            breakdowns={"task": by_task},
            details=games,
            notes=tuple(notes),
        )


def _races(trials: Sequence[TrialResult]) -> dict[str, Race]:
    by_task = defaultdict(list)
    for trial in trials:
        if trial.direction is not None:
            by_task[trial.task].append(trial)
    if not by_task:
        raise InputError("None of these trials is of a race.", "Rank them: --scorer pass_rate")
    return {task: Race(by_task[task]) for task in sorted(by_task)}


def _estimates(
    agents: Sequence[str], ratings: Real, comparisons: Real, method: str
) -> dict[str, Estimate]:
    """For each agent with a comparison. Row 0 holds the value, and the others its resamples."""
    estimates = {}
    for agent, values, counts in zip(agents, ratings.T, comparisons.T, strict=True):
        if counts[0]:
            low, high = np.quantile(values[counts > 0], [0.025, 0.975])
            estimates[agent] = Estimate(
                values[0], min(low, values[0]), max(high, values[0]), method
            )
    return estimates
