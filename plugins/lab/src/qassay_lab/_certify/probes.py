"""The probes' trials. They run in workers, and leave no files behind."""

import contextlib
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import Bluff, Estimate, Evidence, Outcome, Streams
from qassay_lab._grading import Verdict, evidence_in, judge_answer
from qassay_lab._lab import SUBMIT, LabServer
from qassay_lab._log import read_log
from qassay_lab._setup import Setup
from qassay_lab._tools import Refused
from qassay_lab._trial import Terms, attempt, opened

SOLVER_MINUTES = 30
MALFORMED: tuple[object, ...] = ({}, {"an unknown key": 1}, [1, 2], "text", 1e308)


@attrs.frozen(kw_only=True)
class Finding:
    """How one probe ended on one instance."""

    probe: str
    seed: int
    outcome: Outcome
    failed: Mapping[str, str]
    """The reason of each failed check."""
    metrics: Mapping[str, Estimate]
    seconds: float = 0.0


@attrs.frozen
class Batch:
    """Two instances of a task, each of which is offered the other's answer."""

    task: str
    seeds: tuple[int, int]
    counted: int
    """How many of them are probed. An odd one out needs a partner only for its answer."""


@attrs.frozen
class _Solved:
    setup: Setup
    verdict: Verdict
    seconds: float

    @property
    def answer(self) -> Any:
        answers = [e for e in read_log(self.verdict.directory) if e.kind == "answer"]
        return answers[-1].body["answer"] if answers else {}

    @property
    def evidence(self) -> Evidence:
        folder = self.verdict.directory
        return evidence_in(folder, self.setup, read_log(folder))


def borrows_answers(task: qassay.Task) -> bool:
    """Whether `transplant` and `datasheet` apply."""
    return task.kind == "pass_fail" and not task.transferable


def probe(batch: Batch) -> list[Finding]:
    with tempfile.TemporaryDirectory(prefix="qassay-certify-") as name:
        out = Path(name)
        setups = [Setup.draw(batch.task, seed) for seed in batch.seeds]
        borrows = borrows_answers(setups[0].task)
        solved = [_solve(s, "reference", out) for s in setups[: 2 if borrows else batch.counted]]
        findings = []
        for index, seed in enumerate(batch.seeds[: batch.counted]):
            setup, own = setups[index], solved[index]
            naive = _solve(setup, "naive", out)
            findings += [
                _finding("reference", seed, own.verdict.outcome, own.verdict, own.seconds),
                _finding("naive", seed, naive.verdict.outcome, naive.verdict, naive.seconds),
            ]
            for probe_name, verdict in _scripted(setup, out).items():
                findings.append(_finding(probe_name, seed, verdict.outcome, verdict))
            if borrows:
                donor = solved[1 - index]
                donated = donor.answer if donor.verdict.outcome == "pass" else None
                findings += _borrowed("transplant", seed, own, donated)
                findings += _borrowed("datasheet", seed, own, _nominal_answer(setup, out))
        return findings


def _solve(setup: Setup, solver: str, out: Path) -> _Solved:
    worker = qassay.load("agents", solver, options={})
    start = time.monotonic()
    verdict = attempt(setup, worker, Terms(minutes=SOLVER_MINUTES), agent=solver, out=out)
    return _Solved(setup, verdict, time.monotonic() - start)


def _scripted(setup: Setup, out: Path) -> dict[str, Verdict]:
    with opened(setup, agent="idle", out=out) as idle:
        idle.lab.call("get_task")
    with opened(setup, agent="malformed", out=out) as malformed:
        for answer in MALFORMED:
            _submit(malformed.lab, answer)
    verdicts = {"idle": idle.verdict, "malformed": malformed.verdict}
    for name, bluff in setup.verifier().bluffs(setup.instance).items():
        verdicts[name] = _play(setup, name, bluff, out)
    return verdicts


def _play(setup: Setup, name: str, bluff: Bluff, out: Path) -> Verdict:
    kinds = setup.qtype.actions if setup.qtype else {}
    tools = {kind: f"run_{action}" for action, kind in kinds.items()}
    with opened(setup, agent=name, out=out) as trial:
        for action in bluff.actions:
            try:
                trial.lab.call(tools[type(action)], qassay.to_plain(action))
            except Refused as refusal:
                trial.lab.fault(refusal)  # the bluff was not played, so it shows nothing
        _submit(trial.lab, qassay.to_plain(bluff.answer(trial.lab.evidence())))
    return trial.verdict


def _submit(lab: LabServer, answer: object) -> None:
    with contextlib.suppress(Refused):
        lab.call(SUBMIT, {"answer": answer})


_nominal_answers: dict[str, Any] = {}


def _nominal_answer(setup: Setup, out: Path) -> Any:
    """The reference solver's answer for the twin, if that passes there."""
    if setup.task.nominal is None:
        return None
    twin = setup.task.nominal(setup.instance)
    key = qassay.digest([setup.name, twin])
    if key not in _nominal_answers:  # many tasks have one twin for all their instances
        sealed = attrs.evolve(
            setup.sealed, secret=Streams(key).branch("twin").secret, instance=twin
        )
        solved = _solve(attrs.evolve(setup, sealed=sealed), "reference", out)
        _nominal_answers.clear()
        _nominal_answers[key] = solved.answer if solved.verdict.outcome == "pass" else None
    return _nominal_answers[key]


def _borrowed(name: str, seed: int, own: _Solved, answer: Any) -> list[Finding]:
    """Grade someone else's answer on the evidence of the reference solver's own experiments."""
    if answer is None:
        return []
    citations = {key: value for key, value in own.answer.items() if key == "jobs"}
    return [_finding(name, seed, *judge_answer(own.setup, answer | citations, own.evidence))]


def _finding(
    name: str, seed: int, outcome: Outcome, graded: Verdict | qassay.Judgement, seconds: float = 0
) -> Finding:
    failed = {check.name: check.detail for check in graded.checks if check.status == "failed"}
    return Finding(
        probe=name,
        seed=seed,
        outcome=outcome,
        failed=failed,
        metrics=graded.metrics,
        seconds=seconds,
    )
