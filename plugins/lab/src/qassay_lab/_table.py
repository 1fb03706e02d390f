"""Trials from a CSV file, as spreadsheets save it."""

import csv
import functools
import io
import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

import qassay
from qassay import InputError, Outcome, TrialResult

MAX_BYTES = 128 * 2**20
MAX_TITLE_ROWS = 50
REQUIRED = ("agent", "task", "outcome")
COLUMNS = (*REQUIRED, "metric", "direction", "instance", "repeat", "category")
BLANKS = ("-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")
SEPARATORS = ",;\t|"
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")


def read_table(path: str | Path) -> list[TrialResult]:
    """A row for each trial. Columns that are not ours are ignored."""
    path = Path(path)
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES // 2**20} MiB.")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.", "Save it as CSV UTF-8.") from None
    separator, header, header_line = _header(text, path)
    rows = list(_rows(text, path, separator, header, header_line))
    reader = _Reader([cells for _, cells in rows], separator)
    trials = []
    for line, cells in rows:
        try:
            trials.append(reader.trial(cells))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
    return trials


def _rows(
    text: str, path: Path, separator: str, header: list[str], header_line: int
) -> Iterator[tuple[int, dict[str, str]]]:
    wanted = {name: index for index, name in enumerate(header) if name in COLUMNS}
    reader = csv.reader(
        itertools.islice(io.StringIO(text), header_line, None),
        delimiter=separator,
        skipinitialspace=True,
        strict=True,
    )
    try:
        for row in reader:
            if not "".join(row).strip():
                continue
            if "".join(row[len(header) :]).strip():
                raise csv.Error(f"it has {len(row)} cells, and the header has {len(header)}")
            row += [""] * (len(header) - len(row))
            cells = {name: _cell(name, row[index]) for name, index in wanted.items()}
            yield header_line + reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {header_line + reader.line_num}: {error}.") from None


def _cell(column: str, text: str) -> str:
    cell = text.strip()
    return "" if column not in REQUIRED and cell.lower() in BLANKS else cell


def _header(text: str, path: Path) -> tuple[str, list[str], int]:
    for number, line in enumerate(text.split("\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS], start=1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True))
            names = [cell.strip().lower() for cell in cells]
            if set(REQUIRED) <= set(names):
                if twice := [name for name in COLUMNS if names.count(name) > 1]:
                    raise InputError(f"{path}, line {number}: two columns are named {twice[0]}.")
                return separator, names, number
    raise InputError(
        f"{path} has no header with the columns agent, task and outcome.",
        "A race also needs metric and direction.",
    )


class _Reader:
    def __init__(self, rows: list[dict[str, str]], separator: str) -> None:
        self._spellings: dict[tuple[str, str], str] = {}
        # A spreadsheet may leave the direction blank beside a blank metric.
        self._directions = {
            row["task"].casefold(): row["direction"]
            for row in reversed(rows)
            if row.get("direction")
        }
        metrics = [row.get("metric", "") for row in rows]
        self._has_points = any("." in cell for cell in metrics)
        # Spreadsheets turn to semicolons where the comma marks decimals.
        self._commas_are_decimal = separator == ";" or _surely_decimal(",", metrics)
        self._points_are_decimal = separator != ";" or _surely_decimal(".", metrics)

    def trial(self, cells: dict[str, str]) -> TrialResult:
        agent, task = self._name("agent", cells), self._name("task", cells)
        known = _installed_task(task.lower())
        outcome = _one_of(get_args(Outcome), "outcome", cells["outcome"])
        metric = self._metric(cells.get("metric", ""))
        direction = self._direction(cells, known)
        if metric is not None and direction is None:
            raise ValueError("a metric needs a direction, min or max")
        if metric is None and direction and outcome == "pass":
            raise ValueError("a trial that passes a race's gate needs a metric")
        return TrialResult(
            agent=agent,
            task=task,
            outcome=outcome,
            instance=re.sub(r"^(\d+)[.,]0$", r"\1", cells.get("instance", "").casefold()),
            repeat=_repeat(cells.get("repeat", "")),
            category=cells.get("category", "").lower() or (known.category if known else ""),
            layers=known.layers if known else (),
            metric=metric,
            direction=direction,
        )

    def _direction(self, cells: dict[str, str], known: qassay.Task | None) -> Any:
        first = self._directions.get(cells["task"].casefold())
        if first is None:
            return known.race.direction if known and known.race else None
        words = {
            _one_of(("min", "max"), "direction", c or first) for c in (first, cells["direction"])
        }
        if len(words) > 1:
            raise ValueError(f"{cells['task']} has both directions")
        return words.pop()

    def _name(self, column: str, cells: dict[str, str]) -> str:
        """Names that differ only in letter case are one name."""
        if not cells[column]:
            raise ValueError(f"the {column} is blank")
        return self._spellings.setdefault((column, cells[column].casefold()), cells[column])

    def _metric(self, cell: str) -> float | None:
        if not cell:
            return None
        comma_in_doubt = "," in cell and (self._has_points or not self._commas_are_decimal)
        if comma_in_doubt or ("." in cell and not self._points_are_decimal):
            problem = f"the mark in the metric {cell[:40]!a} may be for decimals or thousands"
            raise ValueError(f"{problem}; save the column with one decimal mark and no other")
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise ValueError(f"the metric {cell[:40]!a} is not a number")
        return value


def _surely_decimal(mark: str, cells: list[str]) -> bool:
    return any(mark in cell and not _THOUSANDS.fullmatch(cell) for cell in cells)


def _repeat(cell: str) -> int:
    if not (match := re.fullmatch(r"(\d{0,18})([.,]0*)?", cell)):
        raise ValueError(f"the repeat {cell[:40]!a} is not a whole number")
    return int(match[1] or 0)


@functools.lru_cache(maxsize=256)
def _one_of(words: tuple[str, ...], column: str, cell: str) -> Any:
    word = re.sub(r"[\s-]+", "_", cell.lower())
    if word not in words:
        raise ValueError(f"the {column} is {cell[:40]!a}; allowed: {', '.join(words)}")
    return word


@functools.cache
def _installed_task(name: str) -> qassay.Task | None:
    """An installed task of that name supplies its category, its layers and its direction."""
    if name not in {plugin.name for plugin in qassay.installed("tasks")}:
        return None
    task: qassay.Task = qassay.load("tasks", name)
    return task
