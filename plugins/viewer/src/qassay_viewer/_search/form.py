"""New discovery: a template, with a field for every key of the run file and of its evaluator."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import Document, InputError
from qassay_discovery import run_file_schema
from qassay_viewer._address import Address
from qassay_viewer._errands import Order
from qassay_viewer._forms import Field, assignments, fields_of
from qassay_viewer._page import Page
from qassay_viewer._search.source import listing
from qassay_viewer._site import Site

MAX_FILE_BYTES = 16 * 2**20
"""The search's own limit on a data file."""
_FIXED = ("schema", "type", "evaluator.kind", "evaluator.config")
_PROGRAM_HELP = "Your own seed, as a file in this folder. Empty for the template's."


@attrs.frozen
class _Start:
    name: str
    run_file: Path
    document: Document
    config_type: type

    @classmethod
    def of(cls, template: str) -> "_Start":
        name = qassay.find("templates", template).name
        run_file = qassay.load("templates", name).run_file
        document = Document.read(run_file)
        evaluator = qassay.load("evaluators", document.data["evaluator"]["kind"])
        return cls(name, run_file, document, evaluator.config_type)

    def fields(self) -> list[Field]:
        data = self.document.data
        schema = qassay.json_schema(self.config_type)
        fields = list(fields_of(schema, data["evaluator"].get("config"), "evaluator.config."))
        for field in fields_of(run_file_schema(), data):
            if field.key == "program":
                fields.append(attrs.evolve(field, value="", help=_PROGRAM_HELP))
            elif field.key == "mutator.kind":
                names = [plugin.name for plugin in qassay.installed("mutators")]
                fields.append(
                    attrs.evolve(field, choices=list(dict.fromkeys([field.value, *names])))
                )
            elif field.key not in _FIXED:
                fields.append(field)
        return fields


def form_page(site: Site, here: Address) -> Page:
    templates = {plugin.name: plugin.summary for plugin in qassay.installed("templates")}
    if not templates:
        raise InputError("No template is installed.", "Evaluators bring them.")
    start = _Start.of(here.id or ("w-state" if "w-state" in templates else min(templates)))
    sections: dict[str, list[tuple[str, Field]]] = {"run": []}
    for field in start.fields():
        section, _, label = field.key.replace("evaluator.config.", "evaluator.").partition(".")
        sections.setdefault(section if label else "run", []).append((label or section, field))
    data = start.document.data
    context = {
        "templates": templates,
        "chosen": start.name,
        "evaluator": data["evaluator"]["kind"],
        "sections": sections,
        "seed": listing(qassay.read_text(start.run_file.parent / data["program"])),
    }
    return Page(template="new", title="New discovery", context=context)


def discovery_order(site: Site, template: str, filled: Mapping[str, str]) -> Order:
    start = _Start.of(template)
    changes = assignments(start.fields(), filled)
    document = start.document
    for change in changes:
        document = document.with_setting(change)
    _require_own_files(site, start, document.data)
    name = str(document.data.get("name") or start.name)
    slug = re.sub(r"[^\w.-]+", "-", name).strip(".-")[:60] or "search"
    out = f"experiments/{slug}/discovery"
    if (site.folder.root / out).resolve() != site.folder.root / out:
        raise InputError(f"{out} passes through a link, which the viewer does not follow.")
    arguments = ("discover", start.name, *(f"--set={change}" for change in changes), "--out", out)
    return Order(title=f"Search {name}", arguments=arguments, new_run_in=out)


def _require_own_files(site: Site, start: _Start, data: Mapping[str, Any]) -> None:
    """A run copies the files that it names, so one from outside the folder would be served."""
    home = start.run_file.parent.resolve()

    def read(name: str) -> bytes:
        shipped = (home / name).resolve()
        is_shipped = shipped.is_relative_to(home) and shipped.is_file()
        file = shipped if is_shipped else site.folder.file(name)
        if file.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{name} is over the limit of 16 MiB.")
        return file.read_bytes()

    if data["program"] != start.document.data["program"]:
        site.folder.file(data["program"])
    with qassay.within("evaluator", "config"):
        qassay.parse(start.config_type, data["evaluator"].get("config") or {}, open_file=read)
