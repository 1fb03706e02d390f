"""What an agent may spend."""

from collections.abc import Mapping

from qassay_lab._tools import Refused

MAX_JOBS = 100_000
_ROUNDING = 1e-12


class Budget:
    """Amounts by resource. One that the task does not list is free, except a device's `jobs`."""

    def __init__(self, total: Mapping[str, float], *, has_device: bool) -> None:
        self.total = {"jobs": MAX_JOBS, **total} if has_device else dict(total)
        self.spent: dict[str, float] = {}

    @property
    def remaining(self) -> dict[str, float]:
        return {name: max(0, most - self.spent.get(name, 0)) for name, most in self.total.items()}

    def charge(self, cost: Mapping[str, float]) -> None:
        """Take all of the cost, or none of it."""
        if not all(amount >= 0 for amount in cost.values()):
            raise ValueError(f"a cost must be zero or more: {cost}")
        for name, left in self.remaining.items():
            if cost.get(name, 0) > left + _ROUNDING * self.total[name]:
                raise Refused(
                    f"Over budget: this needs {cost[name]:,.10g} of {name}, "
                    f"and {left:,.10g} of {self.total[name]:,.10g} remain. Nothing was charged."
                )
        self.add(cost)

    def add(self, cost: Mapping[str, float]) -> None:
        for name, amount in cost.items():
            self.spent[name] = self.spent.get(name, 0) + amount
