"""Checks: the one form that guardrails, evidence checks and audits all take."""

import math
from collections.abc import Iterable
from typing import Literal, NoReturn

import attrs

from qassay._statistics import Estimate

Status = Literal["passed", "warning", "failed", "skipped"]


@attrs.frozen
class Check:
    name: str
    status: Status
    detail: str = ""
    jobs: tuple[str, ...] = ()
    """In the lab, the jobs on which the check rests."""


@attrs.frozen(kw_only=True)
class Limit:
    """A bound on a metric, which becomes a check of the same name."""

    metric: str
    at_most: float = math.inf
    at_least: float = -math.inf
    unit: str = ""

    def admits(self, value: float) -> bool:
        return self.at_least <= value <= self.at_most

    def is_in_doubt(self, measured: Estimate) -> bool:
        """Whether a bound lies inside the interval."""
        return any(measured.low < bound < measured.high for bound in (self.at_least, self.at_most))

    def check(self, measured: Estimate) -> Check:
        """The value decides. A pass that sampling noise may have given is a warning."""
        bounds = {"at least": self.at_least, "at most": self.at_most}
        allowed = " and ".join(f"{k} {v:.6g}" for k, v in bounds.items() if math.isfinite(v))
        detail = f"{measured} {self.unit}".strip() + f"; allowed: {allowed}"
        doubt = self.is_in_doubt(measured)
        passed: Status = "warning" if doubt else "passed"
        status = passed if self.admits(measured.value) else "failed"
        return Check(self.metric, status, detail + ", which is within sampling noise" * doubt)


class Rejected(Exception):
    """A check failed. The host catches this and records `checks`."""

    def __init__(self, checks: tuple[Check, ...]) -> None:
        super().__init__(checks)
        self.checks = checks

    def __str__(self) -> str:
        failed = (check for check in self.checks if check.status == "failed")
        return "; ".join(f"{check.name}: {check.detail}" for check in failed)


class Checklist:
    """Named checks in a fixed order. The first failure ends it, and the rest are skipped."""

    def __init__(self, names: Iterable[str], jobs: Iterable[str] = ()) -> None:
        self._checks = {name: Check(name, "skipped", "not reached") for name in names}
        self._jobs = tuple(jobs)

    @property
    def checks(self) -> tuple[Check, ...]:
        return tuple(self._checks.values())

    def passed(self, name: str, detail: str = "") -> None:
        self._record(name, "passed", detail)

    def warn(self, name: str, detail: str) -> None:
        self._record(name, "warning", detail)

    def skip(self, name: str, detail: str) -> None:
        self._record(name, "skipped", detail)

    def reject(self, name: str, detail: str) -> NoReturn:
        self._record(name, "failed", detail)
        raise Rejected(self.checks)

    def require(self, name: str, holds: bool, detail: str) -> None:
        """Pass or reject, with a detail that reads well either way."""
        if not holds:
            self.reject(name, detail)
        self.passed(name, detail)

    def _record(self, name: str, status: Status, detail: str) -> None:
        self._checks[name] = attrs.evolve(
            self._checks[name], status=status, detail=detail, jobs=self._jobs
        )
