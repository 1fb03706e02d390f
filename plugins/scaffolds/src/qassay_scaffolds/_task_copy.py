"""Starts a task from a copy of an installed one, which works on its qtype as it is."""

import re
import shlex
from pathlib import Path

import qassay
from qassay import InputError, Plugin
from qassay.terminal import say, show_json, write_new_files
from qassay_scaffolds._package import renamed, require_free, texts_in, write_out


def copy_task(original_name: str, name: str, out: Path, as_json: bool) -> None:
    require_free("tasks", name)
    original = qassay.find("tasks", original_name)
    if _is_source_of(original, out):
        _add_to_package(original, name, out, as_json)
        return
    package = f"qassay_task_{name.replace('-', '_')}"
    words = {
        "the-original": original.name,
        "the-distribution": original.distribution,
        "0.0.0": original.version,
        "the_module": original.entry_point.module.rpartition(".")[2],
    }
    pattern = "|".join(map(re.escape, words))
    texts = {
        path: re.sub(pattern, lambda match: words[match[0]], text)
        for path, text in renamed("copied-task", name)
    }
    texts |= {f"src/{package}/{path}": text for path, text in _copy(original, name, package)}
    write_out(texts, out / name, as_json)


def _is_source_of(original: Plugin, folder: Path) -> bool:
    """Whether the task's own files lie in a package in this folder, to be edited."""
    inner = original.entry_point.module.split(".")[:-1]
    has_project = (folder / "pyproject.toml").is_file()
    return len(inner) > 1 and has_project and folder.joinpath("src", *inner).is_dir()


def _add_to_package(original: Plugin, name: str, out: Path, as_json: bool) -> None:
    *parent, _, module = original.entry_point.module.split(".")
    package = ".".join([*parent, name.replace("-", "_")])
    folder = out.joinpath("src", *package.split("."))
    files = {folder / path: text for path, text in _copy(original, name, package)}
    project = out / "pyproject.toml"
    listed = _with_entry_point(project, name, f"{package}.{module}")
    write_new_files(files)
    qassay.write_atomically(project, listed.encode())
    if as_json:
        show_json({"directory": folder, "files": [*files, project]})
        return
    say(f"Copied {original.name} to {folder}, and listed it in {project}. To try it as it is:")
    say(f"\n  pip install -e {shlex.quote(str(out if out == Path() else out.absolute()))}")
    say(f"  qassay run {name}")


def _with_entry_point(project: Path, name: str, module: str) -> str:
    """The project file with one more task, and all else as it was written."""
    text = qassay.read_text(project)
    table = re.search(
        r"(?m)^\[project\.entry-points\.[\"']qassay\.tasks[\"']\].*\n(\w.*\n?)*", text
    )
    if table is None:
        raise InputError(f'{project} has no table [project.entry-points."qassay.tasks"].')
    if re.search(rf"(?m)^{name} *=", table[0]):
        raise InputError(f"{project} already lists the task {name}.", "Choose another name.")
    return f'{text[: table.end()].rstrip()}\n{name} = "{module}"\n{text[table.end() :]}'


def _copy(original: Plugin, name: str, package: str) -> list[tuple[str, str]]:
    """The files in the task's folder, which now import each other from the new package."""
    task: qassay.Task = qassay.load("tasks", original.name)
    old_package, _, module = original.entry_point.module.rpartition(".")
    if old_package.rpartition(".")[2] != task.folder.name or not any(
        task.folder.glob(f"{module}.py")
    ):
        raise InputError(f"The {original} cannot be copied: its code is not in its own folder.")
    words = {old_package: package, original.name: name}
    pattern = rf"(?<![\w-])({'|'.join(map(re.escape, words))})(?![\w-])"

    def rename(text: str) -> str:
        return re.sub(pattern, lambda match: words[match[0]], text)

    return [(rename(path), rename(text)) for path, text in texts_in(task.folder)]
