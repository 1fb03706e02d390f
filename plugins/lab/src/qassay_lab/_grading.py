"""Grades a trial from its folder alone, so that the first verdict is made as every later one is."""

import functools
import re
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import attrs
import numpy as np

import qassay
from qassay import Check, Estimate, Evidence, Job, Outcome, Race, Rejected, Usage, Verifier
from qassay_lab._conditions import Conditions
from qassay_lab._entries import Entry
from qassay_lab._log import GRADERS_JOB, blaming, damaged, read_log
from qassay_lab._records import DamagedRecord, StoredRecord
from qassay_lab._setup import Setup, name_of, ordinary, other_version

VERDICT_FILE = "verdict.json"


@attrs.frozen(kw_only=True)
class Verdict:
    task: str
    task_version: int
    category: str
    layers: tuple[str, ...]
    race: Race | None
    outcome: Outcome
    checks: tuple[Check, ...]
    metrics: Mapping[str, Estimate]
    agent: str
    ending: str
    backend: str
    source: str
    """Where the records came from, in the backend's words."""
    live: bool
    """If so there was no hidden truth, and the verdict rests on the records alone."""
    replays: str
    """The evidence head of the trial whose instance and records were used again, if any."""
    seed: int | None
    """Set if the instance came from a chosen seed, from which anyone can draw it again."""
    instance: str
    """Equal for trials that met the same instance."""
    condition: str
    """In a campaign, the name of `conditions`."""
    repeat: int
    """In a campaign, counted from 1. Otherwise 0."""
    seen_grade: bool
    """The answer was chosen by asking the grader, as a search does. It is never ranked."""
    isolation: str
    network: str
    model: str
    usage: Usage
    conditions: Conditions
    budget: Mapping[str, float]
    spent: Mapping[str, float]
    evidence_head: str
    """The hash of the log's last entry, which pins all that comes before it."""
    directory: Path


VERDICT = qassay.Format("qassay.verdict", 1, Verdict)


def grade(folder: str | Path, *, head: str | None = None) -> Verdict:
    """Verify a trial's evidence, and judge it. Damaged evidence raises `InputError`.

    `head` is a hash kept from the first verdict, against a folder that was forged as a whole.
    """
    if head is not None and not re.fullmatch("[0-9a-fA-F]{64}", head):
        raise qassay.InputError("A head is 64 hex digits.", "Give all of the one that was printed.")
    folder = Path(folder)
    entries = read_log(folder)
    _check_head(folder, entries, head)
    bodies = defaultdict(list)
    for entry in entries:
        bodies[entry.kind].append(entry.body)
        if entry.kind == "resumed":
            bodies["fault"].clear()  # what they cut short was done again
    opened, closed = entries[0].body, entries[-1].body
    setup = Setup.reopen(folder, entries[0])
    task = setup.task
    _check_archetype(task.archetype, opened)
    with blaming(folder, entries[-1]):
        usage = qassay.from_plain(closed["usage"], Usage, "The usage")
    outcome, judgement = _judge(setup, bodies, evidence_in(folder, setup, entries), opened["live"])
    return Verdict(
        task=setup.name,
        task_version=task.version,
        category=task.category,
        layers=task.layers,
        race=task.race,
        outcome=outcome,
        checks=judgement.checks,
        metrics=judgement.metrics,
        agent=opened["agent"],
        ending=closed["ending"],
        backend=opened["backend"],
        source=opened["source"],
        live=opened["live"],
        replays=opened["replays"],
        seed=setup.sealed.seed,
        instance=name_of(setup.streams),
        condition=opened["condition"],
        repeat=opened["repeat"],
        seen_grade=setup.seen_grade,
        isolation=closed["isolation"],
        network=closed["network"],
        model=closed["model"],
        usage=usage,
        conditions=setup.conditions,
        budget=[opened, *bodies["resumed"]][-1]["budget"],
        spent=closed["spent"],
        evidence_head=entries[-1].hash,
        directory=folder,
    )


def store(verdict: Verdict) -> None:
    VERDICT.write(verdict.directory / VERDICT_FILE, attrs.evolve(verdict, directory=Path()))


def stored_verdict(folder: Path) -> Verdict:
    try:
        verdict = VERDICT.read(ordinary(folder / VERDICT_FILE))
        race = verdict.race
        if race and verdict.outcome == "pass" and race.metric not in verdict.metrics:
            raise qassay.InputError(f"{folder / VERDICT_FILE} is damaged: it has no {race.metric}.")
        return verdict
    except qassay.InputError as error:
        remedy = "Delete it: `qassay grade`, or a campaign's next run, judges the evidence again."
        raise qassay.InputError(error.cause, error.remedy or remedy) from None


def admission(verifier: Verifier, answer: object, evidence: Evidence) -> tuple[Check, ...]:
    """The checks of an admissible answer. Raises `Rejected` for any other."""
    checks = tuple(verifier.admit(answer, evidence))
    if any(check.status == "failed" for check in checks):
        raise Rejected(checks)
    return checks


