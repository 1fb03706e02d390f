"""Conjectures that people write: one, a list, a list under `conjectures`, or YAML documents."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import Document, InputError, setting
from qassay_conjectures._conjecture import Conjecture

MAX_CONJECTURES = 100

# Unquoted, YAML reads these as the start of a block of text or of a tag.
_BARE_OP = re.compile(r"((?:^|[-{,]) {0,80}op: +)(>=?|!?=)(?= *(?:$|[,}#]))", re.MULTILINE | re.I)
_DOCUMENT_START = re.compile(r"^(?=--- *(?:#.*)?$)", re.MULTILINE)


@attrs.frozen(kw_only=True)
class _Several:
    conjectures: tuple[Conjecture, ...] = setting("The claims.", items=(1, MAX_CONJECTURES))


def read_conjectures(file: str | Path) -> tuple[Conjecture, ...]:
    """From YAML or JSON. An error gives the file, the line and what is allowed."""
    return parse_conjectures(qassay.read_text(Path(file)), source=str(file))


def parse_conjectures(text: str, *, source: str = "The text") -> tuple[Conjecture, ...]:
    found: list[Conjecture] = []
    parts = _DOCUMENT_START.split(_BARE_OP.sub(r"\1'\2'", text.replace("\r\n", "\n")))
    if len(parts) > 2 * MAX_CONJECTURES:
        raise _too_many(source)
    lines_before = 0
    for part in parts:
        try:
            found += _conjectures(part, source)
        except InputError:
            # Read again with the file's own line numbers. Padding every part would be quadratic.
            _conjectures("\n" * lines_before + part, source)
            raise
        lines_before += part.count("\n")
        if len(found) > MAX_CONJECTURES:
            raise _too_many(source)
    if not found:
        raise InputError(f"{source} holds no conjecture.", "For one: qassay conjecture example")
    return tuple(found)


def changed(conjecture: Conjecture, settings: Sequence[str]) -> Conjecture:
    """With each `dotted.key=VALUE` applied."""
    document = Document(qassay.to_plain(conjecture), {(): "--set"})
    for assignment in settings:
        key, equals, value = assignment.partition("=")
        if equals and key.lower() == "prediction.op" and value.strip(" <>=!") == "":
            assignment = f"{key}='{value.strip()}'"
        document = document.with_setting(assignment)
    with document.blaming():
        return qassay.parse(Conjecture, document.data)


def _conjectures(text: str, source: str) -> Sequence[Conjecture]:
    document = Document.from_text(text, source)
    # A missing key is blamed on the whole document, which must then say where it starts.
    lines = (origin for path, origin in document.origins.items() if path)
    start = min(lines, key=lambda origin: (len(origin), origin), default=source)
    document = attrs.evolve(document, origins={**document.origins, (): start})
    data: Any = document.data
    keys = {str(key).lower() for key in data} if isinstance(data, Mapping) else set()
    if "format_version" in keys:
        raise InputError(f"{source} is a file that qassay wrote.", "Name its folder instead.")
    if isinstance(data, list) and len(data) > MAX_CONJECTURES:
        raise _too_many(source)
    with document.blaming():
        if "conjectures" in keys:
            return qassay.parse(_Several, data).conjectures
        if not isinstance(data, list):
            return [qassay.parse(Conjecture, data)] if data != {} else []
        listed = []
        for index, item in enumerate(data):
            with qassay.within(index):
                listed.append(qassay.parse(Conjecture, item))
        return listed


def _too_many(source: str) -> InputError:
    return InputError(f"{source} holds more than {MAX_CONJECTURES} conjectures.", "Split it.")
