"""A run, as far as it can be read. Only files that have changed are read again."""

import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import attrs

import qassay
from qassay import Audit, Estimate, InputError, Rubric
from qassay_discovery import Candidate, Run, RunFolder, rubric_of
from qassay_viewer._folder import require_ordinary, stamp
from qassay_viewer._site import Site
from qassay_viewer._wording import clipped

T = TypeVar("T")
SEED = "c-0000"


@attrs.frozen(kw_only=True)
class Row:
    """What the run's own pages need of a candidate."""

    id: str
    number: int
    status: str
    reason: str
    generation: int
    island: int | None
    parent: str | None
    mutator: str
    rationale: str
    fitness: float | None
    """Of a full evaluation, or else of the screen that ended it."""
    feasible: bool
    objectives: Mapping[str, Estimate]
    descriptors: Mapping[str, float]
    checks: tuple[tuple[str, str], ...]
    """Names and statuses."""
    audit: Audit | None

    @classmethod
    def of(cls, candidate: Candidate, number: int) -> "Row":
        result = candidate.evaluation or candidate.screen
        return cls(
            id=candidate.id,
            number=number,
            status=candidate.status,
            reason=candidate.reason[:400],
            generation=candidate.generation,
            island=candidate.island,
            parent=candidate.parent,
            mutator=candidate.mutator,
            rationale=clipped(candidate.rationale, 140),
            fitness=result.fitness if result else None,
            feasible=candidate.status == "scored" and bool(result and result.feasible),
            objectives=result.objectives if result else {},
            descriptors=result.descriptors if result else {},
            checks=tuple((check.name, check.status) for check in result.checks) if result else (),
            audit=candidate.audit,
        )

    @property
    def is_exploit(self) -> bool:
        return self.audit is not None and self.audit.verdict == "exploit"

    @property
    def standing(self) -> str:
        if self.status != "scored":
            return self.status
        return "exploit" if self.is_exploit else "feasible" if self.feasible else "not_feasible"


@attrs.frozen
class Summary:
    path: Path
    run: Run | None
    state: str

    @property
    def name(self) -> str:
        return str(self.setting("name") or self.path.name)

    def setting(self, *keys: str) -> Any:
        value: Any = self.run.config if self.run else None
        for key in keys:
            value = value.get(key) if isinstance(value, Mapping) else None
        return value


@attrs.frozen
class Search(Summary):
    rows: Mapping[str, Row]
    rubric: Rubric | None
    problems: list[str]

    @property
    def champion(self) -> str | None:
        return self.run.champion.id if self.run and self.run.champion else None

    def label(self, objective: str) -> str:
        known = self.rubric.objectives.get(objective) if self.rubric else None
        return known.label if known else objective.replace("_", " ")

    @functools.cached_property
    def scored(self) -> list[Row]:
        return [r for r in self.rows.values() if r.status == "scored" and r.fitness is not None]

    @functools.cached_property
    def leaders(self) -> list[Row]:
        """Each that, when it came, was the fittest of those that could be the champion."""
        needs_audit = str(self.setting("mutator", "kind")).lower() == "red_queen"
        leaders: list[Row] = []
        for row in self.scored:
            is_eligible = row.standing == "feasible" and (row.audit or not needs_audit)
            if is_eligible and (not leaders or _fitness(row) > _fitness(leaders[-1]) + 1e-9):
                leaders.append(row)
        return leaders

    def ancestry(self, name: str | None) -> list[Row]:
        """From the candidate back to the seed."""
        line: dict[str, Row] = {}
        while name and name in self.rows and name not in line:
            line[name] = self.rows[name]
            name = self.rows[name].parent
        return list(line.values())

    def by_interest(self) -> list[str]:
        """Every candidate, with those that a reader is likeliest to open first."""
        cells = [cell for island in self.run.archive for cell in island] if self.run else []
        first_failures = {row.checks: row.id for row in reversed(list(self.rows.values()))}
        names = [
            self.champion,
            SEED,
            *(row.id for row in self.rows.values() if row.is_exploit),
            *(self.run.pareto_front if self.run else ()),
            *(row.id for row in self.ancestry(self.champion) + self.leaders),
            *first_failures.values(),
            *(cell.id for cell in sorted(cells, key=lambda cell: -cell.fitness)),
            *(row.id for row in sorted(self.scored, key=_fitness, reverse=True)),
            *self.rows,
        ]
        return [name for name in dict.fromkeys(names) if name and name in self.rows]


