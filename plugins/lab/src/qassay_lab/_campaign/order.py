"""One trial of a campaign, run on a worker that may not share the campaign's file system."""

import io
import os
import shutil
import stat
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import attrs

import qassay
from qassay import InputError, QassayError, Streams
from qassay_lab._campaign.config import Campaign, Slot
from qassay_lab._campaign.store import SECRET, SECRET_FILE
from qassay_lab._delivery import WORK_FOLDER
from qassay_lab._grading import VERDICT_FILE, Verdict, grade, store
from qassay_lab._log import read_resumable
from qassay_lab._rig import Rig
from qassay_lab._setup import SEALED_FILE, Setup
from qassay_lab._stored import REVIEWS_FILE, read_trials
from qassay_lab._trial import Terms, attempt

MAX_WORK_BYTES = 512 * 2**20
"""Of an agent's own files, when they must travel."""
MAX_DEPTH = 16


@attrs.frozen(kw_only=True)
class Order:
    folder: Path
    base: Path
    """Where the campaign's relative paths start."""
    campaign: Campaign
    streams: Streams
    slot: Slot
    fingerprint: str
    """The agent's, when the run began."""
    live: bool
    max_dollars: float | None


Reply = bytes | QassayError | OSError | None


def carry_out(order: Order) -> Reply:
    """Run the trial in its place; or, if that is out of reach, return its folder as a zip file.

    An error is returned, since one that was raised would end the other workers' trials too.
    """
    with suppress(OSError):  # a cluster's worker may have the agent's files where it stands
        os.chdir(order.base)
    try:
        return _carry_out(order)
    except (QassayError, OSError) as error:
        return error


def _carry_out(order: Order) -> bytes | None:
    if not _is_within_reach(order):
        out = Path(tempfile.mkdtemp(prefix="qassay-trial-"))
        try:
            return _packed(_attempt(order, out).directory)
        finally:
            with suppress(RecursionError):  # an agent's folders may nest without end
                shutil.rmtree(out, ignore_errors=True)
    place = order.slot.folder(order.folder)
    place.mkdir(parents=True, exist_ok=True)
    # A worker of an earlier run may have outlived its campaign, and still be at this trial.
    with _in_turn(place):
        _finish_grading(place)
        if not any(trial.counts for trial in read_trials(place)):
            _attempt(order, place)
    return None


def unpack(packed: bytes, place: Path) -> None:
    place.mkdir(parents=True, exist_ok=True)
    with (
        tempfile.TemporaryDirectory(prefix=".", dir=place) as draft,
        zipfile.ZipFile(io.BytesIO(packed)) as archive,
    ):
        archive.extractall(draft)
        for trial in Path(draft).iterdir():
            trial.rename(place / trial.name)


def _attempt(order: Order, out: Path) -> Verdict:
    campaign, slot = order.campaign, order.slot
    is_race = qassay.load("tasks", slot.task).race is not None
    instance = (slot.repeat - 1) % (campaign.race_instances if is_race else campaign.repeats)
    setup = Setup.draw(slot.task, campaign.seed, order.streams.branch(slot.task, instance))
    setup = setup.under(campaign.named_conditions[slot.condition])
    setup = attrs.evolve(setup, condition=slot.condition, repeat=slot.repeat)
    kind, options = campaign.agent(slot.agent)
    worker = qassay.load("agents", kind, options=options)
    if order.fingerprint and order.fingerprint != getattr(worker, "fingerprint", ""):
        raise InputError(
            f"The files of the agent {slot.agent} are not those with which this run began.",
            "Put them back, or give the agent a new name.",
        )
    terms = Terms(
        minutes=campaign.minutes,
        network=campaign.network,
        max_dollars=order.max_dollars,
        private=(order.folder,),
    )
    rig = Rig(backend=campaign.backend, backend_options=campaign.backend_options, live=order.live)
    if order.live and (earlier := paid_for(out)):
        rig = attrs.evolve(rig, resume=earlier)
        setup = rig.setup_of_task(slot.task, None, None)
    return attempt(setup, worker, terms, agent=slot.agent, rig=rig, out=out)


def paid_for(place: Path) -> Path | None:
    """A live trial that can go on with the jobs that it has already sent."""
    for sealed in sorted(place.glob(f"*/{SEALED_FILE}"), reverse=True):
        with suppress(InputError):
            if read_resumable(sealed.parent) and not sealed.with_name(REVIEWS_FILE).exists():
                return sealed.parent
    return None


def _is_within_reach(order: Order) -> bool:
    try:
        return SECRET.read(order.folder / SECRET_FILE) == order.streams
    except InputError:
        return False


@contextmanager
def _in_turn(place: Path) -> Iterator[None]:
    with ExitStack() as stack:
        while True:
            try:
                stack.enter_context(qassay.locked(place))
                break
            except InputError:
                time.sleep(0.2)
        yield


def _finish_grading(place: Path) -> None:
    """A trial that was killed after its agent had finished needs only its verdict."""
    for sealed in place.glob(f"*/{SEALED_FILE}"):
        if not sealed.with_name(VERDICT_FILE).exists():
            with suppress(InputError):  # its log was never closed
                store(grade(sealed.parent))


def _packed(trial: Path) -> bytes:
    buffer = io.BytesIO()
    room = MAX_WORK_BYTES
    with zipfile.ZipFile(buffer, "w", strict_timestamps=False) as archive:
        for path in _files_in(trial, MAX_DEPTH):
            if path.is_relative_to(trial / WORK_FOLDER):
                name_is_text = str(path).isprintable()
                if path.stat().st_size > room or not (name_is_text and os.access(path, os.R_OK)):
                    continue
                room -= path.stat().st_size
            archive.write(path, path.relative_to(trial.parent))
    return buffer.getvalue()


def _files_in(folder: Path, depth: int) -> Iterator[Path]:
    """Links stay behind, since they may lead out of the folder."""
    with suppress(OSError):
        for path in sorted(folder.iterdir()):
            mode = path.lstat().st_mode
            if stat.S_ISREG(mode):
                yield path
            elif stat.S_ISDIR(mode) and depth:
                yield from _files_in(path, depth - 1)
