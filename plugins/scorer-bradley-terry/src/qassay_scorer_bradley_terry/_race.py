"""Races: who beat whom in each, and the ratings that this implies."""

import math
from collections.abc import Sequence

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import TrialResult

Real = NDArray[np.float64]
ELO_PER_LOGIT = 400 / math.log(10)
BATCH = 2_000_000
"""The numbers to handle at once."""


@attrs.frozen
class Race:
    """The trials of one task. Two are compared if they share an instance and not an agent."""

    task: str
    agents: Sequence[str]
    rows: Sequence[tuple[int, str, float]]
    """Each trial's agent, instance and badness."""

    @classmethod
    def of(cls, task: str, trials: Sequence[TrialResult]) -> "Race":
        agents = sorted({trial.agent for trial in trials})
        number = {agent: index for index, agent in enumerate(agents)}
        # Sorted, so that the resamples do not depend on the order of a file's rows.
        rows = sorted((number[trial.agent], trial.instance, _badness(trial)) for trial in trials)
        return cls(task, agents, rows)

    @property
    def work(self) -> int:
        """Roughly, the numbers that one resample handles."""
        return len(self.agents) * (len(self.rows) + 10 * len(self.agents))


class Races:
    """Races with equally many agents, which are rated together. Arrays lead with resamples."""

    def __init__(self, races: Sequence[Race]) -> None:
        self._agents = len(races[0].agents)
        self._work = sum(race.work for race in races)
        rows = [(agent, (k, *rest)) for k, race in enumerate(races) for agent, *rest in race.rows]
        self._agent = np.array([agent for agent, _ in rows])
        # An entry is one agent in one race.
        self._entry = self._agent + self._agents * np.array([result[0] for _, result in rows])
        self._counts = np.bincount(self._entry)
        self._starts = np.cumsum(self._counts) - self._counts

        # A level is one result on one instance. They run from best to worst within each instance.
        levels = {key: index for index, key in enumerate(sorted({result for _, result in rows}))}
        last = {result[:2]: index for result, index in levels.items()}
        self._levels = len(levels)
        self._level = np.array([levels[result] for _, result in rows])
        self._last_level = np.array([last[result[:2]] for _, result in rows])

    def ratings(self, ridge: float, resamples: int, rng: np.random.Generator) -> tuple[Real, Real]:
        """Each entry's rating and comparisons: in row 0 for the trials, then for each resample."""
        fits = [self._fit(np.ones((1, len(self._agent))), ridge)]
        batch = max(1, BATCH // self._work)
        for start in range(0, resamples, batch):
            fits.append(self._fit(self._resampled(min(batch, resamples - start), rng), ridge))
        return np.concatenate([elo for elo, _ in fits]), np.concatenate([n for _, n in fits])

    def _fit(self, weights: Real, ridge: float) -> tuple[Real, Real]:
        wins = np.ascontiguousarray(self._wins(weights))
        # Small races have few tables of wins, so most need no fit of their own.
        as_bytes = wins.reshape(len(wins), -1).view(f"V{wins[0].nbytes}")[:, 0]
        _, distinct, back = np.unique(as_bytes, return_index=True, return_inverse=True)
        elo = _elo(_strengths(wins[distinct], ridge))[back]
        games = wins.sum(axis=1) + wins.sum(axis=2)
        return elo.reshape(len(weights), -1), games.reshape(len(weights), -1)

    def _resampled(self, count: int, rng: np.random.Generator) -> Real:
        """How often each trial is drawn, when every entry's are drawn again from its own."""
        size = len(self._entry)
        drawn = self._starts[self._entry] + rng.integers(
            self._counts[self._entry], size=(count, size)
        )
        drawn += size * np.arange(count)[:, None]
        return np.bincount(drawn.ravel(), minlength=count * size).reshape(count, size).astype(float)

    def _wins(self, weights: Real) -> Real:
        """wins[resample and race, i, j], from running totals: the pairs may number billions."""
        count, agents = len(weights), self._agents
        cells = (np.arange(count)[:, None] * agents + self._agent) * self._levels + self._level
        at_level = np.bincount(cells.ravel(), weights.ravel(), count * agents * self._levels)
        up_to = at_level.reshape(count, agents, self._levels).cumsum(axis=2)
        del at_level
        beaten = up_to.take(self._last_level, axis=2)
        beaten -= up_to.take(self._level, axis=2)
        beaten *= weights[:, None, :]
        losses = np.add.reduceat(beaten, self._starts, axis=2)
        return np.asarray(losses.swapaxes(1, 2).reshape(-1, agents, agents) * (1 - np.eye(agents)))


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
