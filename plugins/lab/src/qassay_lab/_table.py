"""Trials from a CSV file, as spreadsheets save it."""

import csv
import functools
import itertools
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO, get_args

import qassay
from qassay import InputError, Outcome, TrialResult

MAX_CHARACTERS = 128 * 2**20
MAX_LINES = 1_048_576
"""As in a spreadsheet."""
MAX_LINE = 100_000
MAX_CELL = 200
MAX_TITLE_ROWS = 50
REQUIRED = ("agent", "task", "outcome")
COLUMNS = (*REQUIRED, "metric", "direction", "instance", "repeat", "category")
BLANKS = ("-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none")
SEPARATORS = ",;\t|"
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})+")
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?P<group>[.,'\s])\d{3}((?P=group)\d{3})*(?!(?P=group))([.,]\d+|(?<=['\s]...))"
)
"""Thousands whose mark cannot be for decimals: 1,261.5, 1.261,5 and 1 261."""


def read_table(path: str | Path) -> list[TrialResult]:
    """A row for each trial. Columns that are not ours are ignored."""
    path = Path(path)
    try:
        with path.open(encoding="utf-8-sig") as stream:
            lines = _lines(stream, path)
            separator, header, header_line = _header(lines, path)
            rows = list(_rows(lines, path, separator, header, header_line))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text.", "Save it as CSV UTF-8.") from None
    reader = _Reader([cells for _, cells in rows], separator)
    trials = []
    for line, cells in rows:
        try:
            trials.append(reader.trial(cells))
        except ValueError as error:
            raise InputError(f"{path}, line {line}: {error}.") from None
    return trials


def _lines(stream: TextIO, path: Path) -> Iterator[str]:
    size = 0
    for number, line in enumerate(iter(lambda: stream.readline(MAX_LINE + 1), ""), start=1):
        size += len(line)
        if len(line) > MAX_LINE:
            raise InputError(f"{path}, line {number}: it is over {MAX_LINE:,} characters long.")
        if size > MAX_CHARACTERS:
            raise InputError(f"{path} is over the limit of {MAX_CHARACTERS // 2**20} MiB.")
        if number > MAX_LINES:
            raise InputError(f"{path} is over the limit of {MAX_LINES:,} lines.")
        yield line


def _header(lines: Iterator[str], path: Path) -> tuple[str, list[str], int]:
    nearest: set[str] = set()
    for number, line in enumerate(itertools.islice(lines, MAX_TITLE_ROWS + 1), start=1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [cell.strip().lower() for cell in cells]
            nearest = max(nearest, set(REQUIRED) & set(names), key=len)
            if len(nearest) == len(REQUIRED):
                if twice := [name for name in COLUMNS if names.count(name) > 1]:
                    raise InputError(f"{path}, line {number}: two columns are named {twice[0]}.")
                return separator, names, number
    lacking = " or ".join(name for name in REQUIRED if name not in nearest)
    raise InputError(
        f"{path} has no header with the columns agent, task and outcome.",
        f"No column is named {lacking}."
        if nearest
        else f"A header may have at most {MAX_TITLE_ROWS} lines above it.",
    )


def _rows(
    lines: Iterator[str], path: Path, separator: str, header: list[str], header_line: int
) -> Iterator[tuple[int, dict[str, str]]]:
    wanted = {name: index for index, name in enumerate(header) if name in COLUMNS}
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if not "".join(row).strip():
                continue
            if "".join(row[len(header) :]).strip():
                raise csv.Error(f"it has {len(row)} cells, and the header has {len(header)}")
            cells = {
                name: _cell(name, row[index]) if index < len(row) else ""
                for name, index in wanted.items()
            }
            if cells["outcome"].lower() != "outcome":
                yield header_line + reader.line_num, cells
            elif any(cell.lstrip("\ufeff").lower() != name for name, cell in cells.items()):
                raise csv.Error("a second header has its columns in another order")
    except csv.Error as error:
        raise InputError(f"{path}, line {header_line + reader.line_num}: {error}.") from None


def _cell(column: str, text: str) -> str:
    cell = sys.intern(text.strip())  # most are repeated many times
    if len(cell) > MAX_CELL:
        raise csv.Error(f"the {column} is over {MAX_CELL} characters long")
    if column == "metric" and (match := _GROUPED.fullmatch(cell)):
        return cell.replace(match["group"], "")
    return "" if column not in REQUIRED and cell.lower() in BLANKS else cell


class _Reader:
    def __init__(self, rows: list[dict[str, str]], separator: str) -> None:
        self._task_names = {plugin.name for plugin in qassay.installed("tasks")}
        self._tasks: dict[str, qassay.Task] = {}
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
        known = self._installed(task.lower())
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

    def _installed(self, name: str) -> qassay.Task | None:
        """An installed task of that name supplies its category, its layers and its direction."""
        if name in self._task_names and name not in self._tasks:
            self._tasks[name] = qassay.load("tasks", name)
        return self._tasks.get(name)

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
            value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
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
