"""A trial from start to end: draw, open the lab, let the agent work, close, grade."""

import math
import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Literal, Unpack

import attrs

import qassay
from qassay import Agent, AgentReport, Assignment, InputError, Instance, Task
from qassay_lab._conditions import Conditions
from qassay_lab._delivery import WORK_FOLDER
from qassay_lab._doors.http import Address, listen, serving
from qassay_lab._grading import Verdict, grade, store
from qassay_lab._lab import LabServer
from qassay_lab._opening import opening, release_reserve
from qassay_lab._rig import SIMULATOR, Rig, RigOptions
from qassay_lab._setup import SEALED, SEALED_FILE, Setup
from qassay_lab._surface import Trial

TIME_LIMIT_MINUTES = 180
MAX_MINUTES = 100_000
TRANSCRIPT_FILE = "transcript.txt"
SIMULATED = Rig()
EXTERNAL = "external"
"""The agent of a trial whose client connected by itself."""


@attrs.frozen(kw_only=True)
class Terms:
    """What an agent is allowed."""

    minutes: float = TIME_LIMIT_MINUTES
    network: Literal["limited", "open"] = "limited"
    max_dollars: float | None = None
    private: tuple[Path, ...] = ()


@attrs.define
class OpenTrial:
    """A `Trial`, with the whole of its lab."""

    _setup: Setup
    folder: Path
    lab: LabServer
    report: AgentReport = AgentReport(ending="finished")
    awaits_agent: bool = True
    _verdict: Verdict | None = None

    @property
    def task(self) -> Task:
        return self._setup.task

    @property
    def instance(self) -> Instance:
        return self._setup.instance

    @property
    def work_folder(self) -> Path:
        return self.folder / WORK_FOLDER

    @property
    def verdict(self) -> Verdict:
        if self._verdict is None:
            raise RuntimeError("A trial has a verdict only with a task, once its block has ended.")
        return self._verdict


def open_trial(
    task: str,
    *,
    agent: str = EXTERNAL,
    seed: int | None = None,
    out: str | Path = "trials",
    conditions: Conditions | None = None,
    **rig_options: Unpack[RigOptions],
) -> AbstractContextManager[Trial]:
    """Open a lab on a new instance, in a new folder under `out`, and grade it on leaving.

    An exception in the block quarantines the trial as `infrastructure`, and is raised again.
    On a live backend it leaves the trial for `resume` instead.
    """
    rig = Rig(**rig_options)
    return opened(rig.setup_of_task(task, seed, conditions), agent=agent, rig=rig, out=out)


def open_device(
    qtype: str,
    *,
    seed: int | None = None,
    out: str | Path = "trials",
    **rig_options: Unpack[RigOptions],
) -> AbstractContextManager[Trial]:
    """Open a lab on your own `device`, with no task, budget or verdict. It leaves a recording."""
    rig = Rig(**rig_options)
    return opened(rig.setup_of_device(qtype, seed), agent=EXTERNAL, rig=rig, out=out)


@contextmanager
def opened(
    setup: Setup, *, agent: str, rig: Rig = SIMULATED, out: str | Path
) -> Iterator[OpenTrial]:
    with opening(setup, rig, agent, Path(out)) as begun:
        trial = OpenTrial(begun.setup, begun.folder, LabServer(begun))
        if begun.history.report:
            trial.report, trial.awaits_agent = begun.history.report, False
        try:
            yield trial
            trial.lab.finish(trial.report)
        except BaseException as error:
            trial.lab.end()
            if begun.resumable:
                trial.lab.close(None)
                again = f"repeat the command with --resume {shlex.quote(str(trial.folder))}"
                error.add_note(f"Jobs that were sent are not cancelled. To go on, {again}")
                raise
            trial.lab.fault(error)
            trial.report = attrs.evolve(trial.report, ending="interrupted")
            error.add_note(f"The trial does not count. Its files are in {trial.folder}")
            _close(trial, begun.setup)
            raise
        _close(trial, begun.setup)


def _close(trial: OpenTrial, setup: Setup) -> None:
    release_reserve(trial.folder)
    # Only now does a hidden truth reach the disk, where an unconfined agent could read it.
    SEALED.write(trial.folder / SEALED_FILE, setup.sealed)
    trial.lab.close(trial.report)
    if setup.has_task:
        trial._verdict = grade(trial.folder)
        store(trial._verdict)


def run_trial(
    task: str,
    *,
    agent: str = "reference",
    agent_options: Mapping[str, Any] | None = None,
    seed: int | None = None,
    out: str | Path = "trials",
    minutes: float = TIME_LIMIT_MINUTES,
    network: Literal["limited", "open"] = "limited",
    max_dollars: float | None = None,
    conditions: Conditions | None = None,
    **rig_options: Unpack[RigOptions],
) -> Verdict:
    """Let an agent work on a new instance of a task, and grade it."""
    rig = Rig(**rig_options)
    setup = rig.setup_of_task(task, seed, conditions)
    terms = Terms(minutes=minutes, network=network, max_dollars=max_dollars)
    if not 0 < minutes <= MAX_MINUTES:
        raise InputError(f"minutes must be above 0 and at most {MAX_MINUTES:,}, not {minutes}.")
    if network not in ("limited", "open"):
        raise InputError(f"network must be limited or open, not {network!r}.")
    if max_dollars is not None and not 0 < max_dollars < math.inf:
        raise InputError(f"The cap in dollars must be a sum above zero, not {max_dollars}.")
    worker: Agent = qassay.load("agents", agent, options=agent_options or {})
    return attempt(setup, worker, terms, agent=agent, rig=rig, out=out)


def attempt(
    setup: Setup, worker: Agent, terms: Terms, *, agent: str, rig: Rig = SIMULATED, out: str | Path
) -> Verdict:
    with opened(setup, agent=agent, rig=rig, out=out) as trial:
        if trial.awaits_agent:
            # A recording holds the instance, and the answer of whoever made it.
            private = (*terms.private, *([rig.recording.absolute()] if rig.recording else ()))
            # The physics loads on one core while the agent starts on another.
            simulated = rig.backend.lower() == SIMULATOR
            warm_up = setup.qtype.warm_up if setup.qtype and simulated else None
            with serving(trial.lab, listen(), first=warm_up) as address:
                trial.report = _work(trial, worker, attrs.evolve(terms, private=private), address)
    return trial.verdict


def _work(trial: OpenTrial, worker: Agent, terms: Terms, address: Address) -> AgentReport:
    assignment = Assignment(
        task=trial.task,
        work_folder=trial.work_folder.absolute(),
        transcript=trial.folder.absolute() / TRANSCRIPT_FILE,
        url=address.url,
        token=address.token,
        time_limit_s=60 * terms.minutes,
        network=terms.network,
        max_dollars=terms.max_dollars,
        private=terms.private,
    )
    try:
        return worker.work(assignment)
    except Exception as error:  # noqa: BLE001
        trial.lab.fault(error)
        return AgentReport(ending="could not be run")


def last_words(folder: Path) -> str:
    """The end of an agent's output, which is often why it gave no answer."""
    if not (folder / TRANSCRIPT_FILE).is_file():
        return ""
    with (folder / TRANSCRIPT_FILE).open("rb") as stream:
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - 2**16))
        return stream.read().decode(errors="replace").rstrip().rpartition("\n")[2][:300]
