"""The tabs of a trial, and the page of one job."""

import functools
import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from qassay import Check, InputError
from qassay_lab import History, TrialFolder
from qassay_viewer._address import Address
from qassay_viewer._figures import Figure
from qassay_viewer._folder import Stamp, stamp
from qassay_viewer._lab.reading import read_stored
from qassay_viewer._lab.records import plots_of
from qassay_viewer._lab.timeline import timeline
from qassay_viewer._page import Page
from qassay_viewer._site import Site
from qassay_viewer._tables import Style, table
from qassay_viewer._wording import words

TABS = {
    "": "Verdict",
    "jobs": "Jobs",
    "task": "Task",
    "notebook": "Notebook",
    "transcript": "Transcript",
    "hidden": "Hidden values",
}
TRANSCRIPT_BYTES = {True: 2**21, False: 2**17}
"""Live, and in a report."""
_NO_RECORD: dict[str, Any] = {"plots": [], "values": {}}


def trial_page(site: Site, here: Address) -> Page:
    path = site.folder.root / here.at
    history = _history(path, _version(path))
    stored = read_stored(site, here.at, [])
    verdict = stored.verdict if stored else None
    checks = verdict.checks if verdict else ()
    page = Page(
        template=here.tab or "verdict",
        title=verdict.task if verdict else history.task or path.name,
        subtitle=f"by {stored.contestant if stored else history.agent or 'an unknown agent'}",
        state=stored.outcome if stored else "damaged" if history.problems else "unfinished",
        parents=_campaign_of(site, here.at),
        tabs=TABS,
        tab=here.tab,
        problems=history.problems,
        context={"history": history, "stored": stored, "verdict": verdict},
    )
    match here.tab:
        case "":
            is_silent = verdict is not None and verdict.outcome == "no_submission"
            return page.showing(
                "verdict",
                timeline=timeline(history, checks, here),
                spent=_spent(history),
                last_words=site.folder.relative(_last_words(path)) if is_silent else "",
                evidence=_first_evidence(path, _cited(history, checks)),
            )
        case "jobs":
            events = [event for event in history.events if event.kind != "note"]
            spending, jobs = timeline(history, checks, here), _jobs(history, checks, here)
            return page.showing("jobs", timeline=spending, jobs=jobs, events=events)
        case "job":
            return _job_page(page, path, history, checks, here.id)
        case "transcript":
            text = TrialFolder(path).transcript(TRANSCRIPT_BYTES[site.live])
            return page.showing(
                "transcript", text=text if site.live else site.folder.relative(text)
            )
        case "task" | "notebook" | "hidden":
            return page
    raise InputError(f"A trial has no tab {here.tab}.")


def jobs_by_interest(site: Site, at: str) -> list[str]:
    """Every job, with those behind a failed check first, then those behind any check."""
    path = site.folder.root / at
    history, stored = _history(path, _version(path)), read_stored(site, at, [])
    cited = _cited(history, stored.verdict.checks if stored else ())
    return list(dict.fromkeys([*cited, *history.jobs]))


def _cited(history: History, checks: Sequence[Check]) -> list[str]:
    ordered = sorted(checks, key=lambda check: check.status != "failed")
    return [job for check in ordered for job in check.jobs if job in history.jobs]


def _first_evidence(path: Path, cited: Sequence[str]) -> list[Figure]:
    """What the most telling job recorded."""
    try:
        plots = _shown_record(path, cited[0])["plots"][:2] if cited else []
    except InputError:
        return []  # the job's own page says why
    return [plot | {"title": f"{cited[0]}: {plot['title']}"} for plot in plots]


def _version(path: Path) -> tuple[Stamp, ...]:
    return tuple(stamp(path / name) for name in ("evidence.jsonl", "verdict.json", "instance.json"))


@functools.lru_cache(maxsize=4)
def _history(path: Path, _version: object) -> History:
    return TrialFolder(path).history()


def _campaign_of(site: Site, at: str) -> list[tuple[str, str]]:
    names = at.split("/")
    for depth in range(len(names) - 1, 0, -1):
        if site.folder.locate(above := "/".join(names[:depth]))[1] == "campaign":
            return [(names[depth - 1], Address(above).link("trials"))]
    return []


def _last_words(path: Path) -> str:
    """They often say why no answer came."""
    try:
        return "\n".join(TrialFolder(path).transcript(2000).rstrip().splitlines()[-3:])[-600:]
    except InputError:
        return ""  # the transcript's own tab says why


def _spent(history: History) -> Counter[str]:
    spent: Counter[str] = Counter()
    for job in history.jobs.values():
        spent.update(job.cost)
    return spent


def _jobs(history: History, checks: Sequence[Check], here: Address) -> dict[str, Any]:
    resources = [name for name in _spent(history) if name != "jobs"]
    columns: dict[str, Style] = {"job": "name", "status": "state", "action": "text"}
    # The space keeps a resource that is named like another column apart from it.
    columns |= {f"{words(name)} ": "number" for name in resources}
    columns |= {"lab clock (s)": "number", "cited": "text", "request": "prose"}
    cited = {job for check in checks for job in check.jobs}
    rows = []
    for name, job in history.jobs.items():
        status = "done" if job.record else "failed" if job.failure else "pending"
        costs = (job.cost.get(resource) for resource in resources)
        about = job.failure or _request(job.arguments)
        cells = [name, status, job.action, *costs, job.clock_s, "yes" * (name in cited), about]
        rows.append((here.link("job", name), cells))
    return table("jobs", columns, rows)


def _request(arguments: Any) -> str:
    parts = []
    for key, value in arguments.items():
        if isinstance(value, list | dict):
            parts += [f"{key}: {len(value):,}"] * bool(value)
        elif value is not None:
            shown = f"{value:.8g}" if isinstance(value, float) else json.dumps(value).strip('"')
            parts.append(f"{key} = {shown[:40]}")
    return ", ".join(parts)[:200]


def _job_page(page: Page, path: Path, history: History, checks: Sequence[Check], name: str) -> Page:
    if name not in history.jobs:
        raise InputError(f"This trial has no job {name}.")
    job, names = history.jobs[name], list(history.jobs)
    problems = list(page.problems)
    try:
        shown = _shown_record(path, name)
    except InputError as error:
        shown = _NO_RECORD
        problems.append(error.cause)
    place = names.index(name)
    return attrs.evolve(page, tab="jobs", problems=problems).showing(
        "job",
        job=job,
        neighbours=[names[n] if 0 <= n < len(names) else None for n in (place - 1, place + 1)],
        checks=[check for check in checks if name in check.jobs],
        **shown,
    )


def _shown_record(path: Path, name: str) -> dict[str, Any]:
    version = _version(path)
    if (record := _history(path, version).jobs[name].record) is None:
        return _NO_RECORD
    file = record.file(path)
    return _record(path, name, version, (stamp(file), stamp(file.parent)))


@functools.lru_cache(maxsize=32)
def _record(path: Path, name: str, version: object, _stamps: object) -> dict[str, Any]:
    record = TrialFolder(path).record(_history(path, version).jobs[name])
    values = {}
    for key, array in record.arrays.items():
        if record.axes[key] == ("character",):
            values[key] = array.astype(np.uint8).tobytes().decode(errors="replace")
        elif array.size <= 8:
            values[key] = array.tolist()
    return {"plots": plots_of(record), "values": values}
