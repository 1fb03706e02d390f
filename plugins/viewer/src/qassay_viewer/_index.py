"""The folder's own page: its searches, campaigns and trials."""

from qassay_viewer._address import Address
from qassay_viewer._lab.campaign import campaign_page, read_campaign, trials_table
from qassay_viewer._lab.reading import read_trial_list
from qassay_viewer._page import Page
from qassay_viewer._search.form import form_page
from qassay_viewer._search.reading import read_summary
from qassay_viewer._site import Site
from qassay_viewer._tables import Row, Style, table

_RUN_COLUMNS: dict[str, Style] = {
    "search": "name",
    "status": "state",
    "evaluator": "text",
    "mutator": "text",
    "evaluations": "number",
    "champion": "text",
    "fitness": "number",
    "folder": "text",
}
_CAMPAIGN_COLUMNS: dict[str, Style] = {
    "campaign": "name",
    "agents": "number",
    "tasks": "number",
    "trials that count": "number",
    "planned": "number",
    "spent": "dollars",
}


def index_page(site: Site, address: Address) -> Page | str:
    if address.tab == "new" and site.live:
        return form_page(site, address)
    if address.tab:
        return campaign_page(site, address)
    contents = site.folder.contents(address.at)
    problems = list(contents.problems)
    runs = sorted(contents.runs, key=lambda at: at.rpartition("/")[2], reverse=True)
    trials = read_trial_list(site, contents.trials, problems)
    context = {
        "runs": table("searches", _RUN_COLUMNS, [_run(site, at, problems) for at in runs]),
        "campaigns": table(
            "campaigns", _CAMPAIGN_COLUMNS, [_campaign(site, at) for at in contents.campaigns]
        ),
        "trials": trials_table(trials, in_campaign=False),
    }
    title = (site.folder.root / address.at).name or "/"
    return Page(template="index", title=title, problems=problems, context=context)


def _run(site: Site, at: str, problems: list[str]) -> Row:
    summary = read_summary(site, at, problems)
    run = summary.run
    champion = run.champion if run else None
    return Address(at).link(), [
        summary.name,
        summary.state,
        run.evaluator.kind if run else "",
        summary.setting("mutator", "kind"),
        run.evaluations if run else None,
        champion.id if champion else "",
        champion.evaluation.fitness if champion else None,
        at.rpartition("/")[2],
    ]


def _campaign(site: Site, at: str) -> Row:
    campaign = read_campaign(site, at)
    plan = campaign.plan
    return Address(at).link(), [
        campaign.name,
        len(plan.agents) if plan else None,
        len(plan.tasks) if plan else None,
        len(campaign.counted),
        plan.trials if plan else None,
        campaign.dollars,
    ]
