"""A module's public names and their signatures, as lines of the interface.

They are read from live objects, since only those show what attrs and inheritance make of a class.
"""

import ast
import dis
import functools
import inspect
import types
import typing
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import attrs
from interface_lines import REQUIRED, UNNAMED, Line
from numpy.typing import ArrayLike

PROTOCOL_METHODS = {
    f"__{name}__" for name in ("add", "call", "enter", "exit", "getitem", "iter", "len")
}
UNIONS = (typing.Union, types.UnionType)
ARRAY_LIKE = set(typing.get_args(ArrayLike))
"""What an older NumPy spells out. In a newer one it is a name, and this is empty."""
PLAIN = (bool, int, float, str, bytes, types.NoneType)


def python_lines(modules: Iterable[types.ModuleType]) -> Iterator[Line]:
    exported = {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in _names(m)}
    handed_out: list[type] = []
    for subject, value in exported.items():
        if typing.get_origin(value):
            yield subject, ["type", *_alternatives(value)]
        elif inspect.isclass(value):
            yield from _constructor(subject, value)
            yield from _members(subject, value, handed_out)
        elif inspect.isfunction(inspect.unwrap(value)):
            yield from _function(subject, "function", value, handed_out)
        else:
            yield subject, ["value"]
    # What a caller is handed must keep its attributes, even if its class has no public name.
    done = {value for value in exported.values() if inspect.isclass(value)}
    for cls in handed_out:
        if cls not in done:
            done.add(cls)
            subject = f"{cls.__module__.partition('.')[0]}.{cls.__name__}"
            yield from _members(subject, cls, handed_out)


def _names(module: types.ModuleType) -> Iterator[str]:
    """Its `__all__`, or else what it defines with no leading underscore."""
    if hasattr(module, "__all__"):
        yield from module.__all__
        return
    for node in ast.parse(Path(inspect.getfile(module)).read_bytes()).body:
        match node:
            case (
                ast.ClassDef(name=name)
                | ast.FunctionDef(name=name)
                | ast.Assign(targets=[ast.Name(name)])
                | ast.AnnAssign(target=ast.Name(name))
            ) if not name.startswith("_"):
                yield name


def _constructor(subject: str, cls: type) -> Iterator[Line]:
    plumbing = (object, BaseException, typing.Generic, typing.Protocol)
    bases = [base.__name__ for base in cls.__mro__[1:] if base not in plumbing]
    yield subject, ["class", *(f"extends {base}" for base in bases if base[0] != "_")]
    init = inspect.getattr_static(cls, "__init__")
    if attrs.has(cls) or (inspect.isfunction(init) and _is_ours(init)):
        yield from _arguments(subject, init, bound=True)
    elif issubclass(cls, tuple):
        yield from _arguments(subject, cls, bound=False)


def _members(subject: str, cls: type, handed_out: list[type]) -> Iterator[Line]:
    for base in filter(_is_ours, reversed(cls.__mro__)):
        hints = dict.fromkeys(_set_by_init(base)) | inspect.get_annotations(base)
        for name in hints | dict(vars(base)):
            if name.startswith("_") and name not in PROTOCOL_METHODS:
                continue
            at, value = f"{subject}.{name}", inspect.getattr_static(cls, name, None)
            if isinstance(value, property | functools.cached_property):
                getter = value.fget if isinstance(value, property) else value.func
                hint = _hints(getter).get("return")
            elif name in hints or not inspect.isroutine(value):
                hint = _hints(base).get(name)
            else:
                bound = not isinstance(value, staticmethod)
                yield from _function(at, "method", inspect.unwrap(value), handed_out, bound)
                continue
            handed_out += _our_classes(hint)
            yield at, ["attribute", *([] if hint is None else _alternatives(hint))]
    for name in getattr(cls, "__abstractmethods__", ()):
        yield f"{subject} {name}()", [REQUIRED, "of a subclass"]


def _set_by_init(cls: type) -> Iterator[str]:
    if inspect.isfunction(init := vars(cls).get("__init__")):
        yield from (i.argval for i in dis.get_instructions(init) if i.opname == "STORE_ATTR")


def _function(
    subject: str, kind: str, function: Any, handed_out: list[type], bound: bool = False
) -> Iterator[Line]:
    returned = _hints(function).get("return", Any)
    handed_out += _our_classes(returned)
    yield subject, [kind, f"returns {_spelt(returned)}"]
    yield from _arguments(subject, function, bound)


def _arguments(subject: str, function: Callable[..., Any], bound: bool) -> Iterator[Line]:
    hints = _hints(function)
    arguments = list(inspect.signature(function).parameters.values())[bound:]
    for position, argument in enumerate(arguments, 1):
        hint = hints.get(argument.name, Any)
        if argument.kind is argument.VAR_KEYWORD and typing.get_origin(hint) is typing.Unpack:
            (keywords,) = typing.get_args(hint)
            for name, each in _hints(keywords).items():
                required = [REQUIRED] if name in keywords.__required_keys__ else []
                yield f"{subject} {name}", [*required, *_alternatives(each)]
            continue
        if argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD):
            stars = "*" if argument.kind is argument.VAR_POSITIONAL else "**"
            yield f"{subject} {stars}", _alternatives(hint)
            continue
        facts = [REQUIRED] if argument.default is argument.empty else []
        facts += [] if argument.kind is argument.KEYWORD_ONLY else [f"position {position}"]
        facts += [UNNAMED] if argument.kind is argument.POSITIONAL_ONLY else []
        facts += _alternatives(hint)
        if isinstance(argument.default, PLAIN):
            facts.append(f"default {_literal(argument.default)}")
        yield f"{subject} {argument.name}", facts


def _hints(owner: Any) -> dict[str, Any]:
    owner = inspect.unwrap(owner)
    try:
        return typing.get_type_hints(owner)
    except NameError:  # a name that is imported for the type checker alone
        return dict(owner.__annotations__)


def _alternatives(hint: Any) -> list[str]:
    """One fact for each, so that accepting one more is an addition."""
    if typing.get_origin(hint) in UNIONS:
        options = typing.get_args(hint)
        if ARRAY_LIKE and set(options) >= ARRAY_LIKE:
            options = ("ArrayLike", *(option for option in options if option not in ARRAY_LIKE))
        return [each for option in options for each in _alternatives(option)]
    if typing.get_origin(hint) is typing.Literal:
        return [repr(word) for word in typing.get_args(hint)]
    return [_spelt(hint)]


def _spelt(hint: Any) -> str:
    """A type in words that do not depend on the version of Python or NumPy, or on its module."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in UNIONS or origin is typing.Literal:
        return " | ".join(sorted(_alternatives(hint)))
    if isinstance(hint, list):
        return f"[{', '.join(map(_spelt, hint))}]"
    if hint in (None, types.NoneType, ...):
        return "..." if hint is ... else "None"
    name = getattr(origin or hint, "__name__", None) or str(getattr(hint, "__forward_arg__", hint))
    if name in ("ndarray", "NDArray"):
        return "ndarray"
    return f"{name}[{', '.join(map(_spelt, arguments))}]" if arguments else name


def _literal(value: object) -> str:
    return f"{value:.12g}" if isinstance(value, float) else repr(value)


def _our_classes(hint: Any) -> Iterator[type]:
    if inspect.isclass(cls := typing.get_origin(hint) or hint) and _is_ours(cls):
        yield cls
    for inner in hint if isinstance(hint, list) else typing.get_args(hint):
        yield from _our_classes(inner)


def _is_ours(thing: Any) -> bool:
    return str(thing.__module__).startswith("qassay")
