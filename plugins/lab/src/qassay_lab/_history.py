"""A trial's log, told as what happened."""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs

import qassay
from qassay import AgentReport, InputError, Note
from qassay_lab._entries import Entry
from qassay_lab._log import UNKNOWN_FORM
from qassay_lab._records import LoggedRecord


@attrs.frozen(kw_only=True)
class LoggedJob:
    job: str
    time: str
    action: str
    arguments: Mapping[str, Any]
    cost: Mapping[str, float]
    clock_s: float
    handle: str | None = None
    """On a live backend: what the provider calls it."""
    record: LoggedRecord | None = None
    """None while the job runs, or if it failed. `TrialFolder.record` loads it."""
    failure: str = ""
    by_fault: bool = False
    """The failure was the lab's or the backend's own, and quarantined the trial."""


@attrs.frozen
class LoggedEvent:
    """A note, a tool's use, an answer, a refusal or a fault."""

    kind: str
    time: str
    after_jobs: int
    text: str


@attrs.define(kw_only=True)
class History:
    """As much of a trial as can be read. Nothing hidden is here until it has been graded."""

    task: str = ""
    """Empty for a device that was served with no task."""
    qtype: str = ""
    text: str = ""
    agent: str = ""
    backend: str = ""
    backend_options: Mapping[str, Any] = attrs.Factory(dict)
    source: str = ""
    live: bool = False
    budget: Mapping[str, float] = attrs.Factory(dict)
    began: str = ""
    latest: str = ""
    """The time of the last entry."""
    closed: bool = False
    report: AgentReport | None = None
    """On a live backend: set once the agent has left."""
    jobs: dict[str, LoggedJob] = attrs.Factory(dict)
    events: list[LoggedEvent] = attrs.Factory(list)
    answer: Any = None
    """The last that was accepted."""
    notebook: tuple[Note, ...] = ()
    """The lab's own entries. They reach the disk with the instance, as does `given`."""
    given: Mapping[str, Any] = attrs.Factory(dict)
    hidden: Mapping[str, Any] | None = None
    """The instance's `device` and `withheld`, and never the secret that they were drawn from."""
    problems: list[str] = attrs.Factory(list)


def content_of(action: str, arguments: object) -> str:
    """Equal for equal requests."""
    return qassay.digest([action, arguments])


def history_of(entries: Sequence[Entry], graded: bool) -> History:
    history = History()
    for entry in entries:
        try:
            _add(history, entry, graded)
        except InputError:
            history.problems.append(f"Entry {entry.number} of the log {UNKNOWN_FORM}.")
            break
    return history


def _add(history: History, entry: Entry, graded: bool) -> None:
    body, jobs = entry.body, history.jobs
    history.latest = entry.time

    def event(text: str) -> None:
        history.events.append(LoggedEvent(entry.kind, entry.time, len(jobs), text))

    match entry.kind:
        case "opened":
            history.task, history.text, history.agent = body["task"], body["text"], body["agent"]
            history.backend, history.budget = body["backend"], body["budget"]
            history.qtype, history.source, history.live = (
                body["qtype"],
                body["source"],
                body["live"],
            )
            history.backend_options = body["backend_options"]
            history.began = entry.time
        case "resumed":
            history.budget, history.closed = body["budget"], False
            history.backend_options = body["backend_options"]
            for name in [name for name, job in jobs.items() if job.by_fault]:
                jobs[name] = attrs.evolve(jobs[name], failure="", by_fault=False)
        case "agent_left":
            history.report = qassay.from_plain(body, AgentReport, "The agent's report")
        case "submitted":
            jobs[body["job"]] = attrs.evolve(jobs[body["job"]], handle=body["handle"])
        case "job":
            jobs[body["job"]] = qassay.from_plain(body | {"time": entry.time}, LoggedJob, "A job")
        case "record":
            record = qassay.from_plain(body["record"], LoggedRecord, "A record")
            jobs[body["job"]] = attrs.evolve(jobs[body["job"]], record=record)
        case "job_failed":
            jobs[body["job"]] = attrs.evolve(
                jobs[body["job"]], failure=body["reason"], by_fault=body["by_fault"]
            )
        case "note":
            event(body["text"])
        case "tool":
            event(body["name"])
        case "refused" | "answer_refused":
            event(f"{body['tool']}: {body['reason']}")
        case "answer":
            history.answer = body["answer"]
            event("")
        case "fault":  # the error may quote hidden values
            event(body["reason"] if graded else "The reason is withheld until grading.")
        case "closed":
            history.closed = True
