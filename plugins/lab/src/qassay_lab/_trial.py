"""A trial from start to end: draw, open the lab, let the agent work, close, grade."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Literal

import attrs

import qassay
from qassay import Agent, AgentReport, Assignment, Backend, Bench, Instance, Task
from qassay_lab._conditions import Conditions
from qassay_lab._delivery import WORK_FOLDER
from qassay_lab._doors.http import listen, serving
from qassay_lab._grading import Verdict, grade, store
from qassay_lab._lab import Lab
from qassay_lab._log import FORMAT, Log
from qassay_lab._setup import SEALED, SEALED_FILE, Setup, commitment_to

TIME_LIMIT_MINUTES = 180
TRANSCRIPT_FILE = "transcript.txt"


@attrs.frozen(kw_only=True)
class Terms:
    """What an agent is allowed."""

    minutes: float = TIME_LIMIT_MINUTES
    network: Literal["limited", "open"] = "limited"
    max_dollars: float | None = None
    private: tuple[Path, ...] = ()


@attrs.define
class Trial:
    task: Task
    instance: Instance
    """Hidden from the agent."""
    folder: Path
    lab: Lab
    report: AgentReport = AgentReport(ending="finished")
    """How the agent ran, for the record."""
    _verdict: Verdict | None = None

    @property
    def work_folder(self) -> Path:
        return self.folder / WORK_FOLDER

    @property
    def verdict(self) -> Verdict:
        if self._verdict is None:
            raise RuntimeError("A trial has no verdict until its `with` block ends.")
        return self._verdict


def open_trial(
    task: str,
    *,
    agent: str = "external",
    backend: str = "simulator",
    seed: int | None = None,
    out: str | Path = "trials",
    conditions: Conditions | None = None,
) -> AbstractContextManager[Trial]:
    """Open a lab on a new instance, in a new folder under `out`, and grade it on leaving.

    An exception in the block quarantines the trial as `infrastructure`, and is raised again.
    """
    setup = Setup.draw(task, seed).under(conditions or Conditions())
    return opened(setup, agent=agent, backend=backend, out=out)


@contextmanager
def opened(
    setup: Setup, *, agent: str, backend: str = "simulator", out: str | Path
) -> Iterator[Trial]:
    device = _backend(setup, backend)
    verifier = setup.verifier()
    live = device is not None and device.live
    if live and verifier.needs_truth:
        raise qassay.InputError(
            f"{setup.name} is graded against a hidden truth, which the {backend} backend lacks.",
            "Run it on the simulator.",
        )
    folder = qassay.new_folder(Path(out), f"{setup.name}-")
    (folder / WORK_FOLDER).mkdir()
    log = Log(folder)
    log.append(
        "opened",
        **FORMAT,
        task=setup.name,
        task_version=setup.task.version,
        commitment=commitment_to(setup.sealed),
        archetype=setup.task.archetype,
        archetype_version=verifier.version,
        agent=agent,
        backend=backend,
        live=live,
        conditions=setup.conditions,
        condition=setup.condition,
        repeat=setup.repeat,
        budget=setup.instance.budget,
        text=setup.text,
    )
    trial = Trial(setup.task, setup.instance, folder, Lab(setup, verifier, folder, log, device))
    try:
        yield trial
    except BaseException as error:
        trial.lab.fault(error)
        trial.report = attrs.evolve(trial.report, ending="interrupted")
        error.add_note(f"The trial does not count. Its files are in {folder}")
        raise
    finally:
        trial.lab.end()
        # Only now does anything hidden reach the disk, where an unconfined agent could read it.
        SEALED.write(folder / SEALED_FILE, setup.sealed)
        trial.lab.close(**attrs.asdict(trial.report, recurse=False))
        trial._verdict = grade(folder)
        store(trial._verdict)


def run_trial(
    task: str,
    *,
    agent: str = "reference",
    agent_options: Mapping[str, Any] | None = None,
    backend: str = "simulator",
    seed: int | None = None,
    out: str | Path = "trials",
    minutes: float = TIME_LIMIT_MINUTES,
    network: Literal["limited", "open"] = "limited",
    max_dollars: float | None = None,
    conditions: Conditions | None = None,
) -> Verdict:
    """Let an agent work on a new instance of a task, and grade it."""
    setup = Setup.draw(task, seed).under(conditions or Conditions())
    terms = Terms(minutes=minutes, network=network, max_dollars=max_dollars)
    worker: Agent = qassay.load("agents", agent, options=agent_options or {})
    return attempt(setup, worker, terms, agent=agent, backend=backend, out=out)


def attempt(
    setup: Setup,
    worker: Agent,
    terms: Terms,
    *,
    agent: str,
    backend: str = "simulator",
    out: str | Path,
) -> Verdict:
    with (
        opened(setup, agent=agent, backend=backend, out=out) as trial,
        serving(trial.lab, listen()) as address,
    ):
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
            trial.report = worker.work(assignment)
        except Exception as error:  # noqa: BLE001
            trial.lab.fault(error)
            trial.report = AgentReport(ending="could not be run")
    return trial.verdict


def last_words(folder: Path) -> str:
    """The end of an agent's output, which is often why it gave no answer."""
    file = folder / TRANSCRIPT_FILE
    text = file.read_text(encoding="utf-8", errors="replace") if file.is_file() else ""
    return text.rstrip().rpartition("\n")[2][:300]


def _backend(setup: Setup, name: str) -> Backend | None:
    if setup.qtype is None or setup.task.qtype is None:
        qassay.find("backends", name)
        return None
    bench = Bench(
        qtype_name=setup.task.qtype,
        qtype=setup.qtype,
        device=setup.instance.device,
        streams=setup.streams.branch("noise"),
    )
    backend: Backend = qassay.load("backends", name, bench=bench)
    return backend
