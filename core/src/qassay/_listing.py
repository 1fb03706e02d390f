"""What is installed, found without importing any of it."""

import ast
import functools
import importlib.util
import tokenize
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from qassay._errors import InputError, did_you_mean

KINDS = (
    "qtypes",
    "backends",
    "tasks",
    "agents",
    "evaluators",
    "mutators",
    "templates",
    "scorers",
    "executors",
    "commands",
    "scaffolds",
    "exporters",
    "diagnostics",
    "checkers",
)


@dataclass(frozen=True)  # not attrs, which a listing should not wait for
class Plugin:
    kind: str
    name: str
    entry_point: metadata.EntryPoint

    @property
    def distribution(self) -> str:
        return _about(self.entry_point.dist)["Name"]

    @property
    def version(self) -> str:
        return _about(self.entry_point.dist)["Version"]

    @property
    def summary(self) -> str:
        """The first line of the module's docstring, or else the distribution's summary."""
        docstring = _docstring(self.entry_point.value).strip()
        return docstring.split("\n")[0] or _about(self.entry_point.dist).get("Summary") or ""

    def __str__(self) -> str:
        return f"{self.kind[:-1]} '{self.name}' ({self.distribution} {self.version})"


def installed(kind: str | None = None) -> list[Plugin]:
    """The installed plugins of one kind, or of all."""
    wanted = KINDS if kind is None else [kind_named(kind)]
    return [plugin for plugin in _scan() if plugin.kind in wanted]


def kind_named(word: str) -> str:
    """The kind that a word means, in any letter case, singular or plural."""
    if (kind := word.lower().removesuffix("s") + "s") not in KINDS:
        hint = did_you_mean(kind, KINDS) or f"The kinds are {', '.join(KINDS)}."
        raise InputError(f"'{word}' is not a kind of plugin.", hint)
    return kind


@functools.cache
def _scan() -> list[Plugin]:
    points = metadata.entry_points()
    return [
        Plugin(kind, point.name, point)
        for kind in KINDS
        for point in sorted(points.select(group=f"qassay.{kind}"), key=lambda point: point.name)
    ]


@functools.cache
def _about(distribution: metadata.Distribution) -> dict[str, str]:
    fields = distribution.metadata
    return {key: fields[key] for key in ("Name", "Version", "Summary") if key in fields}


def _docstring(module: str) -> str:
    # Finding a submodule would import its package, so only the top level is looked up.
    top, *inner = module.partition(":")[0].split(".")
    try:
        spec = importlib.util.find_spec(top)
        if spec is None or spec.origin is None:
            return ""
        file = Path(spec.origin)
        if inner:
            stem = file.parent.joinpath(*inner)
            file = stem / "__init__.py" if stem.is_dir() else stem.with_suffix(".py")
        with file.open("rb") as stream:
            blank = (tokenize.ENCODING, tokenize.COMMENT, tokenize.NL)
            first = next(t for t in tokenize.tokenize(stream.readline) if t.type not in blank)
        return str(ast.literal_eval(first.string)) if first.type == tokenize.STRING else ""
    except (OSError, SyntaxError, ValueError, tokenize.TokenError):
        return ""
