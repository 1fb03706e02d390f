"""YAML that remembers where each key came from, so that errors can point at it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import attrs

from qassay._config.fields import Invalid, KeyPath
from qassay._config.yaml import MAX_DEPTH, read_yaml, too_deep
from qassay._errors import InputError
from qassay._storage import read_text


@attrs.frozen
class Document:
    """Plain data from YAML 1.2 (and so from JSON), with the origin of every key."""

    data: Any
    origins: Mapping[KeyPath, str]
    folder: Path = Path()
    """What the names of files in it are relative to."""

    @classmethod
    def read(cls, path: Path) -> "Document":
        return attrs.evolve(cls.from_text(read_text(path), str(path)), folder=path.parent)

    @classmethod
    def from_text(cls, text: str, source: str) -> "Document":
        data, origins = read_yaml(text, source)
        return cls({} if data is None else data, origins | {(): source})

    def with_setting(self, assignment: str, flag: str = "--set") -> "Document":
        """A copy with `dotted.key=VALUE` applied. A mapping replaces the whole value at its key."""
        dotted, equals, text = assignment.partition("=")
        keys = [key.strip() for key in dotted.split(".")]
        if not equals or not all(keys):
            remedy = "The key may be dotted, and the value is YAML: search.islands=4"
            raise InputError(f"{flag} {assignment:.200} is not KEY=VALUE.", remedy)
        source = f"{flag} {dotted:.200}"
        if len(keys) > MAX_DEPTH:
            raise too_deep(source)
        # As an item of a list, so that a value such as `---` or `%x` is not YAML's own syntax.
        item = "- " + re.sub(r"\r\n?|\n", "\n  ", text)
        try:
            value, *_ = Document.from_text(item, source).data
        except InputError as error:
            cause = error.cause.replace(", line 1: ", ": ").replace(": [0]: ", ": ")
            raise InputError(cause, error.remedy) from None
        return self.with_part(keys, Document(value, {(): source}))

    def with_part(self, keys: Sequence[str], part: "Document") -> "Document":
        """A copy in which another document takes the place of the value at those keys."""
        source = part.origins[()]
        data = holder = _copied(self.data)
        for depth, key in enumerate(keys):
            if not isinstance(holder, dict):
                raise InputError(f"{source}: {'.'.join(keys[:depth]) or 'the file'} has no keys.")
            key = next((known for known in holder if str(known).lower() == key.lower()), key)
            # Each step is copied, for an alias may have put the same mapping under another key.
            holder[key] = part.data if depth == len(keys) - 1 else _copied(holder.get(key))
            holder = holder[key]
        path = _folded(tuple(keys))
        kept = {at: origin for at, origin in self.origins.items() if at[: len(path)] != path}
        made = {path[:depth]: source for depth in range(1, len(path) + 1)}
        moved = {path + at: origin for at, origin in part.origins.items()}
        return Document(data, made | kept | moved, self.folder)

    @contextmanager
    def blaming(self, *prefix: str) -> Iterator[None]:
        """Report `Invalid` by file, line and key. `prefix` leads to the part being parsed."""
        try:
            yield
        except Invalid as error:
            error = error.under(*prefix)
            path = _folded(error.path)
            while path not in self.origins:
                path = path[:-1]
            raise InputError(f"{self.origins[path]}: {error.cause}") from None


def _copied(value: Any) -> Any:
    return dict(value or {}) if value is None or isinstance(value, Mapping) else value


def _folded(path: KeyPath) -> KeyPath:
    return tuple(key.lower() if isinstance(key, str) else key for key in path)
