"""A plugin can be installed alone only if it declares what it imports."""

import ast
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
MEMBERS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["uv"]["workspace"]["members"]
FILES = [file for pattern in MEMBERS for file in sorted(ROOT.glob(f"{pattern}/pyproject.toml"))]
TEMPLATES = sorted(ROOT.glob("plugins/scaffolds/src/*/package-templates/*/pyproject.toml"))
PROJECTS = {file: tomllib.loads(file.read_text())["project"] for file in FILES + TEMPLATES}
BY_NAME = {PROJECTS[file]["name"]: PROJECTS[file] for file in FILES}
NOT_INSTALLED = {"braket": ["amazon-braket-sdk"]}
"""The vendors' modules whose names are not their distributions'."""


def available(project, extras):
    """What it names, and what the members that it names bring. Others' requirements may change."""
    optional = project.get("optional-dependencies", {})
    pins = [*project["dependencies"], *(pin for extra in extras for pin in optional[extra])]
    yield project["name"]
    for requirement in map(Requirement, pins):
        yield canonicalize_name(requirement.name)
        if requirement.name in BY_NAME:
            yield from available(BY_NAME[requirement.name], requirement.extras)


def imported(folder):
    for file in folder.rglob("*.py"):
        if "package-templates" not in file.relative_to(folder).parts:
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module.partition(".")[0]


@pytest.fixture(scope="module")
def providers():
    return NOT_INSTALLED | metadata.packages_distributions() | {"qassay": ["qassay-core"]}


@pytest.mark.parametrize("file", PROJECTS, ids=lambda file: file.parent.name)
def test_a_distribution_declares_what_it_imports(file, providers):
    project = PROJECTS[file]
    declared = set(available(project, project.get("optional-dependencies", {}).keys() - {"test"}))
    # `naive.py` imports its task's `reference.py`.
    modules = set(imported(file.parent / "src")) - sys.stdlib_module_names - {"reference"}
    assert not {
        module
        for module in modules
        if not declared & set(map(canonicalize_name, providers.get(module, [module])))
    }
