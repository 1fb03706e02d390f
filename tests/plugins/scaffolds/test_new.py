"""Writing the packages. tests/install/test_scaffolds.py installs and runs them."""

import importlib
import json
import shutil
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

import qassay


def new(kind, *arguments):
    command = qassay.load("scaffolds", kind)
    done = CliRunner().invoke(command, [*map(str, arguments), "--json"], catch_exceptions=False)
    return json.loads(done.stdout)


@pytest.mark.parametrize("kind", ["qtype", "task", "evaluator", "mutator", "backend", "scorer"])
def test_the_name_replaces_every_placeholder(kind, tmp_path):
    written = new(kind, "tin-can", "--out", tmp_path)
    for file in map(Path, written["files"]):
        assert "my-name" not in f"{file} {file.read_text()}".replace("_", "-")
    project = tomllib.loads((tmp_path / "tin-can/pyproject.toml").read_text())["project"]
    module = project["entry-points"][f"qassay.{kind}s"]["tin-can"]
    assert (tmp_path / "tin-can/src" / module.partition(".")[0] / "__init__.py").is_file()


def test_a_qtype_with_its_task_and_solvers_is_under_200_lines(tmp_path):
    new("qtype", "tin-can", "--out", tmp_path)
    files = [file for file in (tmp_path / "tin-can/src").rglob("*") if file.is_file()]
    assert sum(len(file.read_text().splitlines()) for file in files) < 200


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("../up", "cannot be the name"),
        ("Tin_Can", "small letters"),
        ("2-spins", "small letters"),
        ("transmon", "qassay-qtype-transmon already has"),
    ],
)
def test_a_name_that_would_not_work_is_refused(name, cause, tmp_path):
    with pytest.raises(qassay.InputError, match=cause):
        new("qtype", name, "--out", tmp_path)
    assert not list(tmp_path.iterdir())


def test_nothing_is_written_if_anything_would_be_overwritten(tmp_path):
    (tmp_path / "tin-can").mkdir()
    (tmp_path / "tin-can/pyproject.toml").write_text("mine")
    with pytest.raises(qassay.InputError, match="overwritten"):
        new("scorer", "tin-can", "--out", tmp_path)
    assert [file.read_text() for file in (tmp_path / "tin-can").iterdir()] == ["mine"]


@pytest.mark.parametrize(
    "original", [each.name for each in qassay.installed("tasks") if "toy" not in each.distribution]
)
def test_any_task_can_be_copied_and_then_stands_on_its_own_files(original, tmp_path, monkeypatch):
    name = f"my-{original}"
    package = Path(new("task", name, "--from", original, "--out", tmp_path)["directory"])
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    plugin = qassay.find("tasks", original)
    assert f"{plugin.distribution}=={plugin.version}" in project["dependencies"]
    old_package = plugin.entry_point.module.rpartition(".")[0]
    assert not [file for file in package.rglob("*.py") if f"{old_package}." in file.read_text()]

    monkeypatch.syspath_prepend(package / "src")
    copy = importlib.import_module(project["entry-points"]["qassay.tasks"][name]).qassay_task()
    assert copy.folder.is_relative_to(package)
    assert copy.qtype == qassay.load("tasks", original).qtype
    assert copy.text.startswith("# ")


def test_in_its_own_package_a_task_is_added_and_the_project_file_keeps_its_form(tmp_path):
    package = tmp_path / "transmon"
    shutil.copytree(Path(__file__).parents[3] / "qtypes-contrib/transmon", package)
    before = (package / "pyproject.toml").read_text().splitlines()
    new("task", "fast-t1", "--from", "t1-basic", "--out", package)
    after = (package / "pyproject.toml").read_text()
    line = 'fast-t1 = "qassay_qtype_transmon.tasks.fast_t1.task"'
    assert [each for each in after.splitlines() if each != line] == before
    assert "fast-t1" in tomllib.loads(after)["project"]["entry-points"]["qassay.tasks"]
    assert (package / "src/qassay_qtype_transmon/tasks/fast_t1/task.md").is_file()
    with pytest.raises(qassay.InputError, match="already lists"):
        new("task", "fast-t1", "--from", "drifted-t1", "--out", package)
    assert (package / "pyproject.toml").read_text() == after
