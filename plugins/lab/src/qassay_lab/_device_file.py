"""A user's own device: the qtype's parameters, and perhaps a notebook."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import Document, InputError, Invalid, Note, setting
from qassay_lab._setup import Setup


@attrs.frozen(kw_only=True)
class _Entry:
    text: str = setting("What was done.", default="", length=10_000)
    age_days: float = setting("How long ago.", default=0.0, unit="days", min=0)
    values: Mapping[str, Any] = setting("What was found.", default=attrs.Factory(dict))

    def __attrs_post_init__(self) -> None:
        for key, value in self.values.items():
            try:
                qassay.to_json(value, sort_keys=True)
            except (ValueError, TypeError):
                problem = "must hold finite numbers, text, lists and mappings; put a date in quotes"
                raise Invalid(problem, "values", key) from None


@attrs.frozen(kw_only=True)
class _Notebook:
    notebook: tuple[_Entry, ...] = setting("Earlier work.", default=(), items=(0, 1000))


def with_device_file(setup: Setup, file: Path) -> Setup:
    if setup.qtype is None:
        raise InputError(f"{setup.name} has no device.", "Leave out --device.")
    document = Document.read(file)
    if not file.stat().st_size and file.is_file():
        raise InputError(f"{file} is empty.", "For a device with every default, write {} in it.")
    if not isinstance(document.data, dict):
        raise InputError(
            f"{file} must map the names of a {setup.qtype_name}'s parameters to values."
        )
    notes = {key: value for key, value in document.data.items() if str(key).lower() == "notebook"}
    parameters = {key: value for key, value in document.data.items() if key not in notes}
    with document.blaming():
        device: Any = qassay.parse(setup.qtype.device_type, parameters)
        entries = qassay.parse(_Notebook, notes).notebook
    notebook = tuple(Note(entry.age_days, entry.text, entry.values) for entry in entries)
    return setup.with_instance(attrs.evolve(setup.instance, device=device, notebook=notebook))
