"""Records the public interface in tests/compatibility/interface, unless that would break it.

With --check it writes nothing, and also fails if there is anything to record.
"""

import ast
import contextlib
import importlib
import inspect
import re
import sys
import tempfile
import types
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import attrs
from interface_inputs import command_lines, schema_lines
from interface_lines import Line, record, written
from interface_python import python_lines
from workspace import ROOT, members, ours

import qassay
import qassay_discovery
import qassay_lab
from qassay.__main__ import main as root_command

FOLDER = ROOT / "tests/compatibility/interface"
LIBRARIES = r"qassay-(core|lab|lab-client|discovery|kit-.*)"
"""The members in which every module with no leading underscore is public."""


def python() -> Iterator[Line]:
    modules = []
    for member in members():
        package = member.package.name
        if re.fullmatch(LIBRARIES, member.name):
            inner = sorted(file.stem for file in member.package.glob("[!_]*.py"))
            modules += [package, *(f"{package}.{name}" for name in inner)]
        elif "qtypes" in member.plugins:
            modules.append(f"{package}.actions")
        elif b"\n__all__ = " in (member.package / "__init__.py").read_bytes():
            modules.append(package)
    return python_lines([*map(importlib.import_module, modules), *_device_classes()])


def _device_classes() -> Iterator[types.ModuleType]:
    """What a task needs to draw a device: its class, and the classes of its fields."""
    homes: dict[str, set[str]] = {}
    pending: list[Any] = [qassay.load("qtypes", name).device_type for name in ours("qtypes")]
    for found in pending:
        pending += typing.get_args(found)
        if inspect.isclass(found) and attrs.has(found):
            pending += typing.get_type_hints(found).values()
            if re.fullmatch(r"qassay_qtype_\w+\.(?!actions)\w+", found.__module__):
                homes.setdefault(found.__module__, set()).add(found.__name__)
    for home, names in sorted(homes.items()):
        view = types.ModuleType(home)
        vars(view).update(vars(sys.modules[home]), __all__=sorted(names))
        yield view


def plugins() -> Iterator[Line]:
    for member in members():
        for kind, names in member.plugins.items():
            yield from ((f"qassay.{kind} {name}", [member.name]) for name in names)


def commands() -> Iterator[Line]:
    yield from command_lines("qassay", root_command)
    groups = {"commands": "qassay", "scaffolds": "qassay new", "exporters": "qassay export"}
    for kind, group in groups.items():
        for name in ours(kind):
            yield from command_lines(f"{group} {name}", qassay.load(kind, name))


def tools() -> Iterator[Line]:
    for name in ours("qtypes"):
        for action, config in qassay.load("qtypes", name).actions.items():
            yield from schema_lines(f"{name}/run_{action}", qassay.json_schema(config))
    tasks: dict[str, qassay.Task] = {name: qassay.load("tasks", name) for name in ours("tasks")}
    for name in {task.archetype: name for name, task in tasks.items() if task.qtype}.values():
        with tempfile.TemporaryDirectory() as out, qassay_lab.open_trial(name, out=out) as trial:
            offered: Any = trial.lab.tools  # only the names are public
            for called, tool in offered.items():
                schema = qassay.json_schema(tool.arguments)
                if "answer" in schema["properties"]:
                    schema["properties"]["answer"] = {}  # its form goes with the task's version
                if not called.startswith("run_"):
                    yield from schema_lines(called, schema)


def config() -> Iterator[Line]:
    yield from schema_lines("campaign-file", qassay_lab.campaign_file_schema())
    yield from schema_lines("run-file", qassay_discovery.run_file_schema())
    classes = {f"qtypes/{name}": qassay.load("qtypes", name).device_type for name in ours("qtypes")}
    for name in ours("evaluators"):
        classes[f"evaluators/{name}"] = getattr(
            qassay.load("evaluators", name), "config_type", None
        )
    for kind in ("agents", "executors", "mutators", "scorers"):
        classes |= {f"{kind}/{name}": _options_type(kind, name) for name in ours(kind)}
    for subject, cls in classes.items():
        if cls:
            yield from schema_lines(subject, qassay.json_schema(cls))


def _options_type(kind: str, name: str) -> Any:
    """The class with which a plugin parses its options. An unknown key stops it there."""
    options = {"no such option": 1}
    settings = qassay.MutatorSettings(config=options)
    run_file = qassay.load("templates", "state-search").run_file
    seed = qassay.read_text(run_file.parent / qassay.Document.read(run_file).data["program"])
    context = mock.MagicMock(settings=settings, seed_program=seed, entry="build")
    arguments = {"options": options, "context": context, "workers": 1, "cpu_bound": True}
    parser = importlib.import_module("qassay._config.parse")
    with (
        mock.patch.object(parser, "fields_of", wraps=parser.fields_of) as asked,
        contextlib.suppress(qassay.QassayError),
    ):
        qassay.load(kind, name, **arguments)
    return asked.call_args_list[0].args[0] if asked.called else None


def routes() -> Iterator[Line]:
    packages = {member.name: member.package for member in members()}
    for node in _nodes(packages["qassay-viewer"]):
        match node:
            case ast.Call(ast.Name("Route"), [ast.Constant(str(path)), *_], keywords):
                given = [ast.literal_eval(k.value) for k in keywords if k.arg == "methods"]
                yield f"viewer /TOKEN{path}", list(*given) or ["GET"]
    for node in _nodes(packages["qassay-lab"]):
        match node:
            case ast.Constant(str(path)) if re.fullmatch(r"/mcp(/\w+)?", path):
                yield f"lab {path}", ["route"]


def _nodes(package: Path) -> Iterator[ast.AST]:
    for file in package.rglob("*.py"):
        yield from ast.walk(ast.parse(file.read_bytes()))


if __name__ == "__main__":
    parts = (python, plugins, commands, tools, config, routes)
    texts = {f"{part.__name__}.txt": written(part()) for part in parts}
    FOLDER.mkdir(exist_ok=True)
    record(texts, FOLDER, check="--check" in sys.argv)
