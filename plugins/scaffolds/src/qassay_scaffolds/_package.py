"""Copies a template under a new name. Each template is a working package called `my-name`."""

import keyword
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

import qassay
from qassay import InputError
from qassay.terminal import say, show_json, write_new_files

TEMPLATES = Path(__file__).with_name("package-templates")


def write_package(kind: str, template: str, name: str, out: Path, as_json: bool) -> None:
    require_free(kind, name)
    write_out(dict(renamed(template, name)), out / name, as_json)


def require_free(kind: str, name: str) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9]*(-[a-z0-9]+)*", name):
        raise InputError(
            f"{name!r} cannot name a plugin.", "Use small letters, digits and -, as in spin-qubit."
        )
    if keyword.iskeyword(name):
        raise InputError(f"{name!r} cannot name a module of Python.", "Choose another.")
    for plugin in qassay.installed(kind):
        if plugin.name.replace("_", "-") == name:
            raise InputError(f"{plugin.distribution} already has that name.", "Choose another.")


def write_out(texts: Mapping[str, str], folder: Path, as_json: bool) -> None:
    """Write a new package, and show the first commands of its README."""
    files = {folder / path: text for path, text in texts.items()}
    write_new_files(files)
    if as_json:
        show_json({"directory": folder, "files": list(files)})
        return
    say(f"Wrote {len(files)} files. Its README.md says what to change. To try it as it is:")
    say(f"\n  cd {shlex.quote(str(folder))}")
    for line in files[folder / "README.md"].split("```sh\n")[1].split("```")[0].splitlines():
        say(f"  {line}")


def renamed(template: str, name: str) -> Iterator[tuple[str, str]]:
    def rename(text: str) -> str:
        return re.sub("my([-_])name", lambda match: name.replace("-", match[1]), text)

    return ((rename(path), rename(text)) for path, text in texts_in(TEMPLATES / template))


def texts_in(folder: Path) -> Iterator[tuple[str, str]]:
    for file in sorted(folder.rglob("*")):
        if file.is_file() and "__pycache__" not in file.relative_to(folder).parts:
            yield file.relative_to(folder).as_posix(), qassay.read_text(file)
