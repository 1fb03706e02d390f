"""Strict conversion of plain data into config classes. Nothing is clamped, coerced or ignored."""

import math
import re
import reprlib
import sys
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, Literal, TypeVar

import attrs

from qassay._config.fields import About, Field, Invalid, fields_of, within
from qassay._errors import did_you_mean
from qassay._plain import DataFile

T = TypeVar("T")
UNIONS = (typing.Union, types.UnionType)
Opener = Callable[[str], bytes]
_opener: ContextVar[Opener | None] = ContextVar("opener")
_NOUNS = {
    DataFile: "a file's name",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text",
    types.NoneType: "null",
}


def parse(cls: type[T], data: object, *, open_file: Opener | None = None) -> T:
    """Build a config class from data that a person or an agent wrote, or raise `Invalid`.

    Fields may be bool, int, float, str, `Literal`, `tuple[X, ...]`, `Mapping[str, X]`, `Any`,
    other config classes, or unions of these. Config classes in one union are told apart by a
    `kind: Literal[...]` field. Keys and literal words match in any letter case. A `DataFile` is
    written as a name, whose content `open_file` supplies.
    """
    token = _opener.set(open_file)
    try:
        return typing.cast(T, _value(cls, About(), data))
    finally:
        _opener.reset(token)


def _value(wanted: Any, about: About, data: Any) -> Any:
    if wanted is Any:
        return data
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if not _fits(wanted, data):
        found = "nothing" if data is None else reprlib.repr(data)
        quoted = isinstance(data, str) and re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?|true|false", data)
        hint = " (written without quotes)" if quoted else ""
        if isinstance(data, int | float) and _fits(wanted, "1"):
            hint = " (written in quotes)"
        raise Invalid(f"got {found}; allowed: {describe(wanted, about)}{hint}")
    if origin in UNIONS:
        fitting = [option for option in arguments if _fits(option, data)]
        tagged = len(fitting) > 1 and attrs.has(fitting[0])
        return _value(_by_kind(fitting, data) if tagged else fitting[0], about, data)
    if origin is Literal:
        return next(word for word in arguments if _same(word, data))
    if origin is tuple:
        if arguments[0] is float and _all_finite_numbers(data):
            return tuple(map(float, data))
        return tuple(_at(index, arguments[0], about, item) for index, item in enumerate(data))
    if origin is Mapping:
        return {str(key): _at(str(key), arguments[1], about, item) for key, item in data.items()}
    if attrs.has(wanted):
        return _instance(wanted, data)
    if wanted is DataFile:
        if (open_file := _opener.get()) is None:
            raise Invalid("a file cannot be named here")
        return DataFile(data, open_file(data))
    return None if data is None else wanted(data)


def _all_finite_numbers(items: Sequence[Any]) -> bool:
    """A quick way through long arrays. Any other list is read item by item, for the message."""
    most = sys.float_info.max
    return all(type(item) in (int, float) and -most <= item <= most for item in items)


def _at(key: str | int, wanted: Any, about: About, data: object) -> Any:
    try:
        return _value(wanted, about, data)
    except Invalid as error:
        raise error.under(key) from None


def _fits(wanted: Any, data: Any) -> bool:
    """Whether the data has the outer shape of the type."""
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if origin in UNIONS:
        if data is None:
            return types.NoneType in arguments
        return any(_fits(option, data) for option in arguments)
    if origin is Literal:
        return any(_same(word, data) for word in arguments)
    if origin is tuple:
        return isinstance(data, list | tuple)
    if origin is Mapping or attrs.has(wanted):
        return isinstance(data, Mapping)
    if wanted in (int, float):
        if isinstance(data, bool) or not isinstance(data, int | float):
            return False
        finite = abs(data) <= sys.float_info.max
        return finite and (wanted is float or data == math.floor(data))
    if wanted in (str, DataFile):
        # JSON can carry half of a surrogate pair, which no file or terminal can.
        return isinstance(data, str) and data.encode(errors="replace").decode() == data
    if wanted not in _NOUNS:
        raise TypeError(f"a config field cannot have the type {wanted}; for a list, use a tuple")
    return isinstance(data, wanted)


def _same(word: object, data: object) -> bool:
    if isinstance(word, str) and isinstance(data, str):
        return word.lower() == data.lower()
    return type(word) is type(data) and word == data


def _instance(cls: type, data: Mapping[Any, Any]) -> Any:
    fields = fields_of(cls)
    names = {name.lower(): name for name in fields}
    values = {}
    for key, item in data.items():
        name = key if key in fields else names.get(str(key).lower())
        if name is None:
            hint = did_you_mean(str(key), fields) or f"Allowed: {', '.join(fields) or 'none'}."
            raise Invalid(f"unknown key. {hint}", ascii(str(key)[:60])[1:-1])
        if name in values:
            raise Invalid("is given twice", name)
        field = fields[name]
        with within(name):
            field.about.check_size(item)  # before the items, of which there may be millions
            values[name] = _value(field.type, field.about, _blank(field) if item is None else item)
    for name, field in fields.items():
        if field.required and name not in values:
            raise Invalid(f"is required; allowed: {describe(field.type, field.about)}", name)
    return cls(**values)


def _blank(field: Field) -> object:
    """What null means. In YAML, a key with nothing after it reads as null."""
    is_mapping = typing.get_origin(field.type) is Mapping
    if attrs.has(field.type) or (is_mapping and not field.required):
        return {}
    return "" if field.default == "" else None


def _by_kind(options: list[Any], data: Mapping[Any, Any]) -> Any:
    kind = next((item for key, item in data.items() if str(key).lower() == "kind"), None)
    kinds = [fields_of(option)["kind"].type for option in options]
    for option, literal in zip(options, kinds, strict=True):
        if _fits(literal, kind):
            return option
    found = "is required" if kind is None else f"got {reprlib.repr(kind)}"
    allowed = ", ".join(describe(literal, About()) for literal in kinds)
    raise Invalid(f"{found}; allowed: {allowed}", "kind")


def describe(wanted: Any, about: About) -> str:
    """What a field allows, in words."""
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if origin in UNIONS:
        return " or ".join(dict.fromkeys(describe(option, about) for option in arguments))
    if origin is Literal:
        return ", ".join(map(str, arguments))
    if origin is tuple:
        return f"a list, each item {describe(arguments[0], about)}"
    if wanted in (int, float):
        return f"{_NOUNS[wanted]} {about.range()}".strip()
    return _NOUNS.get(wanted, "a mapping of keys to values")
