"""The viewer's pages in one file. Summaries are whole; pages of detail are kept within limits."""

import base64
import gzip
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import attrs
from markupsafe import Markup

from qassay import InputError
from qassay_viewer._address import Address
from qassay_viewer._folder import Folder
from qassay_viewer._lab import campaign, trial
from qassay_viewer._lab.reading import read_trial_list
from qassay_viewer._page import TEMPLATES
from qassay_viewer._pages import content
from qassay_viewer._search import pages as search
from qassay_viewer._search.reading import read_search
from qassay_viewer._shell import assets, policy, source_hash
from qassay_viewer._site import Site

MAX_DETAIL_BYTES = 60_000_000
"""Before compression, of all the pages of single candidates and trials."""
MAX_PLOT_BYTES = 12_000_000
"""The same for the pages of jobs, whose plots compress least."""
JOBS_PER_TRIAL = 12


@attrs.frozen
class Report:
    html: bytes
    pages: int
    left_out: Sequence[str]


def make_report(folder: Path, details: int) -> Report:
    site = Site(Folder(folder), live=False)
    contents = site.folder.contents()
    campaigns = [""] if site.folder.locate("")[1] == "campaign" else contents.campaigns
    if not (contents.runs or contents.trials or campaigns):
        raise InputError(f"{folder} holds no search, trial or campaign.")
    binder = _Binder(site, details)
    binder.add(Address())
    for at in contents.runs:
        binder.add_run(at)
    if contents.trials and "" not in (*campaigns, *contents.trials):
        binder.add_campaign("")
    for at in campaigns:
        binder.add_campaign(at)
    if "" in contents.trials:
        binder.add_trials("", [""])
    return Report(_document(binder), len(binder.pages), binder.left_out)


class _Binder:
    def __init__(self, site: Site, details: int) -> None:
        self.site = site
        self.pages: dict[str, str] = {}
        self.left_out: list[str] = []
        self._details = details
        self._detail_bytes = self._plot_bytes = 0

    def add(self, address: Address) -> int:
        text = self.pages[str(address)] = content(self.site, address)
        return len(text)

    def add_run(self, at: str) -> None:
        run = read_search(self.site, at)
        for tab in search.tabs_of(run):
            self.add(Address(at, tab))
        kept = 0
        for name in run.by_interest()[: self._details]:
            if self._detail_bytes < MAX_DETAIL_BYTES:
                self._detail_bytes += self.add(Address(at, "candidate", name))
                kept += 1
        self._omit(at, len(run.rows), kept, "candidates")

    def add_campaign(self, at: str) -> None:
        for tab in ("", *campaign.TABS, campaign.CSV):
            self.add(Address(at, tab))
        trials = read_trial_list(self.site, self.site.folder.contents(at).trials, [])
        self.add_trials(at, campaign.by_interest(trials))

    def add_trials(self, at: str, places: Sequence[str]) -> None:
        kept = []
        for place in places[: self._details]:
            if self._detail_bytes < MAX_DETAIL_BYTES:
                self._detail_bytes += sum(self.add(Address(place, tab)) for tab in trial.TABS)
                kept.append(place)
        self._omit(at, len(places), len(kept), "trials")
        jobs = plotted = 0
        for place in kept:
            names = trial.jobs_by_interest(self.site, place)
            jobs += len(names)
            for name in names[:JOBS_PER_TRIAL]:
                if self._plot_bytes < MAX_PLOT_BYTES:
                    self._plot_bytes += self.add(Address(place, "job", name))
                    plotted += 1
        self._omit(at, jobs, plotted, "jobs of the trials shown")

    def _omit(self, at: str, total: int, kept: int, noun: str) -> None:
        if kept < total:
            place = f" in {at}" if at else ""
            self.left_out.append(f"the pages of {total - kept:,} of the {total:,} {noun}{place}.")


def _document(binder: _Binder) -> bytes:
    files = assets()
    # Inside an element, these two would end a script early or change how it is read.
    plotly = files["plotly.js"].replace("</script", "<\\/script").replace("<!--", "\\x3c!--")
    script, style = files["viewer.js"], files["viewer.css"]
    packed = gzip.compress(json.dumps(binder.pages).encode(), compresslevel=6, mtime=0)
    report = {
        "policy": policy(
            f"{source_hash(plotly)} {source_hash(script)}", source_hash(style), "'none'"
        ),
        "style": Markup(style),
        "script": Markup(script),
        "plotly": Markup(plotly),
        "pages": base64.b64encode(packed).decode(),
        "made": datetime.now(UTC).isoformat(),
        "left_out": binder.left_out,
    }
    return TEMPLATES.get_template("shell.html").render(report=report).encode(errors="replace")
