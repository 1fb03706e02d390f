"""The beginning of a trial's folder: a new one, or an interrupted one taken up again."""

import math
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import Backend, InputError, Verifier
from qassay_lab._budget import Budget
from qassay_lab._delivery import WORK_FOLDER
from qassay_lab._entries import Entry
from qassay_lab._grading import VERDICT_FILE
from qassay_lab._history import History, content_of, history_of
from qassay_lab._log import FORMAT, GRADERS_JOB, Log, read_log, read_resumable
from qassay_lab._rig import Rig
from qassay_lab._setup import SEALED, SEALED_FILE, Setup, commitment_to

RESERVE_FILE = ".reserve"
RESERVE_BYTES = 2**18
RESERVE_STEP_BYTES = 2**20
"""An agent may be able to look up the reserve's size, which must not tell that of the instance."""


@attrs.frozen(kw_only=True)
class Opening:
    """All that a lab is made from."""

    setup: Setup
    verifier: Verifier | None
    backend: Backend | None
    budget: Budget
    folder: Path
    log: Log
    resumable: bool
    recorded_checks: list[str] | None
    """In a replay: the content of each job of the recording's grader."""
    history: History = attrs.Factory(History)
    """What happened before a restart."""


@contextmanager
def opening(setup: Setup, rig: Rig, agent: str, out: Path) -> Iterator[Opening]:
    """Whatever can be refused is refused before a folder is made or changed."""
    so_far = read_resumable(rig.resume) if rig.resume else []
    earlier = so_far[0].body if so_far else {}
    options = {**history_of(so_far, graded=False).backend_options, **rig.backend_options}
    rig = attrs.evolve(rig, backend_options=options)  # a cap must not lapse for being left out
    recorded = read_log(rig.recording) if rig.recording else []
    _check_same(earlier, backend=rig.backend, agent=agent)
    trial = earlier.get("trial") or secrets.token_hex(8)
    backend = rig.open(setup, trial)
    source = backend.source if backend else ""
    _check_same(earlier, source=source)  # or a dry run's records could join the apparatus's
    verifier = setup.verifier() if setup.has_task else None
    live = backend is not None and backend.live
    _check_fit(setup, rig, verifier, live)
    if live and not (rig.device or rig.recording or rig.resume):
        # The drawn notebook is of a device that is not there.
        setup = setup.with_instance(attrs.evolve(setup.instance, notebook=()))
    budget = _capped(setup, backend, verifier.live_shots if live and verifier else 0)
    if recorded and verifier:  # with its cap, since a solver may size its jobs by the budget
        budget = dict(history_of(recorded, graded=False).budget)
    folder = rig.resume or qassay.new_folder(out, f"{setup.name or setup.qtype_name}-")
    with qassay.locked(folder), _reserving(folder, setup):
        log = Log(folder)
        made = Opening(
            setup=setup,
            verifier=verifier,
            backend=backend,
            budget=Budget(budget, has_device=backend is not None),
            folder=folder,
            log=log,
            resumable=live and not rig.recording,
            recorded_checks=_checks_in(recorded) if recorded else None,
        )
        if (folder / WORK_FOLDER).is_symlink():  # to a shared folder, left by a kill
            (folder / WORK_FOLDER).unlink()
        (folder / WORK_FOLDER).mkdir(exist_ok=True)
        if rig.resume:
            log.take_up()
            (folder / VERDICT_FILE).unlink(missing_ok=True)  # of its quarantine
            log.append("resumed", backend_options=options, budget=budget)
            yield attrs.evolve(made, history=history_of(read_resumable(folder), graded=False))
            return
        if made.resumable:  # a live trial has no truth to hide, and a restart needs the rest
            SEALED.write(folder / SEALED_FILE, setup.sealed)
        log.append(
            "opened",
            **FORMAT,
            trial=trial,
            task=setup.name,
            task_version=setup.task.version if verifier else 0,
            qtype=setup.qtype_name,
            commitment=commitment_to(setup.sealed),
            archetype=setup.task.archetype if verifier else "",
            archetype_version=verifier.version if verifier else 0,
            software=setup.software,
            agent=agent,
            backend=rig.backend,
            backend_options=rig.backend_options,
            source=source,
            live=live,
            replays=recorded[-1].hash if recorded else "",
            conditions=setup.conditions,
            condition=setup.condition,
            repeat=setup.repeat,
            seen_grade=setup.seen_grade,
            budget=budget,
            text=setup.text,
        )
        yield made


@contextmanager
def _reserving(folder: Path, setup: Setup) -> Iterator[None]:
    """Hold the room that closing the trial needs. On a full disk, the secret would be lost."""
    needed = RESERVE_BYTES + 4 * len(qassay.to_json(setup.sealed))  # it is stored indented
    size = math.ceil(needed / RESERVE_STEP_BYTES) * RESERVE_STEP_BYTES
    try:
        (folder / RESERVE_FILE).write_bytes(secrets.token_bytes(size))
        yield
    finally:
        release_reserve(folder)


def release_reserve(folder: Path) -> None:
    (folder / RESERVE_FILE).unlink(missing_ok=True)


def _checks_in(recorded: list[Entry]) -> list[str]:
    jobs = history_of(recorded, graded=False).jobs.values()
    checks = (job for job in jobs if job.job.startswith(GRADERS_JOB) and job.record)
    return [content_of(job.action, job.arguments) for job in checks]


def _check_same(earlier: Mapping[str, Any], **now: str) -> None:
    for what, given in now.items():
        if earlier and earlier[what].lower() != given.lower():
            raise InputError(
                f"The trial's {what} was {earlier[what]}, not {given}.",
                "Repeat the command that began it, with --resume added.",
            )


def _check_fit(setup: Setup, rig: Rig, verifier: Verifier | None, live: bool) -> None:
    if live and verifier and verifier.needs_truth:
        raise InputError(
            f"{setup.name} is graded against a hidden truth, which {rig.backend} lacks.",
            "Run it on the simulator.",
        )
    if rig.device and verifier and not live:
        raise InputError(
            f"On the {rig.backend} backend, {setup.name} draws a hidden device of its own.",
            f"To simulate yours: qassay serve --qtype {setup.qtype_name} --device FILE",
        )


def _capped(setup: Setup, backend: Backend | None, graders_shots: int) -> dict[str, float]:
    budget = dict(setup.instance.budget)
    if backend is None or backend.max_shots is None:
        return budget
    # The grader's shots are kept back, or an agent could leave it none.
    left = backend.max_shots - graders_shots
    if left <= 0:
        raise InputError(
            f"The cap is {backend.max_shots:,} shots; the grader alone takes {graders_shots:,}.",
            "Raise it with --backend-option max_shots=N.",
        )
    return budget | {"shots": min(left, budget.get("shots", left))}
