"""Sweeps: one job runs an experiment at many points, with some of its fields replaced."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay import Invalid, setting, within

MOST_POINTS = 1000


@attrs.frozen(kw_only=True)
class BaseSweep:
    """The values that one field takes, point by point, in place of the one written in it."""

    # A subclass names what can be swept, as `field: Literal[...] = field_setting()`. Only what the
    # physics reads through `Swept.values` belongs there: any other sweep would do nothing.
    if TYPE_CHECKING:

        @property
        def field(self) -> str: ...

    step: int | None = setting(
        "The index in `steps`, from 0. Leave it out for a field of the job itself.",
        default=None,
        min=0,
        max=100_000,
    )
    values: tuple[float, ...] = setting(
        "One for each point, in the field's own unit and range.", items=(1, MOST_POINTS)
    )


def field_setting() -> Any:
    """The field `field` of a sweep."""
    return setting("A field of that step, or of the job itself.")


def shots_setting(*, most: int = 1_000_000) -> Any:
    """The field `shots` of an action."""
    return setting("Repetitions of each point.", min=1, max=most)


def sweeps_setting() -> Any:
    """The field `sweeps` of an action."""
    return setting(
        "All move together, so all have one length: the number of points. For a grid, list every "
        "combination. With none, there is one point.",
        default=(),
        items=(0, 100),
    )


class Swept:
    """The base of an action that has `sweeps`, and perhaps `steps`.

    Each value is held to the range of the field that it replaces. A rule that spans fields must
    read them with `values`, since a step's own `__attrs_post_init__` never sees a swept value.
    """

    __slots__ = ()

    if TYPE_CHECKING:

        @property
        def sweeps(self) -> Sequence[BaseSweep]: ...

    def __attrs_post_init__(self) -> None:
        for index, sweep in enumerate(self.sweeps):
            with within("sweeps", index):
                self._check(sweep, self.sweeps[:index])

    @property
    def points(self) -> int:
        return len(self.sweeps[0].values) if self.sweeps else 1

    def values(self, field: str, step: int | None = None) -> NDArray[np.float64]:
        """A field's value at each point, or its one value if it is not swept."""
        for sweep in self.sweeps:
            if (sweep.step, sweep.field) == (step, field):
                return np.array(sweep.values, float)
        return np.array([getattr(self._owner(step), field)], float)

    def each(self, field: str, step: int | None = None) -> NDArray[np.float64]:
        """A field's value at each point, whether it is swept or not."""
        return np.resize(self.values(field, step), self.points)

    def _owner(self, step: int | None) -> Any:
        steps = getattr(self, "steps", ())
        if step is not None and step >= len(steps):
            raise Invalid(f"is past the end: there are {len(steps)}, counted from 0", "step")
        return self if step is None else steps[step]

    def _check(self, sweep: BaseSweep, earlier: Sequence[BaseSweep]) -> None:
        if len(sweep.values) != self.points:
            problem = f"has {len(sweep.values)} items, and the first sweep has {self.points}"
            raise Invalid(f"{problem}; sweeps move together", "values")
        if any((other.step, other.field) == (sweep.step, sweep.field) for other in earlier):
            raise Invalid("is already swept", "field")
        owner = self._owner(sweep.step)
        field = attrs.fields_dict(attrs.resolve_types(type(owner))).get(sweep.field)
        if field is None or field.validator is None or field.type not in (int, float):
            if owner is self:
                raise Invalid(f"must be given: {sweep.field} is not the job's own field", "step")
            if sweep.field in attrs.fields_dict(type(self._owner(None))):
                raise Invalid(f"must be left out for {sweep.field}", "step")
            raise Invalid(f"a {type(owner).__name__.lower()} has no {sweep.field}", "field")
        try:
            field.validator(owner, field, sweep.values)
        except Invalid as error:
            raise Invalid(error.problem, "values", *error.path[1:]) from None
        if field.type is int and any(value % 1 for value in sweep.values):
            raise Invalid(f"must be whole numbers for {sweep.field}", "values")
