"""The tabs of a search, and the page of one candidate."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import attrs

import qassay
from qassay import InputError
from qassay_discovery import RunFolder
from qassay_viewer._address import Address
from qassay_viewer._page import Page
from qassay_viewer._search import figures
from qassay_viewer._search.archive import archive_of
from qassay_viewer._search.conjectures import conjectures_tab, has_conjectures
from qassay_viewer._search.diagram import diagram_of
from qassay_viewer._search.reading import SEED, Row, Search, read_search
from qassay_viewer._search.source import difference, listing
from qassay_viewer._site import Site
from qassay_viewer._tables import Cell, Style, table
from qassay_viewer._wording import clipped

_TABS = {
    "": "Trajectory",
    "lineage": "Lineage",
    "archive": "Archive",
    "pareto": "Pareto front",
    "candidates": "Candidates",
    "guardrails": "Guardrails",
    "audits": "Audits",
    "conjectures": "Conjectures",
    "setup": "Setup",
}
_LIMITS = (
    "budget.max_evaluations",
    "search.generations",
    "search.early_stop_patience",
    "search.target_fitness",
    "budget.max_wall_minutes",
    "budget.max_llm_calls",
    "budget.max_dollars",
    "red_queen.max_audits",
)


def tabs_of(search: Search) -> dict[str, str]:
    return {k: label for k, label in _TABS.items() if k != "conjectures" or has_conjectures(search)}


def run_page(site: Site, here: Address) -> Page:
    search = read_search(site, here.at)
    limits = {key: search.setting(*key.split(".")) for key in _LIMITS}
    page = Page(
        template="run",
        title=search.name,
        subtitle=str(search.setting("description") or ""),
        state=search.state,
        tabs=tabs_of(search),
        tab=here.tab,
        problems=search.problems,
        context={"search": search, "run": search.run, "limits": limits},
    )
    if here.tab == "conjectures":
        return conjectures_tab(page, site, search)
    if here.tab not in _MAKERS:
        raise InputError(f"A search has no tab {here.tab}.")
    return _MAKERS[here.tab](page, search, here)


def _trajectory(page: Page, search: Search, here: Address) -> Page:
    champion = search.run.champion if search.run else None
    return page.showing(
        "trajectory",
        diagram=diagram_of(champion.evaluation.exports) if champion else None,
        fitness=figures.trajectory(search, here),
        objectives=figures.objective_trajectories(search, here),
        seed=search.rows.get(SEED),
        statuses=Counter(row.status for row in search.rows.values()).most_common(),
    )


def _lineage(page: Page, search: Search, here: Address) -> Page:
    line = _candidates("steps", search, search.ancestry(search.champion)[::-1], here)
    return page.showing("lineage", tree=figures.lineage(search, here), line=line)


def _archive(page: Page, search: Search, _: Address) -> Page:
    return page.showing("archive", archive=archive_of(search))


def _pareto(page: Page, search: Search, here: Address) -> Page:
    names = set(search.run.pareto_front if search.run else ())
    rows = [row for row in search.scored if row.id in names]
    front = _candidates("members", search, sorted(rows, key=lambda r: -(r.fitness or 0)), here)
    return page.showing("pareto", fronts=figures.pareto_fronts(search, here), front=front)


def _all(page: Page, search: Search, here: Address) -> Page:
    rows = list(search.rows.values())
    return page.showing("candidates", everyone=_candidates("candidates", search, rows, here))


def _guardrails(page: Page, search: Search, here: Address) -> Page:
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    for name in search.rubric.guardrails if search.rubric else ():
        tallies[name] = Counter()
    for checks, count in Counter(row.checks for row in search.rows.values()).items():
        for name, status in checks:
            tallies[name][status] += count
    if "program" in tallies:  # the host's own, which comes before any of the evaluator's
        tallies = {"program": tallies.pop("program"), **tallies}
    link = _linker(here)
    rejections = [
        (link(row), [row.id, row.status, _stopped_by(row), row.mutator, row.reason])
        for row in search.rows.values()
        if row.status in ("rejected", "failed", "invalid")
    ]
    columns: dict[str, Style] = {"candidate": "name", "status": "state", "stopped by": "text"}
    columns |= {"mutator": "text", "reason": "prose"}
    return page.showing(
        "guardrails", tallies=tallies, rejections=table("rejections", columns, rejections)
    )


def _stopped_by(row: Row) -> str:
    failed = (name for name, status in row.checks if status == "failed")
    return next(failed, "the edit" if row.status == "invalid" else "an error")


def _audits(page: Page, search: Search, here: Address) -> Page:
    rows, link = [], _linker(here)
    for row in search.rows.values():
        if audit := row.audit:
            doubts = [c for s in ("failed", "warning") for c in audit.checks if c.status == s]
            finding = clipped(f"{doubts[0].name}: {doubts[0].detail}", 300) if doubts else ""
            gap = audit.gap and round(audit.gap, 9)
            scores = audit.claimed_fitness, audit.audited_fitness, gap
            rows.append((link(row), [row.id, audit.verdict, *scores, finding]))
    columns: dict[str, Style] = {"candidate": "name", "verdict": "state", "evaluator": "number"}
    columns |= {"audit": "number", "gap": "number", "finding": "prose"}
    return page.showing(
        "audits",
        audits=table("audits", columns, rows),
        verdicts=Counter(row.audit.verdict for row in search.rows.values() if row.audit),
        statement=RunFolder(search.path).red_queen_statement() if search.run else None,
    )


def _setup(page: Page, search: Search, _: Address) -> Page:
    return page.showing("setup", config=qassay.to_yaml(search.run.config) if search.run else "")


def _candidate(page: Page, search: Search, here: Address) -> Page:
    if here.id not in search.rows:
        trouble = next((text for text in search.problems if f"/{here.id}." in text), None)
        raise InputError(trouble or f"This search has no candidate {here.id}.")
    folder, row = RunFolder(search.path), search.rows[here.id]
    candidate = folder.candidate(here.id)
    parent = folder.candidate(row.parent) if row.parent and row.parent in search.rows else None
    result = candidate.evaluation or candidate.screen
    before, after = (f"c-{row.number + step:04d}" for step in (-1, 1))
    return attrs.evolve(page, tab="candidates").showing(
        "candidate",
        candidate=candidate,
        row=row,
        result=result,
        parent=search.rows.get(row.parent or ""),
        children=[other.id for other in search.rows.values() if other.parent == here.id],
        neighbours=[name if name in search.rows else None for name in (before, after)],
        diagram=diagram_of(result.exports) if result else None,
        changes=difference(parent.program, candidate.program) if parent else None,
        program=listing(candidate.program),
    )


def _candidates(name: str, search: Search, rows: Sequence[Row], here: Address) -> dict[str, Any]:
    objectives = list(search.scored[0].objectives)[:4] if search.scored else []
    columns: dict[str, Style] = {"candidate": "name", "status": "state", "fitness": "number"}
    # The space keeps an objective that is named like another column apart from it.
    columns |= {f"{objective} ": "number" for objective in objectives}
    columns |= {"generation": "number", "island": "number", "parent": "text", "mutator": "text"}
    columns |= {"rationale": "prose"}

    def cells(row: Row) -> list[Cell]:
        values = (row.objectives[o].value if o in row.objectives else None for o in objectives)
        state = "champion" if row.id == search.champion else row.standing
        origin = row.generation, row.island, row.parent, row.mutator
        return [row.id, state, row.fitness, *values, *origin, row.rationale]

    link = _linker(here)
    return table(name, columns, [(link(row), cells(row)) for row in rows])


def _linker(here: Address) -> Callable[[Row], str]:
    start = here.link("candidate")
    return lambda row: f"{start}&id=c-{row.number:04d}"


_MAKERS: dict[str, Callable[[Page, Search, Address], Page]] = {
    "": _trajectory,
    "lineage": _lineage,
    "archive": _archive,
    "pareto": _pareto,
    "candidates": _all,
    "guardrails": _guardrails,
    "audits": _audits,
    "setup": _setup,
    "candidate": _candidate,
}
