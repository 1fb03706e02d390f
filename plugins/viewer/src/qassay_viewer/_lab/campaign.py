"""The tabs of a campaign. Any other folder of trials is compared in the same way."""

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import attrs

import qassay
from qassay import InputError, QassayError, Ranking, TrialResult
from qassay_lab import CampaignPlan, StoredTrial, caveats, read_plan
from qassay_viewer._address import Address
from qassay_viewer._folder import require_ordinary, stamp
from qassay_viewer._lab import panels
from qassay_viewer._lab.export import to_csv
from qassay_viewer._lab.reading import Listed, read_trial_list
from qassay_viewer._page import Page
from qassay_viewer._site import Site
from qassay_viewer._tables import Cell, Row, Style, table
from qassay_viewer._wording import clipped

TABS = {"results": "Results", "trials": "Trials", "cost": "Cost"}
CSV = "csv"
MAX_RESAMPLES = 200
"""Of the ratings' bootstrap, in a campaign so large that the scorer's own number would be slow."""


@attrs.frozen
class Campaign:
    name: str
    plan: CampaignPlan | None
    trials: Sequence[Listed]
    problems: list[str]

    @functools.cached_property
    def stored(self) -> list[StoredTrial]:
        return [trial.stored for trial in self.trials if trial.stored]

    @functools.cached_property
    def counted(self) -> list[StoredTrial]:
        return [trial for trial in self.stored if trial.counts]

    @property
    def dollars(self) -> float:
        return sum(trial.verdict.usage.dollars for trial in self.stored)


def read_campaign(site: Site, at: str) -> Campaign:
    path, kind = site.folder.locate(at)
    contents = site.folder.contents(at)
    problems, file = list(contents.problems), path / "campaign.json"

    def read() -> CampaignPlan:
        require_ordinary(file)
        return read_plan(path)

    plan = site.attempt(file, stamp(file), read, problems) if kind == "campaign" else None
    trials = read_trial_list(site, contents.trials, problems)
    name = plan.name if plan else path.name if kind == "campaign" else f"Trials in {path.name}"
    return Campaign(name, plan, trials, problems)


def campaign_page(site: Site, here: Address) -> Page | str:
    campaign = read_campaign(site, here.at)
    if here.tab == CSV:
        return to_csv(campaign.trials)
    page = Page(
        template="campaign",
        title=campaign.name,
        tabs=TABS,
        tab=here.tab or "results",
        problems=campaign.problems,
        context={"campaign": campaign, "states": Counter(t.state for t in campaign.trials)},
    )
    match page.tab:
        case "results":
            return _results(page, site, campaign, here)
        case "trials":
            return page.showing("trials", trials=trials_table(campaign.trials, in_campaign=True))
        case "cost":
            return page.showing("cost", **_cost(site, campaign, here))
    raise InputError(f"A campaign has no tab {here.tab}.")


def trials_table(trials: Sequence[Listed], in_campaign: bool) -> dict[str, Any]:
    columns: dict[str, Style] = {"task": "name", "agent": "text", "outcome": "state"}
    columns |= {"repeat": "number"} if in_campaign else {"began (UTC)": "text"}
    columns |= {"race metric": "number", "spent": "dollars", "why": "prose", "kind": "hidden"}
    rows: list[Row] = []
    for trial in (
        trials if in_campaign else sorted(trials, key=lambda t: _named(t)[1], reverse=True)
    ):
        task, began = _named(trial)
        cells: list[Cell] = [
            task,
            "",
            trial.state,
            None if in_campaign else began,
            None,
            None,
            "",
            "",
        ]
        if stored := trial.stored:
            verdict, result = stored.verdict, stored.result
            failed = (f"{c.name}: {c.detail}" for c in verdict.checks if c.status == "failed")
            why = f"reviewed: {stored.reviews[-1].why}" if stored.reviews else next(failed, "")
            cells = [
                verdict.task,
                result.agent,
                trial.state,
                verdict.repeat if in_campaign else began,
            ]
            cells += [
                result.metric,
                verdict.usage.dollars or None,
                clipped(why, 200),
                _kind(result),
            ]
        rows.append((Address(trial.at).link(), cells))
    return table("trials", columns, rows)


def _named(trial: Listed) -> tuple[str, str]:
    """The task and the time in a trial's folder's name, unless someone has renamed it."""
    name = trial.at.rpartition("/")[2]
    if found := re.fullmatch(r"(.+)-(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)Z-\w+", name):
        return found[1], "{}-{}-{} {}:{}:{}".format(*found.groups()[1:])
    return name, ""


