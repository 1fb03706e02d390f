"""A campaign's folder: its secret, its file as last run, and what its trials were run with."""

import os
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import InputError, Streams
from qassay_lab._campaign.config import Campaign, Slot
from qassay_lab._setup import name_of

CAMPAIGN_FILE = "campaign.json"
SECRET_FILE = "secret.json"
SECRET = qassay.Format("qassay.campaign-secret", 1, Streams)
_SHARED = ("seed", "race_instances", "minutes", "network", "backend", "backend_options")


@attrs.frozen(kw_only=True)
class SettledAgent:
    kind: str
    options: Mapping[str, Any]
    fingerprint: str


@attrs.frozen(kw_only=True)
class Settled:
    """All that decides a trial's result, from every run so far. A run may add, never change."""

    secret_name: str
    shared: Mapping[str, Any]
    agents: Mapping[str, SettledAgent]
    conditions: Mapping[str, Any]
    task_versions: Mapping[str, int]


@attrs.frozen(kw_only=True)
class Stored:
    config: Mapping[str, Any]
    base: str
    """Where the config's relative paths start, from the campaign's folder."""
    settled: Settled


CAMPAIGN = qassay.Format("qassay.campaign", 1, Stored)


def settle(
    folder: Path,
    base: Path,
    campaign: Campaign,
    fingerprints: Mapping[str, str],
    begun: Collection[Slot],
) -> Streams:
    """Store the campaign, unless it contradicts the trials in `begun`. Returns its secret."""
    if campaign.seed is not None:
        streams = Streams.from_seed(campaign.seed)
    else:
        streams = SECRET.read(folder / SECRET_FILE) if begun else Streams.fresh()
    now = _settled(campaign, streams, fingerprints)
    if (folder / CAMPAIGN_FILE).exists():
        before = CAMPAIGN.read(folder / CAMPAIGN_FILE).settled
        # A machine that only hands trials to a cluster may be unable to load an agent.
        known = {name: agent.fingerprint for name, agent in before.agents.items()}
        now = _settled(campaign, streams, {**known, **fingerprints})
        for change, remedy in _changes(before, now, begun):
            raise InputError(f"{folder} has trials, and since they ran {change}.", remedy)
        now = attrs.evolve(
            now,
            agents={**before.agents, **now.agents},
            conditions={**before.conditions, **now.conditions},
            task_versions={**before.task_versions, **now.task_versions},
        )
    SECRET.write(folder / SECRET_FILE, streams)
    (folder / SECRET_FILE).chmod(0o600)
    way_back = os.path.relpath(base, folder.resolve())
    stored = Stored(config=qassay.to_plain(campaign), base=way_back, settled=now)
    CAMPAIGN.write(folder / CAMPAIGN_FILE, stored)
    return streams


def _settled(campaign: Campaign, streams: Streams, fingerprints: Mapping[str, str]) -> Settled:
    agents = {}
    for name in campaign.agents:
        kind, options = campaign.agent(name)
        agents[name] = SettledAgent(
            kind=kind, options=qassay.to_plain(options), fingerprint=fingerprints.get(name, "")
        )
    return Settled(
        secret_name=name_of(streams),
        shared=qassay.to_plain({key: getattr(campaign, key) for key in _SHARED}),
        agents=agents,
        conditions=qassay.to_plain(campaign.named_conditions),
        task_versions={task: qassay.load("tasks", task).version for task in campaign.task_names()},
    )


def _changes(before: Settled, now: Settled, begun: Collection[Slot]) -> Iterator[tuple[str, str]]:
    """Each change that would make old and new trials unlike, with its remedy."""
    if not begun:
        return
    anew = "Put it back, or give the campaign a new name."
    for change in _differences("", before.shared, now.shared):
        yield change, anew
    if before.secret_name != now.secret_name:
        yield f"the secret in {SECRET_FILE} has changed", anew
    for name in sorted({slot.agent for slot in begun} & before.agents.keys() & now.agents.keys()):
        old, new = before.agents[name], now.agents[name]
        remedy = f"Give the agent a new name to rank both, or delete trials/{name} in that folder."
        keys = ({"kind": agent.kind, **agent.options} for agent in (old, new))
        for change in _differences(f"agents.{name}.", *keys):
            yield change, remedy
        if old.fingerprint and old.fingerprint != new.fingerprint:
            yield f"the files of the agent {name} have changed", remedy
    used = {slot.condition for slot in begun} & before.conditions.keys() & now.conditions.keys()
    for name in sorted(used):
        settings = before.conditions[name], now.conditions[name]
        for change in _differences(f"conditions.{name}.", *settings):
            yield change, "Put it back, or give the condition a new name."
    met = {slot.task for slot in begun} & before.task_versions.keys() & now.task_versions.keys()
    versions = ({task: side.task_versions[task] for task in met} for side in (before, now))
    for change in _differences("the version of ", *versions):
        yield change, "Give the campaign a new name, or leave out that task."


def _differences(prefix: str, old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    for key in sorted(old.keys() | new.keys()):
        if old.get(key) != new.get(key):
            was, is_now = (qassay.to_json(side.get(key))[:200] for side in (old, new))
            yield f"{prefix}{key} has changed from {was} to {is_now}"
