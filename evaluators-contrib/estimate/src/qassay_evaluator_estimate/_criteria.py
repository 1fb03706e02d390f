"""What a task supplies: its physics."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs

from qassay import Instance, Job


class Unsupported(Exception):
    """The cited jobs cannot support an answer. The message says what they lack."""


@attrs.frozen(kw_only=True)
class Quantity:
    """A number that the agent must measure."""

    name: str
    """Its key in the answer, with the unit: `t1_us`."""
    help: str
    unit: str
    tolerance: float = attrs.field(validator=attrs.validators.gt(0))
    """In the unit, or a fraction of the value if `relative`."""
    relative: bool = False

    def tolerance_at(self, value: float) -> float:
        return self.tolerance * abs(value) if self.relative else self.tolerance


@attrs.frozen
class Fitted:
    """What the records say of a quantity."""

    value: float = attrs.field(converter=float)
    error: float = attrs.field(converter=float)
    """One standard deviation. It must grow to cover any other value that fits about as well."""


@attrs.frozen(kw_only=True)
class Criteria:
    """Each function gets the cited jobs, in the order in which they ran."""

    quantities: tuple[Quantity, ...]
    evidence: Callable[[Any, Sequence[Job]], str]
    """From the spec and the requests: what the jobs hold, in words that the agent will read.

    Raises `Unsupported` when that is not the kind of experiment required.
    """
    refit: Callable[[Any, Sequence[Job]], Mapping[str, Fitted]]
    """From the spec and the raw records: every quantity, by name. May raise `Unsupported`."""
    truth: Callable[[Instance, Sequence[Job]], Mapping[str, float]]
    """From the hidden instance: every quantity, as it was when those jobs ran."""
    blind: Sequence[Any]
    """Actions that count as evidence, yet cannot show the quantities.

    Certification runs them and claims the true values, which must never pass.
    """
