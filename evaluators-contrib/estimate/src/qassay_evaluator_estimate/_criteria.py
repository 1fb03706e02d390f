"""What a task supplies: its physics."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs

from qassay import Instance, Job, Limit


class Unsupported(Exception):
    """The cited jobs cannot support an answer. The message says what they lack."""


LEAST_UNCERTAINTY = 1 / 3
"""As a share of the refit's error. A better estimator than the refit gains less than this."""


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
    least_uncertainty: float = LEAST_UNCERTAINTY
    """The smallest uncertainty that an answer may state, as a share of the refit's error."""

    def tolerance_at(self, value: float) -> float:
        return self.tolerance * abs(value) if self.relative else self.tolerance


@attrs.frozen(kw_only=True)
class QuantitySet:
    """Labelled numbers in one unit, measured together, such as a Hamiltonian's coefficients."""

    name: str
    help: str
    unit: str
    labels: tuple[str, ...] = attrs.field()
    tolerance: float = attrs.field(validator=attrs.validators.gt(0))
    """On each number, in the unit."""
    relative_l2: float | None = None
    """A bound on the errors' Euclidean norm, as a fraction of the values'."""
    sparse: bool = False
    """Whether an answer may leave labels out, and so claim that they are zero."""

    @labels.validator
    def _are_distinct(self, _field: object, labels: tuple[str, ...]) -> None:
        if not labels or len({label.lower() for label in labels}) < len(labels):
            raise ValueError(f"{self.name} needs labels, which differ by more than letter case")


@attrs.frozen
class Fitted:
    """What the records say of a number."""

    value: float = attrs.field(converter=float)
    error: float = attrs.field(converter=float)
    """One standard deviation. It must grow to cover any other value that fits about as well."""


@attrs.frozen(kw_only=True)
class Merit:
    """A figure of the cited experiments themselves, such as how well they use their time."""

    limit: Limit
    """It names the figure, and its check."""
    measure: Callable[[Instance, Sequence[Job]], float]
    """From the hidden instance and the cited jobs, once they have passed `precision`."""


@attrs.frozen(kw_only=True)
class Criteria:
    """Each function gets the cited jobs, in the order in which they ran.

    Where a `Quantity` has one number or `Fitted`, a `QuantitySet` has a mapping of them by label.
    """

    quantities: tuple[Quantity | QuantitySet, ...] = attrs.field()
    evidence: Callable[[Any, Sequence[Job]], str]
    """From the spec and the requests: what the jobs hold, in words that the agent will read.

    Raises `Unsupported` when that is not the kind of experiment required.
    """
    refit: Callable[
        [Any, Sequence[Job], Mapping[str, Any]], Mapping[str, Fitted | Mapping[str, Fitted]]
    ]
    """From the spec, the raw records and the claimed values: every quantity, by name.

    The claim is only a place to start from, and a fit that starts there must be shown to be good.
    May raise `Unsupported`.
    """
    truth: Callable[[Instance, Sequence[Job]], Mapping[str, float | Mapping[str, float]]]
    """From the hidden instance: every quantity, as it was when those jobs ran."""
    blind: Sequence[Any]
    """Actions that count as evidence, yet cannot show the quantities.

    Certification runs them and claims the true values, which must never pass.
    """
    needs_truth: bool = False
    """Whether the task means nothing on a real device, and so refuses a live backend."""
    merits: tuple[Merit, ...] = ()
    """A task that has any refuses a live backend too."""

    @quantities.validator
    def _are_distinct(self, _field: object, quantities: tuple[Quantity | QuantitySet, ...]) -> None:
        # With no quantity every check would pass. An answer's keys match in any letter case.
        keys = {"jobs", *(quantity.name.lower() for quantity in quantities)}
        if not quantities or len(keys) <= len(quantities):
            raise ValueError("a task needs quantities, whose names differ and are not `jobs`")