def read_summary(site: Site, at: str, problems: list[str]) -> Summary:
    path = site.folder.root / at
    run = _read(site, f"{path}/run.json", lambda: RunFolder(path).run, problems)
    if run is None:
        return Summary(path, None, "damaged")
    if run.status == "running" and not _has_writer(path):
        run = _read(site, f"{path}/run.json", lambda: RunFolder(path).run, problems) or run
        # Read again, since it may have ended between the first reading and the test.
        return Summary(path, run, "killed" if run.status == "running" else run.status)
    return Summary(path, run, run.status)


def read_search(site: Site, at: str) -> Search:
    """A report reads a run once, so that all of its pages tell of one moment."""
    read = functools.partial(_search, site, at)
    return read() if site.live else site.remember((at, "search"), None, read)


def _search(site: Site, at: str) -> Search:
    problems: list[str] = []
    summary = read_summary(site, at, problems)
    path, run = summary.path, summary.run
    folder = RunFolder(path)
    rows = {}
    numbers = _numbers(path / "candidates", problems)
    prefix = f"{path}/candidates"
    for number in numbers:
        name = f"c-{number:04d}"
        read = functools.partial(_row, folder, name, number)
        if row := _read(site, f"{prefix}/{name}.json", read, problems):
            rows[name] = row
    expected = max(sum(run.candidates.values()) if run else 0, max(numbers, default=-1) + 1)
    if missing := expected - len(numbers):
        problems.append(f"The files of {missing:,} of {expected:,} candidates are missing.")
    for kind in ("audits", "exploits"):
        for name in (f"c-{number:04d}" for number in _numbers(path / kind, problems)):
            read_audit = functools.partial(_audit, folder, name)
            if name in rows and (
                audit := _read(site, f"{path}/{kind}/{name}.json", read_audit, problems)
            ):
                rows[name] = attrs.evolve(rows[name], audit=audit)
    rubric = None
    if run:
        trouble: list[str] = []
        rubric = site.attempt((at, "rubric"), run.evaluator, lambda: _rubric(path), trouble)
        problems += [f"The evaluator's labels and caveat cannot be shown. {t}" for t in trouble]
    return Search(path, run, summary.state, rows, rubric, problems)


def _row(folder: RunFolder, name: str, number: int) -> Row:
    return Row.of(folder.candidate(name), number)


def _audit(folder: RunFolder, name: str) -> Audit | None:
    for kind in ("audits", "exploits"):
        require_ordinary(folder.path / kind)
        require_ordinary(folder.path / kind / f"{name}.json")
    return folder.audit(name)


def _rubric(path: Path) -> Rubric | None:
    for inner in (path / "inputs", *path.glob("inputs/*")):
        require_ordinary(inner)
    return rubric_of(path)


def _read(site: Site, file: str, read: Callable[[], T], problems: list[str]) -> T | None:
    def guarded() -> T:
        require_ordinary(file)
        return read()

    return site.attempt(file, stamp(file), guarded, problems)


def _numbers(folder: Path, problems: list[str]) -> list[int]:
    """Of the candidates that have a file there."""
    try:
        require_ordinary(folder)
        names = os.listdir(folder)  # noqa: PTH208
    except FileNotFoundError:
        return []
    except (InputError, OSError) as error:
        problems.append(str(error))
        return []
    stems = (name[2:-5] for name in names if name.startswith("c-") and name.endswith(".json"))
    return sorted({int(stem) for stem in stems if stem.isdecimal()})


def _has_writer(path: Path) -> bool:
    try:
        with qassay.locked(path):
            return False
    except InputError:
        return True


def _fitness(row: Row) -> float:
    return row.fitness or 0.0
