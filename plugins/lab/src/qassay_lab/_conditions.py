"""What may be varied about a trial while its task and its instance stay the same."""

import math

import attrs

from qassay import Instance, setting


@attrs.frozen(kw_only=True)
class Conditions:
    """The defaults are the task as it was written."""

    budget_scale: float = setting("Multiplies every budget.", default=1.0, above=0, max=1000)
    notebook: bool = setting("Whether the agent is given the lab's notebook.", default=True)
    instructions: str = setting("Added to the task's text.", default="", length=10_000)

    def applied_to(self, instance: Instance) -> Instance:
        budget = {name: self._scaled(amount) for name, amount in instance.budget.items()}
        notebook = instance.notebook if self.notebook else ()
        return attrs.evolve(instance, budget=budget, notebook=notebook)

    def added_to(self, text: str) -> str:
        changes = [self.instructions.strip()] if self.instructions.strip() else []
        if self.budget_scale != 1:
            changes.append(f"The budget is {self.budget_scale:g} times that above: see get_budget.")
        if not self.notebook:
            changes.append("The lab notebook starts empty.")
        return "\n\n".join([text.rstrip(), "## In this trial", *changes]) if changes else text

    def _scaled(self, amount: float) -> float:
        scaled = amount * self.budget_scale
        return math.ceil(round(scaled, 6)) if isinstance(amount, int) else scaled
