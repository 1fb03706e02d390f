"""Ratings on each race, and their mean over the races."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import attrs
import numpy as np

from qassay import Estimate, InputError, Ranking, TrialResult, setting
from qassay_scorer_bradley_terry._race import BATCH, Race, Races, Real

MAX_AGENTS = 500
MAX_WORK = 25_000_000
"""Of one resample."""
WORK = 150_000_000
"""What the bootstrap may take by default: a few seconds."""


@attrs.frozen(kw_only=True)
class BradleyTerry:
    ridge: float = setting("λ, which keeps ratings finite.", default=0.5, min=1e-6, max=1e6)
    resamples: int | None = setting(
        "For the intervals. By default 1,000, or down to 40 for very many trials.",
        default=None,
        min=1,
        max=10_000,
    )

    def rank(self, trials: Sequence[TrialResult]) -> Ranking:
        races = _races(trials)
        agents = sorted({agent for race in races for agent in race.agents})
        if len(agents) > MAX_AGENTS:
            raise InputError(f"There are {len(agents):,} agents; allowed: at most {MAX_AGENTS}.")
        if (work := sum(race.work for race in races)) > MAX_WORK:
            raise InputError(
                f"Agents × (trials + 10 × agents) comes to {work:,} over these races; "
                f"allowed: at most {MAX_WORK:,}.",
                "Rate fewer agents or races at a time.",
            )
        resamples = self.resamples or min(1000, max(40, WORK // work))
        weighted, weights, by_task = self._sums(races, agents, resamples)
        method = f"95%, bias-corrected bootstrap over races and their trials, {resamples} resamples"
        estimates = _estimates(weighted / weights.clip(min=1), weights, method)
        rated = {agents[index]: estimate for index, estimate in estimates.items()}
        if not rated:
            raise InputError(
                "No two trials can be compared.",
                "That takes two agents on one instance of a race, with results that differ.",
            )
        facts = _facts(trials, dict(zip(agents, weights[0], strict=True)))
        columns: dict[str, dict[str, str | float]] = {
            agent: {
                "passed the gate": f"{own['passed']} of {own['trials']}",
                "comparisons": own["comparisons"],
            }
            for agent, own in facts.items()
        }
        notes = []
        if unrated := ", ".join(agent for agent in agents if agent not in rated):
            notes.append(f"Not rated, for want of a comparison: {unrated}.")
        if any(rating.high - rating.low < 1e-6 for rating in rated.values()):
            notes.append("An interval of no width means only that every resample came out alike.")
        return Ranking(
            agents=dict(sorted(rated.items(), key=lambda entry: -entry[1].value)),
            columns=columns,
            breakdowns={"task": by_task},
            details=facts,
            notes=tuple(notes),
        )

    def _sums(
        self, races: Sequence[Race], agents: Sequence[str], resamples: int
    ) -> tuple[Real, Real, dict[str, dict[str, Estimate]]]:
        """By resample and agent, comparisons × ratings and comparisons; and each race's ratings."""
        rng = np.random.default_rng(0)
        number = {agent: index for index, agent in enumerate(agents)}
        weighted, weights = np.zeros((2, resamples + 1, len(agents)))
        by_task: dict[str, dict[str, Estimate]] = defaultdict(dict)
        method = f"95%, bias-corrected bootstrap over trials, {resamples} resamples"
        # Each resample draws as many races as there are. The draws are shared out batch by batch.
        races_left, draws_left = len(races), np.full(resamples, len(races))
        for batch in _batches(races, resamples):
            draws = rng.binomial(draws_left, len(batch) / races_left)
            races_left, draws_left = races_left - len(batch), draws_left - draws
            drawn = rng.multinomial(draws, np.ones(len(batch)) / len(batch))
            copies = np.vstack([np.ones(len(batch)), drawn]).repeat(len(batch[0].agents), axis=1)

            entries = [(race.task, agent) for race in batch for agent in race.agents]
            ratings, comparisons = Races(batch).ratings(self.ridge, resamples, rng)
            columns = [number[agent] for _, agent in entries]
            np.add.at(weighted.T, columns, (copies * comparisons * ratings).T)
            np.add.at(weights.T, columns, (copies * comparisons).T)
            for index, estimate in _estimates(ratings, comparisons, method).items():
                task, agent = entries[index]
                by_task[agent][task] = estimate
        return weighted, weights, by_task


def _races(trials: Sequence[TrialResult]) -> list[Race]:
    by_task = defaultdict(list)
    for trial in trials:
        if trial.direction is not None:
            by_task[trial.task].append(trial)
    if not by_task:
        raise InputError("None of these trials is of a race.", "Rank them: --scorer pass_rate")
    return [Race.of(task, by_task[task]) for task in sorted(by_task)]


def _batches(races: Sequence[Race], resamples: int) -> Iterator[Sequence[Race]]:
    by_size = defaultdict(list)
    for race in races:
        by_size[len(race.agents)].append(race)
    for alike in by_size.values():
        step = max(1, 10 * BATCH // (resamples * max(race.work for race in alike)))
        yield from (alike[start : start + step] for start in range(0, len(alike), step))


def _estimates(ratings: Real, comparisons: Real, method: str) -> dict[int, Estimate]:
    """For each column with a comparison. Row 0 holds the value, and the others its resamples."""
    (rated,) = comparisons[0].nonzero()
    known = comparisons[:, rated] > 0
    ordered = np.sort(np.where(known, ratings[:, rated], np.inf), axis=0)
    # These are np.quantile's, of columns that differ in length.
    at = np.array([[0.025], [0.975]]) * (known.sum(axis=0) - 1)
    below, above = (np.take_along_axis(ordered, f(at).astype(int), 0) for f in (np.floor, np.ceil))
    low, high = below + at % 1 * (above - below)
    # Drawing a trial twice makes results more one-sided, which pushes resamples away from 1000.
    # That bias is taken from their mean: in a small race, their median jumps between few values.
    mean = np.mean(ratings[:, rated], axis=0, where=known)
    offsets = [np.zeros_like(mean), np.minimum(low - mean, 0), np.maximum(high - mean, 0)]
    rows = ratings[0, rated] + np.array(offsets)
    return {
        k: Estimate(x, a, b, method)
        for k, (x, a, b) in zip(rated.tolist(), rows.T.tolist(), strict=True)
    }


def _facts(trials: Sequence[TrialResult], games: Mapping[str, float]) -> dict[str, dict[str, int]]:
    facts = {agent: {"comparisons": int(n), "passed": 0, "trials": 0} for agent, n in games.items()}
    for trial in trials:
        if trial.direction is not None:
            facts[trial.agent]["passed"] += trial.outcome == "pass"
            facts[trial.agent]["trials"] += 1
    return facts
