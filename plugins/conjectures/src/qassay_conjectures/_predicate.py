"""Which circuits a conjecture is about: a tree of `all` and `any` over comparisons of features."""

import operator
import reprlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal, get_args

import attrs

import qassay
from qassay import Invalid, setting, within

MAX_DEPTH = 4
MAX_NODES = 64

Axis = Literal["x", "y", "z"]
Entangler = Literal["cz", "cx", "rzz_fixed", "none"]
Pattern = Literal["brick", "ladder", "ring", "all_to_all"]
Feature = Literal[
    "layers",
    "rotations_per_qubit",
    "two_qubit_gates_per_qubit",
    "two_qubit_gates_per_layer",
    "light_cone_qubits",
    "log2_dla_dimension",
    "dla_fill_fraction",
    "entangler",
    "pattern",
    "observable",
    "rotation_axes",
]

ORDERINGS: Mapping[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_WORDS: Mapping[str, tuple[str, ...]] = {
    "entangler": get_args(Entangler),
    "pattern": (*get_args(Pattern), "long_range", "none"),
    "rotation_axes": get_args(Axis),
    "observable": (),
}
"""The features that are not numbers, with the values that they can have. None listed means any."""


def folded(word: str) -> str:
    return "".join(word.split()).lower()


@attrs.frozen(kw_only=True)
class Comparison:
    """One feature of a circuit against a value."""

    feature: Feature = setting("What is compared.")
    op: Literal["<", "<=", ">", ">=", "==", "!=", "in", "contains"] = setting(
        "Numbers take <, <=, >, >=, == and !=. Entangler, pattern and observable take == and != "
        "with a word, or `in` with a list. rotation_axes takes `contains` with one axis, or == "
        "and != with a list."
    )
    value: float | str | tuple[str, ...] = setting("What with.", items=(1, 8), length=2000)

    def __attrs_post_init__(self) -> None:
        shapes: dict[str, type] = dict.fromkeys([*ORDERINGS, "==", "!="], float)
        if self.feature == "rotation_axes":
            shapes = {"==": tuple, "!=": tuple, "contains": str}
        elif self.feature in _WORDS:
            shapes = {"==": str, "!=": str, "in": tuple}
        if self.op not in shapes:
            raise Invalid(f"got {self.op!r}; allowed for {self.feature}: {', '.join(shapes)}", "op")
        got = f"got {reprlib.repr(qassay.to_plain(self.value))}"
        if not isinstance(self.value, shapes[self.op]):
            noun = {float: "a number", str: "a word", tuple: "a list"}[shapes[self.op]]
            raise Invalid(f"{got}; allowed for {self.feature} {self.op}: {noun}", "value")
        if (known := _WORDS.get(self.feature)) and not self._words <= set(known):
            raise Invalid(f"{got}; allowed: {', '.join(known)}", "value")

    @property
    def _words(self) -> set[str]:
        words = self.value if isinstance(self.value, tuple) else (str(self.value),)
        return set(map(folded, words))

    def holds(self, measure: Callable[[str], Any]) -> bool:
        found = measure(self.feature)
        if self.op in ORDERINGS:
            return ORDERINGS[self.op](found, self.value)
        if self.feature == "rotation_axes":
            has = self._words <= set(found) if self.op == "contains" else self._words == set(found)
        elif self.feature in _WORDS:
            has = folded(found) in self._words
        else:
            has = found == self.value
        return has != (self.op == "!=")

    def plain(self) -> dict[str, Any]:
        return dict(qassay.to_plain(self))

    def __str__(self) -> str:
        if isinstance(self.value, tuple):
            return f"{self.feature} {self.op} [{', '.join(self.value)}]"
        value = self.value if isinstance(self.value, str) else f"{self.value:.12g}"
        return f"{self.feature} {self.op} {value}"


@attrs.frozen
class Group:
    kind: str
    members: tuple["Group | Comparison", ...]

    def holds(self, measure: Callable[[str], Any]) -> bool:
        """`measure` is asked only for the features that decide it."""
        combine = all if self.kind == "all" else any
        return combine(member.holds(measure) for member in self.members)

    def plain(self) -> dict[str, Any]:
        return {self.kind: [member.plain() for member in self.members]}

    def __str__(self) -> str:
        parts = [f"({m})" if isinstance(m, Group) else str(m) for m in self.members]
        return (" and " if self.kind == "all" else " or ").join(parts) or "always"


@attrs.frozen(kw_only=True)
class _Branch:
    all: tuple[Any, ...] | None = setting("Each must hold.", default=None, items=(0, MAX_NODES))
    any: tuple[Any, ...] | None = setting("One must hold.", default=None, items=(1, MAX_NODES))


def parse_predicate(data: object) -> Group | Comparison:
    return _node(data, 1, iter(range(MAX_NODES)))


def _node(data: object, depth: int, allowance: Iterator[int]) -> Group | Comparison:
    if next(allowance, None) is None:
        raise Invalid(f"the predicate is too large; allowed: {MAX_NODES} comparisons and groups")
    keys = {str(key).lower() for key in data} if isinstance(data, Mapping) else set()
    if keys & attrs.fields_dict(Comparison).keys():
        return qassay.parse(Comparison, data)
    if depth > MAX_DEPTH:
        raise Invalid(f"is nested too deep; allowed: {MAX_DEPTH} levels of all and any")
    branch = qassay.parse(_Branch, data)
    if len(keys) > 1:
        raise Invalid("has both all and any; allowed: one, with the other nested inside it")
    kind = keys.pop() if keys else "all"
    if kind == "any" and not branch.any:
        raise Invalid(f"has 0 items; allowed: 1 to {MAX_NODES}", kind)
    members = []
    for index, member in enumerate(branch.all or branch.any or ()):
        with within(kind, index):
            members.append(_node(member, depth + 1, allowance))
    return Group(kind, tuple(members))


def predicate_schema() -> dict[str, Any]:
    """Spelt out to the greatest depth, since not every model server resolves references."""
    comparison = qassay.json_schema(Comparison)
    member = comparison
    for _ in range(MAX_DEPTH):
        group = {
            "type": "object",
            "patternProperties": {"^(all|any)$": {"type": "array", "items": member}},
            "additionalProperties": False,
            "maxProperties": 1,
        }
        member = {"anyOf": [comparison, group]}
    return member