def by_interest(trials: Sequence[Listed]) -> list[str]:
    """Every trial, in turns: one of each task and outcome, then of each agent's, then the rest."""
    seen: Counter[tuple[str, ...]] = Counter()
    ranked = []
    for trial in trials:
        task, agent = (
            (trial.stored.verdict.task, trial.stored.contestant) if trial.stored else ("", "")
        )
        kinds = (task, trial.state, agent), (task, trial.state)
        ranked.append(([seen[kind] for kind in kinds], trial.at))
        seen.update(kinds)
    return [at for _, at in sorted(ranked)]


def _kind(result: TrialResult) -> str:
    if result.direction:
        return "race"
    return "infrastructure" if result.category == "infrastructure" else "pass-fail"


def _ranking(
    site: Site, at: str, scorer: str, results: Sequence[TrialResult]
) -> tuple[Ranking | None, str]:
    """The ranking, or why there is none."""

    def rank() -> tuple[Ranking | None, str]:
        is_large = scorer == "bradley_terry" and 100 < len(results) < 5000
        options = {"resamples": MAX_RESAMPLES} if is_large else {}
        try:
            return qassay.load("scorers", scorer, options=options).rank(results), ""
        except QassayError as error:
            return None, str(error)

    return site.remember((at, scorer), tuple(results), rank)


def _pass_fail(campaign: Campaign) -> list[TrialResult]:
    """Those that the pass rate is taken over: infrastructure tasks only if there are no others."""
    results = [trial.result for trial in campaign.counted if not trial.verdict.race]
    return [result for result in results if _kind(result) == "pass-fail"] or results


def _results(page: Page, site: Site, campaign: Campaign, here: Address) -> Page:
    scored = _pass_fail(campaign)
    raced = [trial.result for trial in campaign.counted if trial.verdict.race]
    rates, no_rates = None, "No trial of a pass-fail task has finished."
    ratings, no_ratings = None, "No trial of a race has finished."
    if scored:
        rates, no_rates = _ranking(site, here.at, "pass_rate", scored)
    if raced:
        ratings, no_ratings = _ranking(site, here.at, "bradley_terry", raced)
    agents = list(rates.agents) if rates else sorted({result.agent for result in scored})
    kind = _kind(scored[0]) if scored else ""
    notes = [note for ranking in (rates, ratings) if ranking for note in ranking.notes]
    if left_out := len(campaign.counted) - len(raced) - len(scored):
        notes.append(f"Trials of infrastructure tasks, left out of every panel: {left_out:,}.")
    return page.showing(
        "results",
        rates=rates,
        ratings=ratings,
        kind=kind,
        pass_rates=panels.pass_rates(rates, here, kind) if rates else no_rates,
        outcomes=panels.outcomes(scored, agents, here, kind) if scored else no_rates,
        elo=panels.ratings(ratings, here) if ratings else no_ratings,
        matrix=panels.matrix(scored, agents) if scored else None,
        notes=notes + caveats(campaign.stored),
    )


def _cost(site: Site, campaign: Campaign, here: Address) -> dict[str, Any]:
    by_agent = defaultdict(list)
    for trial in campaign.stored:
        by_agent[trial.contestant].append(trial)
    columns: dict[str, Style] = {"agent": "name", "trials": "number", "passes": "number"}
    columns |= {
        "spent": "dollars",
        "per trial": "dollars",
        "per pass": "dollars",
        "calls": "number",
    }
    columns |= {"tokens in": "number", "tokens out": "number", "budget used (%)": "number"}
    rows: list[Row] = []
    means = {}
    for agent, trials in sorted(by_agent.items()):
        usage = sum((trial.verdict.usage for trial in trials), qassay.Usage())
        passes = sum(trial.counts and trial.outcome == "pass" for trial in trials)
        means[agent] = usage.dollars / len(trials)
        money = usage.dollars, means[agent], usage.dollars / passes if passes else None
        shares = [share for trial in trials if (share := _budget_used(trial)) is not None]
        cells: list[Cell] = [agent, len(trials), passes, *money]
        cells += [usage.calls, usage.input_tokens, usage.output_tokens]
        cells.append(round(100 * sum(shares) / len(shares)) if shares else None)
        rows.append((here.link("trials", agent=agent), cells))
    scored = _pass_fail(campaign)
    rates = _ranking(site, here.at, "pass_rate", scored)[0] if scored else None
    value = panels.value_for_money(rates, means, here) if rates and campaign.dollars else None
    return {"costs": table("agents", columns, rows), "value": value}


def _budget_used(trial: StoredTrial) -> float | None:
    """Of the resource that it used most."""
    spent, budget = trial.verdict.spent, trial.verdict.budget
    return max(
        (spent.get(name, 0) / total for name, total in budget.items() if total), default=None
    )
