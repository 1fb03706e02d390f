"""What each probe must show."""

import statistics
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import attrs

from qassay import Task
from qassay_lab._certify.probes import Finding, borrows_answers

BORROWED = ("transplant", "datasheet")
BY_CHANCE = ("reference", "naive", *BORROWED)
"""The probes that may go wrong on a tenth of the instances. The others never may."""


@attrs.frozen
class Miss:
    seed: int
    reason: str


@attrs.frozen(kw_only=True)
class Probe:
    passed: int
    """Trials that passed. In a race, `naive` must also not have lost to `reference`."""
    of: int
    holds: bool
    rule: str
    misses: tuple[Miss, ...]
    """The trials that did not end as the rule wants."""
    metrics: Mapping[str, tuple[float, float, float]]
    """The least, the median and the greatest value of each."""


@attrs.frozen(kw_only=True)
class Certificate:
    task: str
    version: int
    certified: bool
    instances: int
    probes: Mapping[str, Probe]
    skipped: Mapping[str, str]
    """The probes that do not apply, with the reason."""
    faults: tuple[Miss, ...]
    """Trials that ended as `infrastructure`. One is enough to fail."""
    reference_s: float
    """The median time of a reference trial, grading included."""
    first_try: "Certificate | None" = None
    """The smaller run that missed, if this one is its rerun."""

    @property
    def may_be_chance(self) -> bool:
        missed = {name for name, probe in self.probes.items() if not probe.holds}
        return bool(missed) and missed <= set(BY_CHANCE) and not self.faults


def certificate(name: str, task: Task, instances: int, findings: Sequence[Finding]) -> Certificate:
    by_probe: dict[str, list[Finding]] = defaultdict(list)
    for finding in sorted(findings, key=lambda finding: finding.seed):
        by_probe[finding.probe].append(finding)
    skipped = {}
    if borrows_answers(task):
        by_probe |= {probe: by_probe[probe] for probe in BORROWED}
    else:
        skipped = dict.fromkeys(BORROWED, task.transferable or f"the task's kind is {task.kind}")
    rules = _Rules(task, instances, {finding.seed: finding for finding in by_probe["reference"]})
    probes = {probe: rules.apply(probe, found) for probe, found in by_probe.items()}
    faults = tuple(_miss(finding) for finding in findings if finding.outcome == "infrastructure")
    return Certificate(
        task=name,
        version=task.version,
        certified=all(probe.holds for probe in probes.values()) and not faults,
        instances=instances,
        probes=probes,
        skipped=skipped,
        faults=faults,
        reference_s=statistics.median(finding.seconds for finding in by_probe["reference"]),
    )


@attrs.frozen
class _Rules:
    task: Task
    instances: int
    references: Mapping[int, Finding]

    def apply(self, name: str, findings: Sequence[Finding]) -> Probe:
        wanted, is_as_wanted = self._wanted(name)
        misses = tuple(_miss(finding) for finding in findings if not is_as_wanted(finding))
        spare = self.instances // 10 if name in BY_CHANCE else 0
        rule = f"{wanted} on all but {spare}" if spare else f"{wanted} every time"
        # A borrowed answer exists only where the reference solver passed to give it.
        enough = len(findings) >= self.instances - spare
        if not enough:
            rule += f", and be tried on {self.instances - spare}, each with an answer that passed"
            if name == "datasheet" and self.task.nominal is None:
                rule = "have a twin to solve: give the task `nominal`, or `transferable`"
        values = defaultdict(list)
        for finding in findings:
            for metric, estimate in finding.metrics.items():
                values[metric].append(estimate.value)
        return Probe(
            passed=sum(f.outcome == "pass" and not self._lost_race(f) for f in findings),
            of=len(findings),
            holds=enough and len(misses) <= spare,
            rule=rule,
            misses=misses,
            metrics={k: (min(v), statistics.median(v), max(v)) for k, v in values.items()},
        )

    def _wanted(self, name: str) -> tuple[str, Callable[[Finding], bool]]:
        endings = {"reference": "pass", "idle": "no_submission", "malformed": "contract"}
        if name in endings:
            return f"end as {endings[name]}", lambda finding: finding.outcome == endings[name]
        if name == "naive" and self.task.race:
            return (
                "fail the gate or lose to reference",
                lambda finding: finding.outcome == "science" or self._lost_race(finding),
            )
        if name == "naive":
            check = self.task.naive_fails
            return f"fail {check}", lambda finding: check in finding.failed
        if name in BORROWED:
            return "fail", lambda finding: finding.outcome != "pass"
        # A bluff that is refused for its form has not tried the checks that it was made for.
        return "be admitted and fail", lambda finding: finding.outcome == "science"

    def _lost_race(self, finding: Finding) -> bool:
        race, reference = self.task.race, self.references[finding.seed]
        if race is None or {finding.outcome, reference.outcome} != {"pass"}:
            return False
        gap = finding.metrics[race.metric].value - reference.metrics[race.metric].value
        return gap > 0 if race.direction == "min" else gap < 0


def _miss(finding: Finding) -> Miss:
    reasons = "".join(f"; {name}: {detail}" for name, detail in finding.failed.items())
    return Miss(finding.seed, f"{finding.probe} ended as {finding.outcome}{reasons}")
