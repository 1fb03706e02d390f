"""Fields that carry their own help, unit and range."""

import functools
import typing
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import attrs

from qassay._errors import InputError

KeyPath = tuple[str | int, ...]


class Invalid(InputError):
    """A value that is not allowed, and the keys that lead to it.

    A config class raises this from `__attrs_post_init__` for a rule that spans its fields.
    """

    def __init__(self, problem: str, *path: str | int) -> None:
        keys = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path)
        super().__init__(f"{keys.removeprefix('.')}: {problem}" if path else problem)
        self.args = (problem, *path)
        self.problem = problem
        self.path: KeyPath = path

    def under(self, *path: str | int) -> "Invalid":
        return Invalid(self.problem, *path, *self.path)


@contextmanager
def within(*path: str | int) -> Iterator[None]:
    """Put these keys in front of the path of any `Invalid`."""
    try:
        yield
    except Invalid as error:
        raise error.under(*path) from None


@attrs.frozen
class About:
    """What `setting` was told about a field."""

    help: str = ""
    unit: str = ""
    min: float | None = None
    max: float | None = None
    above: float | None = None
    items: tuple[int, int] | None = None
    length: int | None = None
    examples: tuple[Any, ...] = ()

    def range(self) -> str:
        """The allowed numbers in words, or nothing when all are allowed."""
        if self.min is not None and self.max is not None:
            words = f"from {self.min:.12g} to {self.max:.12g}"
        else:
            bounds = {"above": self.above, "at least": self.min, "at most": self.max}
            words = " and ".join(f"{k} {v:.12g}" for k, v in bounds.items() if v is not None)
        return f"{words} {self.unit}".strip() if words else ""

    def check(self, value: object) -> None:
        self.check_size(value)
        self._check_leaves(value)

    def check_size(self, value: object) -> None:
        if isinstance(value, tuple | list) and self.items:
            fewest, most = self.items
            if not fewest <= len(value) <= most:
                allowed = f"{fewest} to {most}" if fewest < most else f"exactly {most}"
                raise Invalid(f"has {len(value)} items; allowed: {allowed}")

    def _check_leaves(self, value: object, *path: str | int) -> None:
        if isinstance(value, tuple | list):
            if (
                set(map(type, value)) == {float}
                and self._holds(min(value))
                and self._holds(max(value))
            ):
                return
            for index, item in enumerate(value):
                self._check_leaves(item, *path, index)
        elif isinstance(value, dict):
            for key, item in value.items():
                self._check_leaves(item, *path, key)
        elif isinstance(value, str) and self.length is not None and len(value) > self.length:
            raise Invalid(f"has {len(value)} characters; allowed: at most {self.length}", *path)
        elif isinstance(value, int | float) and not self._holds(value):
            raise Invalid(f"{value!s:.40} is out of range; allowed: {self.range()}", *path)

    def _holds(self, number: float) -> bool:
        return (
            (self.min is None or number >= self.min)
            and (self.max is None or number <= self.max)
            and (self.above is None or number > self.above)
        )


def setting(
    help: str,
    *,
    default: Any = attrs.NOTHING,
    unit: str = "",
    min: float | None = None,
    max: float | None = None,
    above: float | None = None,
    items: tuple[int, int] | None = None,
    length: int | None = None,
    examples: Sequence[Any] = (),
) -> Any:
    """A field of an `@attrs.frozen(kw_only=True)` config class.

    `min`, `max` and `above` bound a number, or every number in a tuple or mapping. `items` bounds a
    tuple's size and `length` a text's. With no `default` the field is required. `examples` are
    plain data, for a field whose type and range do not show what is valid. Agents see them in
    the schema, and `qassay check` tries them: the nth examples of a class's fields go together.
    """
    about = About(help, unit, min, max, above, items, length, tuple(examples))

    def validate(_instance: object, field: "attrs.Attribute[Any]", value: object) -> None:
        with within(field.name):
            about.check(value)

    return attrs.field(default=default, validator=validate, metadata={About: about})


@attrs.frozen
class Field:
    type: Any
    about: About
    default: Any

    @property
    def required(self) -> bool:
        return self.default is attrs.NOTHING


@functools.cache
def fields_of(cls: type) -> dict[str, Field]:
    types = typing.get_type_hints(cls)
    return {
        field.name: Field(types[field.name], field.metadata.get(About, About()), field.default)
        for field in attrs.fields(cls)
    }
