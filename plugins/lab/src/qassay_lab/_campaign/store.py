"""A campaign's folder: its secret, its file as last run, and what its trials were run with."""

from collections.abc import Mapping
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
_SHARED = ("seed", "race_instances", "minutes", "network", "backend")
_SECRET_KEY = f"the secret in {SECRET_FILE}"
_VERSION_OF = "the version of "
_FILES_OF = "the files of "


@attrs.frozen
class Stored:
    config: Mapping[str, Any]
    settled: Mapping[str, Any]
    """All that decides a trial's result, by a name for it. A later run may add, never change."""

    @property
    def tasks(self) -> list[str]:
        """Those of every run so far."""
        return [
            key.removeprefix(_VERSION_OF) for key in self.settled if key.startswith(_VERSION_OF)
        ]


CAMPAIGN = qassay.Format("qassay.campaign", 1, Stored)


def settle(
    folder: Path, campaign: Campaign, fingerprints: Mapping[str, str], counted: set[Slot]
) -> Streams:
    """Store the campaign, unless it contradicts trials that count. Returns its secret."""
    if campaign.seed is not None:
        streams = Streams.from_seed(campaign.seed)
    elif counted:
        streams = SECRET.read(folder / SECRET_FILE)
    else:
        streams = Streams.fresh()
    settled = _settings(campaign) | {_SECRET_KEY: name_of(streams)}
    settled |= {_FILES_OF + name: mark for name, mark in fingerprints.items()}
    if (folder / CAMPAIGN_FILE).exists():
        before = CAMPAIGN.read(folder / CAMPAIGN_FILE).settled
        for key in sorted(_keys_behind(counted) & before.keys() & settled.keys()):
            if before[key] != settled[key]:
                raise InputError(
                    f"{folder} has trials with {key} = {qassay.to_json(before[key])}, "
                    f"and it is now {qassay.to_json(settled[key])}.",
                    "Put it back, or give a new name to the agent, condition or campaign.",
                )
        settled = {**before, **settled}
    SECRET.write(folder / SECRET_FILE, streams)
    (folder / SECRET_FILE).chmod(0o600)
    CAMPAIGN.write(folder / CAMPAIGN_FILE, Stored(qassay.to_plain(campaign), settled))
    return streams


def _settings(campaign: Campaign) -> dict[str, Any]:
    settings = {key: getattr(campaign, key) for key in _SHARED}
    settings |= {f"agents.{name}": campaign.agent(name) for name in campaign.agents}
    settings |= {f"conditions.{name}": c for name, c in campaign.named_conditions.items()}
    for task in campaign.task_names():
        settings[_VERSION_OF + task] = qassay.load("tasks", task).version
    return dict(qassay.to_plain(settings))


def _keys_behind(slots: set[Slot]) -> set[str]:
    keys: set[str] = set()
    for slot in slots:
        keys.update(_SHARED, [f"agents.{slot.agent}", f"conditions.{slot.condition}"])
        keys.update([_SECRET_KEY, _VERSION_OF + slot.task, _FILES_OF + slot.agent])
    return keys
