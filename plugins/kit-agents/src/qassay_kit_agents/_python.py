"""The agent's Python: a virtual environment made of links to a few of the host's packages."""

import functools
import importlib.util
import os
import re
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

import qassay

SCIENCE = (
    *("numpy", "scipy", "numba", "matplotlib", "pandas", "sympy", "networkx", "scikit-learn"),
    *("lmfit", "cvxpy", "h5py", "stim", "pymatching", "qiskit", "qiskit-aer", "cirq-core"),
    *("qutip", "quimb", "qcodes"),
)
_CLIENT = "qassay_lab_client"
_REQUIREMENT = re.compile(r"^Requires-Dist: *([\w.-]+)(?!.*\bextra\b)", re.MULTILINE)


def make(folder: Path, extra: tuple[str, ...]) -> None:
    """Build the environment in a new folder, with `python` in its `bin`."""
    interpreter = Path(sys.executable).resolve()
    (folder / "bin").mkdir(parents=True)
    for name in ("python", "python3"):
        (folder / "bin" / name).symlink_to(interpreter)
    settings = f"home = {interpreter.parent}\ninclude-system-site-packages = false\n"
    (folder / "pyvenv.cfg").write_text(settings, encoding="utf-8")
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    site.mkdir(parents=True)
    for name, path in contents(extra).items():
        (site / name).symlink_to(path)


@functools.cache
def contents(extra: tuple[str, ...]) -> dict[str, Path]:
    """The entries of its site-packages, each with its place in the host."""
    installed = _installed()
    barred = {_normal(plugin.distribution) for plugin in qassay.installed()}
    barred |= {name for name in installed if name.partition("_")[0] == "qassay"}
    for name in extra:
        if _normal(name) in barred:
            raise qassay.InputError(f"{name} is a part or a plugin of qassay: no agent gets it.")
        if _normal(name) not in installed:
            raise qassay.MissingError(
                f"The package {name} is not installed.", "Install it beside qassay."
            )
    entries = _imported_as(_CLIENT)
    pending, seen = [*SCIENCE, *extra], set(barred)
    while pending:
        name = _normal(pending.pop())
        if name in installed and name not in seen:
            seen.add(name)
            about = metadata.Distribution.at(installed[name])
            pending += _REQUIREMENT.findall(about.read_text("METADATA") or "")
            entries = _entries(name, installed[name]) | entries
    return entries


def _installed() -> dict[str, Path]:
    """Each distribution's metadata folder. Names come from the folders: parsing is far slower."""
    found: dict[str, Path] = {}
    for folder in filter(os.path.isdir, sys.path):
        for entry in Path(folder).absolute().glob("*-info"):
            found.setdefault(_normal(entry.stem.partition("-")[0]), entry)
    return found


def _entries(name: str, info: Path) -> dict[str, Path]:
    about = metadata.Distribution.at(info)
    # A system's package manager leaves no RECORD.
    listing = about.read_text("RECORD") or about.read_text("top_level.txt") or name
    tops = set(re.findall(r"^[^/,\n]+", listing, re.MULTILINE)) - {"..", "__pycache__"}
    entries = {top: info.parent / top for top in tops if not top.endswith(".pth")}
    entries = {top: path for top, path in entries.items() if path.exists()}
    if any(top.endswith(".pth") for top in tops):
        entries |= _imported_as(name)  # installed editable
    return entries | {info.name: info}


def _imported_as(name: str) -> dict[str, Path]:
    spec = importlib.util.find_spec(name)
    if spec is None or spec.origin is None:
        return {}
    path = Path(spec.origin).parent if spec.submodule_search_locations else Path(spec.origin)
    return {path.name: path}


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()
