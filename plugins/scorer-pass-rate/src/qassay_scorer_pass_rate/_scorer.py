"""Pass rates on the pass-fail tasks, whole and in parts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from qassay import Comparison, Estimate, InputError, Ranking, TrialResult, setting, wilson
from qassay_scorer_pass_rate._comparison import compare

OUTCOMES = ("pass", "science", "contract", "no_submission")
RESAMPLES = 2000
MAX_AGENTS = 500
PARTS: dict[str, Callable[[TrialResult], Iterable[str]]] = {
    "task": lambda trial: [trial.task],
    "category": lambda trial: [trial.category] if trial.category else [],
    "layer": lambda trial: trial.layers,
}


@attrs.frozen(kw_only=True)
class PassRate:
    z: float = setting("Of Wilson's interval: 1 is 68%, 1.96 is 95%.", default=1.0, above=0, max=10)

    def rank(self, trials: Sequence[TrialResult]) -> Ranking:
        scored, notes = _scored(trials)
        by_agent = defaultdict(list)
        for trial in scored:
            by_agent[trial.agent].append(trial)
        if len(by_agent) > MAX_AGENTS:
            raise InputError(f"There are {len(by_agent):,} agents; allowed: at most {MAX_AGENTS}.")
        details = {agent: _details(own) for agent, own in by_agent.items()}
        rates = {agent: wilson(d["passed"], d["trials"], z=self.z) for agent, d in details.items()}
        breakdowns = {
            part: {agent: self._rates(own, parts_of) for agent, own in by_agent.items()}
            for part, parts_of in PARTS.items()
        }
        breakdowns["outcome"] = {agent: self._shares(own) for agent, own in by_agent.items()}
        if len({frozenset(tasks) for tasks in breakdowns["task"].values()}) > 1:
            notes.append("The agents did not all meet the same tasks; --compare uses those shared.")
        spreads = (own["over_tasks"] for own in details.values())
        if any(spread and spread.low == spread.high for spread in spreads):
            notes.append("An interval over tasks has no width when each task gave the same rate.")
        return Ranking(
            agents=dict(sorted(rates.items(), key=lambda entry: (-entry[1].value, entry[0]))),
            columns={agent: _columns(details[agent]) for agent in details},
            breakdowns=breakdowns,
            details=details,
            notes=tuple(notes),
        )

    def compare(self, trials: Sequence[TrialResult], first: str, second: str) -> Comparison:
        return compare(_scored(trials)[0], first, second)

    def _rates(
        self, trials: Sequence[TrialResult], parts_of: Callable[[TrialResult], Iterable[str]]
    ) -> dict[str, Estimate]:
        return {part: wilson(k, n, z=self.z) for part, (k, n) in _tally(trials, parts_of).items()}

    def _shares(self, trials: Sequence[TrialResult]) -> dict[str, Estimate]:
        counts: Counter[str] = Counter(trial.outcome for trial in trials)
        return {outcome: wilson(counts[outcome], len(trials), z=self.z) for outcome in OUTCOMES}


def _scored(trials: Sequence[TrialResult]) -> tuple[list[TrialResult], list[str]]:
    pass_fail = [trial for trial in trials if trial.direction is None]
    if not pass_fail:
        raise InputError("These trials are all of races.", "Rate them: --scorer bradley_terry")
    notes = []
    if races := len(trials) - len(pass_fail):
        notes.append(f"Trials of races, left to --scorer bradley_terry: {races:,}.")
    science = [trial for trial in pass_fail if trial.category != "infrastructure"]
    if not science:
        return pass_fail, [*notes, "These are infrastructure tasks, so this is no science score."]
    if checks := len(pass_fail) - len(science):
        tasks = sorted({trial.task for trial in pass_fail if trial.category == "infrastructure"})
        names = ", ".join(tasks[:5])
        notes.append(
            f"Trials of infrastructure tasks, left out of the score: {checks:,} ({names})."
        )
    return science, notes


def _tally(
    trials: Sequence[TrialResult], parts_of: Callable[[TrialResult], Iterable[str]]
) -> dict[str, list[int]]:
    """Passes and trials, by part."""
    counts: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for trial in trials:
        for part in parts_of(trial):
            counts[part][0] += trial.outcome == "pass"
            counts[part][1] += 1
    return dict(sorted(counts.items()))


def _details(trials: Sequence[TrialResult]) -> dict[str, Any]:
    tasks = np.array(list(_tally(trials, PARTS["task"]).values()))
    passes, counts = tasks.T
    solved, always = int(np.sum(passes > 0)), int(np.sum(passes == counts))
    return {
        "passed": int(passes.sum()),
        "trials": len(trials),
        "tasks": len(tasks),
        "solved": solved,
        "solved_every_time": always,
        "consistency": always / solved if solved else None,
        "over_tasks": _over_tasks(tasks) if len(tasks) > 1 else None,
    }


def _over_tasks(tasks: np.typing.NDArray[np.int64]) -> Estimate:
    """The pass rate, with the uncertainty that comes from the choice of tasks."""
    # Tasks with equal tallies are alike, so the cost does not grow with their number.
    tallies, copies = np.unique(tasks, axis=0, return_counts=True)
    draws = np.random.default_rng(0).multinomial(len(tasks), copies / len(tasks), RESAMPLES)
    passes, counts = (draws @ tallies).T
    low, high = np.quantile(passes / counts, [0.025, 0.975])
    rate = tasks[:, 0].sum() / tasks[:, 1].sum()
    return Estimate(rate, low, high, f"95%, bootstrap over tasks, {RESAMPLES} resamples")


def _columns(details: dict[str, Any]) -> dict[str, str]:
    spread = details["over_tasks"]
    return {
        "passed": f"{details['passed']} of {details['trials']}",
        "95% over tasks": f"[{spread.low:.3f}, {spread.high:.3f}]" if spread else "-",
        "tasks solved": f"{details['solved']} of {details['tasks']}",
        "in every repeat": f"{details['solved_every_time']} of {details['solved']}",
    }