def _check_archetype(name: str, opened: Mapping[str, Any]) -> None:
    was, now = opened["archetype_version"], qassay.load("evaluators", name).version
    if was != now:
        raise other_version(name, was, now, opened)


def _check_head(folder: Path, entries: list[Entry], head: str | None) -> None:
    heads = {} if head is None else {"the head that you gave": head.lower()}
    if (folder / VERDICT_FILE).exists():
        heads[VERDICT_FILE] = stored_verdict(folder).evidence_head
    for source, expected in heads.items():
        if entries[-1].hash != expected:
            raise damaged(folder, len(entries), f"does not match {source}: the log was rewritten")


def evidence_in(folder: Path, setup: Setup, entries: list[Entry]) -> Evidence:
    requests = {entry.body["job"]: entry for entry in entries if entry.kind == "job"}
    recorded = [entry for entry in entries if entry.kind == "record"]
    records = []
    for entry in recorded:
        with blaming(folder, entry):
            records.append(qassay.from_plain(entry.body["record"], StoredRecord, "A record"))
    with ThreadPoolExecutor() as threads:
        intact = list(threads.map(lambda stored: stored.is_intact(folder), records))
    jobs, fresh = {}, []
    for entry, stored, is_intact in zip(recorded, records, intact, strict=True):
        if not is_intact or setup.qtype is None:
            problem = f"names a record that is missing or altered, {stored.sha256:.64}.npz"
            raise damaged(folder, entry.number, problem)
        asked = requests[entry.body["job"]]
        request = asked.body
        with blaming(folder, asked):
            action: Any = qassay.parse(setup.qtype.actions[request["action"]], request["arguments"])
        load = functools.partial(stored.load, folder)
        job = Job(request["job"], action, stored.taken_at(request["clock_s"]), load)
        if job.id.startswith(GRADERS_JOB):
            fresh.append(job)
        else:
            jobs[job.id] = job
    tools = tuple(entry.body["name"] for entry in entries if entry.kind == "tool")
    return Evidence(setup.spec, jobs, tools, setup.instance.given, tuple(fresh))


def _judge(
    setup: Setup, bodies: Mapping[str, list[dict[str, Any]]], evidence: Evidence, live: bool
) -> tuple[Outcome, qassay.Judgement]:
    if bodies["fault"]:
        return "infrastructure", _failure("lab", bodies["fault"][0]["reason"])
    closed = bodies["closed"][-1]
    if closed["outage"]:
        return "infrastructure", _failure("provider", closed["outage"])
    if closed["out_of_money"]:
        return "infrastructure", _failure("dollars", "the agent was stopped by the spending cap")
    if not bodies["answer"]:
        if bodies["answer_refused"]:
            reason = bodies["answer_refused"][-1]["reason"]
            return "contract", _failure("submission", f"every answer was refused; last: {reason}")
        return "no_submission", _failure("submission", "no answer was submitted")
    return judge_answer(setup, bodies["answer"][-1]["answer"], evidence, live)


def judge_answer(
    setup: Setup, submitted: object, evidence: Evidence, live: bool = False
) -> tuple[Outcome, qassay.Judgement]:
    try:
        rng = setup.streams.rng("grader")
        return judged(setup, setup.verifier(), submitted, evidence, rng, live)
    except (qassay.MissingError, DamagedRecord):
        raise
    except Exception as error:  # noqa: BLE001
        return "infrastructure", _failure("grader", f"{type(error).__name__}: {error}")


def judged(
    setup: Setup,
    verifier: Verifier,
    submitted: object,
    evidence: Evidence,
    rng: np.random.Generator,
    live: bool = False,
) -> tuple[Outcome, qassay.Judgement]:
    """Whatever it raises is the grader's own fault."""
    try:
        answer: Any = qassay.parse(verifier.answer_type, submitted)
        admitted = admission(verifier, answer, evidence)
    except qassay.Invalid as fault:
        return "contract", _failure("submission", str(fault))
    except Rejected as rejection:
        return "contract", qassay.Judgement(rejection.checks)
    truth = None if live else setup.instance
    try:
        judgement = verifier.judge(answer, evidence, truth, rng)
    except Rejected as rejection:
        judgement = qassay.Judgement(rejection.checks)
    qassay.to_json(judgement)  # a metric that is not finite is the grader's fault
    statuses = {check.status for check in judgement.checks}
    if statuses <= {"skipped"}:
        raise ValueError("the verifier made no check")
    outcome: Outcome = "science" if "failed" in statuses else "pass"
    race = setup.task.race
    promised = {race.metric, *race.descriptors} if race and outcome == "pass" else set()
    if lacking := promised - judgement.metrics.keys():
        raise ValueError(f"the verifier gave no {', '.join(sorted(lacking))}")
    return outcome, attrs.evolve(judgement, checks=admitted + judgement.checks)


def _failure(name: str, detail: str) -> qassay.Judgement:
    return qassay.Judgement((Check(name, "failed", detail),))
