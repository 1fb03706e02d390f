"""Runs a campaign's missing trials. The folder is the only state, so running again resumes."""

import contextlib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import qassay
from qassay import Document, Events, InputError, Invalid, MissingError
from qassay_kit_workers import Workers
from qassay_lab._campaign.config import Campaign, Slot
from qassay_lab._campaign.order import paid_for
from qassay_lab._campaign.schedule import CampaignResult, Schedule
from qassay_lab._campaign.store import CAMPAIGN, CAMPAIGN_FILE, settle
from qassay_lab._grading import VERDICT_FILE
from qassay_lab._rig import Rig
from qassay_lab._setup import SEALED_FILE
from qassay_lab._stored import StoredTrial, read_trials

__all__ = ["CampaignResult", "bench"]


def bench(
    source: str | Path,
    *,
    settings: Sequence[str] = (),
    out: str | Path | None = None,
    live: bool = False,
    executor: str = "local",
    executor_options: Mapping[str, Any] | None = None,
    observers: Iterable[object] = (),
) -> CampaignResult:
    """Run or resume a campaign, from its file or its folder.

    `settings` are assignments such as `repeats=5`. `live` allows jobs to reach a vendor or real
    equipment. Workers import the main module, so a script must call this under
    `if __name__ == "__main__":`.
    """
    source = Path(source)
    if source.is_dir() and out is not None:
        raise InputError("A campaign's folder is resumed where it is.", "Leave out --out.")
    if live and executor.lower() != "local":
        raise InputError("Live trials run one at a time, on this machine.", "Leave out --executor.")
    document = _read(source, settings)
    base = document.folder.resolve()
    with document.blaming():
        campaign = qassay.parse(Campaign, document.data)
        slots = campaign.slots()
        with contextlib.chdir(base):
            fingerprints = _check_plugins(campaign, here=executor.lower() == "local")
    folder = source if source.is_dir() else _folder_for(source, campaign, out)
    workers = 1 if live else campaign.workers  # two trials must not drive one apparatus
    pool = Workers(executor, workers, executor_options or {}, cpu_bound=False)
    with pool:
        folder.mkdir(parents=True, exist_ok=True)
        with qassay.locked(folder):
            trials = read_trials(folder)
            counted = {_slot_of(trial) for trial in trials if trial.counts}
            begun = counted | _ungraded(folder, live)
            streams = settle(folder, base, campaign, fingerprints, begun)
            run = Schedule(
                folder=folder,
                base=base,
                campaign=campaign,
                streams=streams,
                fingerprints=fingerprints,
                live=live,
                pool=pool,
                events=Events(observers),
                planned=len(slots),
            )
            for trial in trials:
                run.account_for(trial)
            return run.complete([slot for slot in slots if slot not in counted])


def _read(source: Path, settings: Sequence[str]) -> Document:
    if source.is_dir():
        file = source / CAMPAIGN_FILE
        stored = CAMPAIGN.read(file)
        base = source / stored.base  # which may be gone, if the folder was moved
        document = Document(dict(stored.config), {(): str(file)}, base if base.is_dir() else Path())
    else:
        document = Document.read(source)
    for assignment in settings:
        document = document.with_setting(assignment)
    return document


def _folder_for(file: Path, campaign: Campaign, out: str | Path | None) -> Path:
    stem = re.sub(r"(\.campaign)?\.\w+$", "", file.name) or file.name
    return Path(file.parent / "campaigns" if out is None else out, campaign.name or stem)


def _check_plugins(campaign: Campaign, here: bool) -> dict[str, str]:
    """Find every fault that can be found before a trial is paid for, and each agent's files."""
    fingerprints = {}
    qassay.find("backends", campaign.backend.partition(":")[0])
    Rig(backend=campaign.backend, backend_options=campaign.backend_options)
    kinds = [plugin.name for plugin in qassay.installed("agents")]
    for name in campaign.agents:
        kind, options = campaign.agent(name)
        if kind == name and options and name.lower() not in kinds:
            raise Invalid(f"needs a `kind`, one of: {', '.join(kinds)}", "agents", name)
        qassay.find("agents", kind)
        try:
            with qassay.within("agents", name):
                agent = qassay.load("agents", kind, options=options)
            fingerprints[name] = getattr(agent, "fingerprint", "")
        except MissingError:
            if here:  # a cluster's workers may have the program or the key that this machine lacks
                raise
    return fingerprints


def _slot_of(trial: StoredTrial) -> Slot:
    v = trial.verdict
    return Slot(agent=v.agent, condition=v.condition, task=v.task, repeat=v.repeat)


def _ungraded(folder: Path, live: bool) -> set[Slot]:
    """Places with a trial that may yet count: it lacks only its verdict, or is live and paused."""
    slots = set()
    for sealed in folder.glob(f"trials/*/*/*/*/*/{SEALED_FILE}"):
        agent, condition, task, repeat = sealed.parts[-6:-2]
        may_count = not sealed.with_name(VERDICT_FILE).exists() or (
            live and paid_for(sealed.parents[1])
        )
        if repeat.isdecimal() and may_count:
            slots.add(Slot(agent=agent, condition=condition, task=task, repeat=int(repeat)))
    return slots
