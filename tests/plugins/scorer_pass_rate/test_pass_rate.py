import numpy as np
import pytest
from scipy import stats

import qassay
from qassay import TrialResult


def scorer(**options):
    return qassay.load("scorers", "pass_rate", options=options)


def trials(agent, passes, **more):
    """`passes` has a row for each task and a column for each instance."""
    return [
        TrialResult(
            agent=agent,
            task=f"task-{task}",
            instance=str(instance),
            outcome="pass" if passed else "science",
            **more,
        )
        for task, row in enumerate(passes)
        for instance, passed in enumerate(row)
    ]


SEVEN_OF_NINE = [[1, 1, 1], [1, 1, 1], [1, 0, 0]]


def test_seven_of_nine_has_the_published_wilson_interval():
    ranking = scorer().rank(trials("a", SEVEN_OF_NINE))
    rate = ranking.agents["a"]
    assert (rate.value, rate.low, rate.high) == pytest.approx((7 / 9, 0.615629, 0.884371), abs=1e-6)
    assert ranking.details["a"]["consistency"] == 2 / 3
    wide = scorer(z=stats.norm.ppf(0.975)).rank(trials("a", SEVEN_OF_NINE)).agents["a"]
    assert (wide.low, wide.high) == pytest.approx(
        stats.binomtest(7, 9).proportion_ci(0.95, "wilson")
    )


def test_races_and_infrastructure_tasks_are_left_out_and_the_rest_is_broken_down():
    ranking = scorer().rank(
        trials("a", [[1, 0]], category="control", layers=("device", "gates"))
        + trials("a", [[], [1]], category="simulation", layers=("device",))
        + trials("a", [[], [], [1, 1]], category="infrastructure")
        + trials("a", [[], [], [], [1]], direction="min", metric=1.0)
    )
    values = {
        kind: {part: rate.value for part, rate in table["a"].items()}
        for kind, table in ranking.breakdowns.items()
    }
    assert values == {
        "task": {"task-0": 0.5, "task-1": 1},
        "category": {"control": 0.5, "simulation": 1},
        "layer": {"device": 2 / 3, "gates": 0.5},
        "outcome": {"pass": 2 / 3, "science": 1 / 3, "contract": 0, "no_submission": 0},
    }
    assert len(ranking.notes) == 2


def test_the_bootstrap_over_tasks_agrees_with_scipy():
    rng = np.random.default_rng(1)
    passes = rng.random((39, 3)) < rng.beta(0.4, 0.4, (39, 1))
    ours = scorer().rank(trials("a", passes)).details["a"]["over_tasks"]
    theirs = stats.bootstrap([passes.mean(axis=1)], np.mean, method="percentile", rng=rng)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval, abs=0.02)


def test_the_comparison_is_a_paired_t_test_over_tasks_on_the_instances_that_both_met():
    rng = np.random.default_rng(2)
    a, b = rng.random((12, 4)) < 0.7, rng.random((12, 3)) < 0.4
    comparison = scorer().compare(trials("a", a) + trials("b", b), "a", "b")
    test = stats.ttest_rel(a[:, :3].mean(axis=1), b.mean(axis=1))
    gap = comparison.difference
    assert (gap.low, gap.high) == pytest.approx(test.confidence_interval())
    assert (comparison.tasks, comparison.pairs) == (12, 36)
    standard_error = gap.value / test.statistic
    power = stats.nct.sf(stats.t.ppf(0.975, 11), 11, comparison.detectable / standard_error)
    assert power == pytest.approx(0.8, abs=0.03)


def test_two_tasks_won_once_each_do_not_tell_agents_apart():
    comparison = scorer().compare(trials("a", [[1], [1]]) + trials("b", [[0], [0]]), "a", "b")
    assert comparison.difference.low < 0
    assert comparison.detectable == 1


def test_equal_agents_are_told_apart_about_one_time_in_twenty():
    rng = np.random.default_rng(3)
    apart = 0
    for _ in range(400):
        a, b = rng.random((2, 39, 3)) < rng.beta(0.5, 0.5, (39, 1))
        gap = scorer().compare(trials("a", a) + trials("b", b), "a", "b").difference
        apart += not gap.low <= 0 <= gap.high
    assert 8 <= apart <= 34


def test_agents_that_never_differ_are_not_claimed_to_be_exactly_equal():
    comparison = scorer().compare(trials("a", [[1]] * 3) + trials("b", [[1]] * 3), "a", "b")
    assert comparison.difference.high > 0.5
    with pytest.raises(qassay.InputError, match="at least two"):
        scorer().compare(trials("a", [[1]]) + trials("b", [[0]]), "a", "b")
