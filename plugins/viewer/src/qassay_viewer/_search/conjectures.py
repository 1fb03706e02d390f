"""A run's conjectures. Their plugin is optional and slow to import, so only this tab loads it."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

import qassay
from qassay import InputError, MissingError, QassayError
from qassay_viewer._figures import Figure, Hover, axis, figure
from qassay_viewer._folder import require_ordinary, stamp
from qassay_viewer._forms import Field, assignments, fields_of
from qassay_viewer._page import Page
from qassay_viewer._search.reading import Search
from qassay_viewer._search.source import Line, listing
from qassay_viewer._site import Site
from qassay_viewer._wording import estimate

if TYPE_CHECKING:
    from qassay_conjectures import Entry, Ledger, Result

LEDGER_FILE = "conjectures.json"
_COLOURS = {"met": "--good", "violated": "--bad", "undecided": "--warn"}


def has_conjectures(search: Search) -> bool:
    is_frontier = search.run is not None and search.run.evaluator.kind == "trainability_frontier"
    return is_frontier or os.path.lexists(search.path / LEDGER_FILE)


def conjectures_tab(page: Page, site: Site, search: Search) -> Page:
    problems = list(page.problems)
    file = search.path / LEDGER_FILE
    ledger = site.attempt(file, stamp(file), lambda: _ledger(search.path), problems)
    cards = [_card(entry, search.path, problems) for entry in ledger.entries] if ledger else []
    page = attrs.evolve(page, problems=problems)
    return page.showing("conjectures", ledger=ledger, cards=cards)


def edits(path: Path, name: str, filled: Mapping[str, str]) -> list[str]:
    if not (changes := assignments(_fields(_ledger(path).entry(name)), filled)):
        raise InputError("Nothing was changed.")
    return changes


def _ledger(path: Path) -> Ledger:
    try:
        from qassay_conjectures import read_ledger
    except ImportError:
        raise MissingError("To see and test conjectures, install qassay-conjectures.") from None
    require_ordinary(path / LEDGER_FILE)
    return read_ledger(path)


def _fields(entry: Entry) -> list[Field]:
    from qassay_conjectures import conjecture_schema

    return list(fields_of(conjecture_schema(), qassay.to_plain(entry.conjecture)))


def _card(entry: Entry, path: Path, problems: list[str]) -> dict[str, Any]:
    result = entry.standing
    program = None
    if result and result.counterexamples:
        try:
            program = _counterexample(path, result.counterexamples[0])
        except QassayError as error:
            problems.append(error.cause)
    return {
        "entry": entry,
        "result": result,
        "fields": _fields(entry),
        "scaling": _scaling(entry.id, result) if result and result.evidence else None,
        "counterexample": program,
    }


def _counterexample(path: Path, name: str) -> list[Line]:
    from qassay_conjectures import read_counterexample

    require_ordinary(path / "counterexamples")
    require_ordinary(path / "counterexamples" / f"{Path(name).stem}.py")
    return listing(read_counterexample(path, name))


def _scaling(name: str, result: Result) -> Figure:
    traces, named = [], set()
    for each in result.evidence:
        points = each.study.points
        about = [
            (f"draw {each.draw}, {p.n_qubits} qubits", estimate(p.gradient_variance, 3))
            for p in points
        ]
        traces.append(
            {
                "name": each.outcome,
                "legendgroup": each.outcome,
                "showlegend": each.outcome not in named,
                "x": [point.n_qubits for point in points],
                "y": [point.gradient_variance.value for point in points],
                "mode": "lines+markers",
                "line": {"color": _COLOURS[each.outcome], "width": 1},
                "marker": {
                    "size": 5,
                    "symbol": ["circle" if p.exact else "circle-open" for p in points],
                },
                "hovertext": [Hover(lines) for lines in about],
            }
        )
        named.add(each.outcome)
    bounded = any(not point.exact for each in result.evidence for point in each.study.points)
    return figure(
        f"The test circuits of {name}",
        traces,
        x=axis("qubits", type="log", tickvals=list(result.sizes)),
        y=axis("gradient variance", type="log"),
        height=260,
        note="An open circle is a lower bound." if bounded else "",
        showlegend=True,
    )
