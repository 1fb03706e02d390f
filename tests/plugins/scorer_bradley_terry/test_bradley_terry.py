import itertools
import math

import numpy as np
import pytest
from scipy import optimize, special

import qassay


def rank(trials, **options):
    return qassay.load("scorers", "bradley_terry", options=options).rank(trials)


def trial(task, agent, metric, direction="min", instance=""):
    return qassay.TrialResult(
        agent=agent,
        task=task,
        outcome="science" if metric is None else "pass",
        metric=metric,
        direction=direction,
        instance=instance,
    )


def test_the_aggregate_ratings_match_the_reference_values():
    results = {
        "r": {"a": [10, 12], "b": [12, None], "c": [None, None]},
        "s": {"a": [None], "b": [5], "c": [7]},
    }
    ranking = rank(
        [trial(t, a, m) for t, row in results.items() for a, ms in row.items() for m in ms]
    )
    ratings = {agent: rating.value for agent, rating in ranking.agents.items()}
    assert ratings == pytest.approx({"a": 1164.52, "b": 1029.10, "c": 823.90}, abs=0.005)
    assert list(ratings) == ["a", "b", "c"]
    assert all(rating.low < rating.value < rating.high for rating in ranking.agents.values())


def by_every_pair(trials, agents):
    """The method as it is published: list the pairs, and hand the likelihood to an optimizer."""
    wins = np.zeros((agents, agents))
    for one, other in itertools.permutations(trials, 2):
        if one.agent != other.agent and one.instance == other.instance and one.metric is not None:
            wins[int(one.agent), int(other.agent)] += (
                other.metric is None or one.metric > other.metric
            )

    def loss(theta):
        return -np.sum(wins * special.log_expit(theta[:, None] - theta)) + 0.25 * theta @ theta

    theta = optimize.minimize(loss, np.zeros(agents), tol=1e-9).x
    return 1000 + 400 / math.log(10) * (theta - theta.mean())


@pytest.mark.parametrize("seed", range(6))
def test_ratings_match_a_count_of_every_pair_with_ties_failures_and_instances(seed):
    rng = np.random.default_rng(seed)
    trials = [
        trial("r", str(agent), metric if rng.random() > 0.2 else None, "max", str(rng.integers(3)))
        for agent in range(5)
        for metric in (seed * agent + rng.integers(4, size=rng.integers(5, 30))).tolist()
    ]
    ranking = rank(trials, resamples=5)
    ratings = [ranking.agents[str(agent)].value for agent in range(5)]
    assert ratings == pytest.approx(by_every_pair(trials, 5), abs=0.01)
    assert rank(trials[::-1], resamples=5) == ranking


def test_the_interval_covers_the_rating_that_many_more_trials_give():
    rng = np.random.default_rng(0)

    def sample(size):
        draws = {"a": rng.normal(0, 1, size), "b": rng.normal(0.5, 1, size)}
        return [trial("r", agent, metric) for agent in draws for metric in draws[agent]]

    chance = special.ndtr(0.5 / math.sqrt(2))
    limit = 1000 + 200 * math.log10(chance / (1 - chance))
    intervals = [rank(sample(30), resamples=200).agents["a"] for _ in range(100)]
    assert 87 <= sum(rating.low <= limit <= rating.high for rating in intervals) <= 99


def test_an_agent_with_no_comparison_is_named_and_not_rated():
    trials = [trial("r", "a", 1), trial("r", "b", 2), trial("r", "c", 1, instance="other")]
    ranking = rank(trials)
    assert list(ranking.agents) == ["a", "b"]
    assert ranking.notes[0].endswith("c.")
    assert "no width" in ranking.notes[1]
    with pytest.raises(qassay.InputError, match="No two trials"):
        rank([trial("r", "a", None), trial("r", "b", None)])


def test_races_that_are_rated_together_get_the_ratings_that_each_gets_alone():
    rng = np.random.default_rng(0)
    races = {
        str(race): [
            trial(str(race), str(agent), int(metric), "max", str(rng.integers(2)))
            for agent in range(2 + race % 3)
            for metric in rng.integers(50, size=rng.integers(6, 10))
        ]
        for race in range(12)
    }
    by_task = rank([one for trials in races.values() for one in trials]).breakdowns["task"]
    for race, trials in races.items():
        agents = 2 + int(race) % 3
        ratings = [by_task[str(agent)][race].value for agent in range(agents)]
        assert ratings == pytest.approx(by_every_pair(trials, agents), abs=0.01)


def test_over_many_small_races_the_interval_covers_what_other_such_campaigns_give():
    rng = np.random.default_rng(0)

    def best():
        cells = itertools.product(range(60), range(5), range(3))
        trials = [trial(str(race), str(a), rng.normal(0.6 * a)) for race, a, _ in cells]
        return rank(trials, resamples=60).agents["0"]

    ratings = [best() for _ in range(20)]
    mean = np.mean([rating.value for rating in ratings])
    assert sum(rating.low < mean < rating.high for rating in ratings) >= 18


def test_a_small_race_gets_much_the_same_interval_from_any_number_of_resamples():
    metrics = {"a": (1, 2, 4), "b": (3, 5, 6)}
    trials = [trial("r", agent, metric) for agent in metrics for metric in metrics[agent]]
    ratings = [rank(trials, resamples=count).agents["a"] for count in (998, 999, 1000, 1001, 2000)]
    assert np.ptp([rating.high for rating in ratings]) < 15
    assert all(rating.low < rating.value < rating.high for rating in ratings)
