"""One race: who beat whom, and the ratings that this implies."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qassay import TrialResult

Real = NDArray[np.float64]
ELO_PER_LOGIT = 400 / math.log(10)


class Race:
    """The trials of one task. Two are compared if their agents differ and their instance does not.

    Arrays have a leading axis of resamples.
    """

    def __init__(self, trials: Sequence[TrialResult]) -> None:
        self.agents = sorted({trial.agent for trial in trials})
        number = {agent: index for index, agent in enumerate(self.agents)}
        # Sorted, so that the resamples do not depend on the order of a file's rows.
        rows = sorted((number[trial.agent], trial.instance, _badness(trial)) for trial in trials)
        self._agent = np.array([agent for agent, _, _ in rows])
        self._counts = np.bincount(self._agent)
        self._starts = np.cumsum(self._counts) - self._counts

        # A level is one result on one instance. They run from best to worst within each instance.
        levels = {key: index for index, key in enumerate(sorted({row[1:] for row in rows}))}
        last = {instance: index for (instance, _), index in levels.items()}
        self._levels = len(levels)
        self._level = np.array([levels[row[1:]] for row in rows])
        self._last_level = np.array([last[instance] for _, instance, _ in rows])

    @property
    def work(self) -> int:
        """Roughly, the numbers that one resample handles."""
        return len(self.agents) * (len(self._agent) + 10 * len(self.agents))

    def ratings(self, ridge: float, resamples: int, rng: np.random.Generator) -> tuple[Real, Real]:
        """Each agent's rating and comparisons: in row 0 for the trials, then for each resample."""
        wins = [self._wins(np.ones((1, len(self._agent))))]
        batch = max(1, 2_000_000 // self.work)
        for start in range(0, resamples, batch):
            wins.append(self._wins(self._resampled(min(batch, resamples - start), rng)))
        fits = [(_elo(_strengths(w, ridge)), (w + w.swapaxes(1, 2)).sum(axis=2)) for w in wins]
        return np.concatenate([elo for elo, _ in fits]), np.concatenate([n for _, n in fits])

    def _resampled(self, count: int, rng: np.random.Generator) -> Real:
        """How often each trial is drawn, when every agent's are drawn again from its own."""
        size = len(self._agent)
        drawn = self._starts[self._agent] + rng.integers(
            self._counts[self._agent], size=(count, size)
        )
        drawn += size * np.arange(count)[:, None]
        return np.bincount(drawn.ravel(), minlength=count * size).reshape(count, size).astype(float)

    def _wins(self, weights: Real) -> Real:
        """wins[r, i, j], from running totals, since the pairs themselves may number billions."""
        count, agents = len(weights), len(self.agents)
        cells = (np.arange(count)[:, None] * agents + self._agent) * self._levels + self._level
        at_level = np.bincount(cells.ravel(), weights.ravel(), count * agents * self._levels)
        up_to = at_level.reshape(count, agents, self._levels).cumsum(axis=2)
        beaten = up_to.take(self._last_level, axis=2) - up_to.take(self._level, axis=2)
        losses = np.add.reduceat(beaten * weights[:, None, :], self._starts, axis=2)
        return np.asarray(losses.swapaxes(1, 2) * (1 - np.eye(agents)))


def _badness(trial: TrialResult) -> float:
    if trial.outcome != "pass" or trial.metric is None:
        return math.inf  # all who fail the gate tie, and ties are left out
    return trial.metric if trial.direction == "min" else -trial.metric


def _strengths(wins: Real, ridge: float) -> Real:
    """The maximum of Σ w_ij ln σ(θ_i - θ_j) - (ridge / 2)|θ|², by Newton's method."""
    games, identity = wins + wins.swapaxes(1, 2), np.eye(wins.shape[1])
    theta = np.zeros(wins.shape[:2])
    for _ in range(200):
        chance = (1 + np.tanh((theta[:, :, None] - theta[:, None, :]) / 2)) / 2
        gradient = (wins - games * chance).sum(axis=2) - ridge * theta
        bend = games * chance * (1 - chance)
        hessian = (bend.sum(axis=2) + ridge)[:, :, None] * identity - bend
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        # The logistic's curvature changes by at most e per unit, which makes this length safe.
        theta += step * np.log1p(2 * longest + 1e-300) / (2 * longest + 1e-300)
        if longest.max() < 1e-6:
            break
    return theta


def _elo(theta: Real) -> Real:
    # The ridge makes the strengths sum to zero and leaves an agent with no comparison at zero, so
    # the mean over the rated agents is zero too.
    return 1000 + ELO_PER_LOGIT * theta
