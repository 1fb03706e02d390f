"""Shares a campaign's dollars among the trials that run at one time."""

from collections import defaultdict

from qassay_lab._campaign.config import Slot

HEADROOM = 1.5
"""A trial is allowed at least this many times the dearest that its agent has run."""


class Purse:
    """Each running trial holds an allowance, and together they never exceed what is left."""

    def __init__(self, cap: float | None, workers: int) -> None:
        self._cap = cap
        self._workers = workers
        self._costs: dict[str, list[float]] = defaultdict(list)
        self._held: dict[Slot, float] = {}
        self.spent = 0.0

    def charge(self, agent: str, dollars: float) -> None:
        self._costs[agent].append(dollars)
        self.spent += dollars

    def can_afford(self, agent: str) -> bool:
        """Whether a trial could start now without the cap being likely to cut it short."""
        if self._cap is None:
            return True
        costs = self._costs[agent] or [0.0]
        # With trials still running, it is better to wait for what they give back.
        needed = HEADROOM * max(costs) if self._held else sum(costs) / len(costs)
        return self._free(self._cap) > max(needed, 1e-9)

    def hold(self, slot: Slot) -> float | None:
        if self._cap is None:
            return None
        free = self._free(self._cap)
        share = free / (self._workers - len(self._held))
        wanted = HEADROOM * max(self._costs[slot.agent], default=0.0)
        self._held[slot] = min(free, max(share, wanted))
        return self._held[slot]

    def release(self, slot: Slot) -> None:
        self._held.pop(slot, None)

    def _free(self, cap: float) -> float:
        return cap - self.spent - sum(self._held.values())
