"""The workspace's members, read from their own project files."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROJECT = ROOT / "pyproject.toml"
PUBLISHED = ROOT / "core/src/qassay/published.json"


@dataclass(frozen=True)
class Member:
    name: str
    package: Path
    needs: frozenset[str]
    required: frozenset[str]
    """What it needs even with none of its extras."""
    plugins: dict[str, list[str]]


def members() -> list[Member]:
    patterns = _read(PROJECT)["tool"]["uv"]["workspace"]["members"]
    files = sorted(file for pattern in patterns for file in ROOT.glob(f"{pattern}/pyproject.toml"))
    return [_member(file) for file in files]


def ours(kind: str) -> list[str]:
    """The names of the workspace's plugins of one kind."""
    return sorted(name for member in members() for name in member.plugins.get(kind, ()))


def published() -> str:
    """The table from which the core tells a user what to install for a name."""
    table: dict[str, dict[str, str]] = {}
    for member in members():
        for kind, names in member.plugins.items():
            table.setdefault(kind, {}).update(dict.fromkeys(names, member.name))
    return json.dumps(table, indent=2, sort_keys=True) + "\n"


def root_project() -> str:
    """The root's project file, with its list of members and its extra `tasks` made afresh."""
    workspace = members()
    text = PROJECT.read_text(encoding="utf-8")
    project = tomllib.loads(text)["project"]
    needs = {member.name: member.required for member in workspace}
    named = {member.name for member in workspace if "tasks" in member.plugins}
    while lacking := {needed for name in named for needed in needs[name]} - named:
        named |= lacking
    extra = sorted(named - _members_in(project["dependencies"]))
    pins = "".join(f'    "{name}=={project["version"]}",\n' for name in extra)
    sources = "".join(f"{name} = {{ workspace = true }}\n" for name in sorted(needs))
    text = re.sub(r"(?ms)^(tasks = \[\n).*?^\]", rf"\1{pins}]", text)
    return re.sub(r"(?m)^(\[tool\.uv\.sources\]\n)(.+\n)*", rf"\1{sources}", text)


def generated() -> dict[Path, str]:
    return {PUBLISHED: published(), PROJECT: root_project()}


def gaps() -> list[str]:
    """The members that an install needs and does not name. pip would seek them on an index."""
    project = _read(PROJECT)["project"]
    needs = {member.name: member.required for member in members()}
    extras = project["optional-dependencies"]
    lines = []
    for extra, pins in {"the default": [], **extras}.items():
        named = _members_in([*project["dependencies"], *_spelt_out(pins, extras)])
        lacking = {needed for name in named for needed in needs[name]} - named
        lines += [f"{extra} must also name {name}" for name in sorted(lacking)]
    return lines


def _spelt_out(pins: list[str], extras: dict[str, list[str]]) -> Iterator[str]:
    for pin in pins:
        if pin.startswith("qassay["):
            for extra in pin.removeprefix("qassay[").removesuffix("]").split(","):
                yield from _spelt_out(extras[extra], extras)
        else:
            yield pin


def _members_in(requirements: list[str]) -> frozenset[str]:
    names = (re.split(r"[^\w.-]", requirement)[0] for requirement in requirements)
    return frozenset(name for name in names if name.startswith("qassay-"))


def _read(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8"))


def _member(file: Path) -> Member:
    project = _read(file)["project"]
    optional = project.get("optional-dependencies", {}).values()
    requirements = [*project["dependencies"], *(pin for extra in optional for pin in extra)]
    groups = project.get("entry-points", {})
    return Member(
        name=project["name"],
        package=next(file.parent.glob("src/*/__init__.py")).parent,
        needs=_members_in(requirements),
        required=_members_in(project["dependencies"]),
        plugins={group.removeprefix("qassay."): list(points) for group, points in groups.items()},
    )


if __name__ == "__main__":
    for path, content in generated().items():
        if path.read_text(encoding="utf-8") != content:
            path.write_text(content, encoding="utf-8")
