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


def applied(conditions: Conditions, instance: Instance) -> Instance:
    scale = conditions.budget_scale
    budget = {name: _scaled(amount, scale) for name, amount in instance.budget.items()}
    notebook = instance.notebook if conditions.notebook else ()
    return attrs.evolve(instance, budget=budget, notebook=notebook)


def explained(conditions: Conditions, text: str) -> str:
    """A task's text, with what these conditions change."""
    changes = [conditions.instructions.strip()] if conditions.instructions.strip() else []
    if (scale := conditions.budget_scale) != 1:
        changes.append(f"The budget is {scale:g} times that above: see get_budget.")
    if not conditions.notebook:
        changes.append("The lab notebook starts empty.")
    return "\n\n".join([text.rstrip(), "## In this trial", *changes]) if changes else text


def _scaled(amount: float, scale: float) -> float:
    return math.ceil(round(amount * scale, 6)) if isinstance(amount, int) else amount * scale
