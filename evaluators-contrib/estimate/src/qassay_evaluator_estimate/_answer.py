"""The form of an answer, made from a task's quantities."""

import functools
import reprlib
from collections.abc import Mapping
from typing import Any

import attrs

from qassay import Invalid, setting
from qassay_evaluator_estimate._criteria import Quantity, QuantitySet

LARGEST = 1e100
"""Past any measurement, and small enough that no arithmetic on a claim overflows."""


@attrs.frozen(kw_only=True)
class Claim:
    """A measured value."""

    value: float = setting("The best estimate.", min=-LARGEST, max=LARGEST)
    uncertainty: float = setting("One standard deviation, in the same unit.", min=0, max=LARGEST)


@functools.cache
def answer_type(quantities: tuple[Quantity | QuantitySet, ...]) -> type:
    sets = [quantity for quantity in quantities if isinstance(quantity, QuantitySet)]

    def check_labels(answer: Any) -> None:
        for quantity in sets:
            in_order(quantity, getattr(answer, quantity.name))

    fields = {quantity.name: setting(quantity.help, unit=quantity.unit) for quantity in quantities}
    types = {q.name: Mapping[str, Claim] if q in sets else Claim for q in quantities}
    jobs = setting("The ids of the jobs that the values rest on.", items=(1, 10_000), length=100)
    body = {
        "__doc__": "Measured values, and the jobs whose records show them.",
        "__annotations__": {**types, "jobs": tuple[str, ...]},
        "__attrs_post_init__": check_labels,
        "jobs": jobs,
        **fields,
    }
    return attrs.frozen(kw_only=True)(type("Answer", (), body))


def in_order(quantity: QuantitySet, given: Mapping[str, Claim]) -> list[Claim]:
    """A claim for each of the set's labels, which match in any letter case."""
    labels = {label.lower(): label for label in quantity.labels}
    claims = {}
    for key, claim in given.items():
        label = labels.get(key.lower())
        if label is None:
            problem = f"has the unknown label {reprlib.repr(key)}"
            raise Invalid(f"{problem}; allowed: {reprlib.repr(quantity.labels)}", quantity.name)
        if label in claims:
            raise Invalid("is given twice", quantity.name, label)
        claims[label] = claim
    missing = [label for label in quantity.labels if label not in claims]
    if missing and not quantity.sparse:
        raise Invalid(f"lacks {reprlib.repr(missing)}", quantity.name)
    absent = Claim(value=0.0, uncertainty=0.0)
    return [claims.get(label, absent) for label in quantity.labels]
