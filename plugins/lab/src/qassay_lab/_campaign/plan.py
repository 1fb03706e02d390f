"""What a stored campaign set out to do."""

from fnmatch import fnmatch
from pathlib import Path

import attrs

import qassay
from qassay import InputError, Invalid
from qassay_lab._campaign.config import Campaign
from qassay_lab._campaign.store import CAMPAIGN, CAMPAIGN_FILE


@attrs.frozen(kw_only=True)
class CampaignPlan:
    """Safe to show: it holds no secret, no seed and none of the agents' options."""

    name: str
    agents: tuple[str, ...]
    conditions: tuple[str, ...]
    tasks: tuple[str, ...]
    repeats: int
    minutes: float
    network: str
    backend: str
    max_dollars: float | None

    @property
    def trials(self) -> int:
        return len(self.agents) * len(self.conditions) * len(self.tasks) * self.repeats


def read_plan(folder: str | Path) -> CampaignPlan:
    """The campaign in a folder, as last run. Its tasks and agents need not be installed."""
    file = Path(folder) / CAMPAIGN_FILE
    stored = CAMPAIGN.read(file)
    try:
        campaign = qassay.parse(Campaign, stored.config)
    except Invalid as error:
        raise InputError(f"{file} is damaged: {error.cause}") from None
    # A pattern may match other tasks here than where the campaign ran.
    met = stored.settled.task_versions
    return CampaignPlan(
        name=campaign.name or Path(folder).resolve().name,
        agents=tuple(campaign.agents),
        conditions=tuple(campaign.named_conditions),
        tasks=tuple(
            task for task in met if any(fnmatch(task.lower(), p) for p in campaign.task_patterns)
        ),
        repeats=campaign.repeats,
        minutes=campaign.minutes,
        network=campaign.network,
        backend=campaign.backend,
        max_dollars=campaign.max_dollars,
    )
