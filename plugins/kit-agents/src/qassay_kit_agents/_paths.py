"""What an agent may read, and what is cut out of that wherever it lies."""

import functools
import importlib.util
import json
import os
import site
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import unquote, urlsplit

import qassay
from qassay_kit_sandbox.confine import python_paths

PROGRAM_FOLDERS = ("/usr/local/bin", "/usr/bin", "/bin")
_SYSTEM = (
    *PROGRAM_FOLDERS,
    *("/usr/libexec", "/usr/share", "/usr/include", "/usr/local/share", "/usr/local/include"),
    *("/etc/alternatives", "/etc/passwd", "/etc/group", "/etc/nsswitch.conf", "/etc/hosts"),
    *("/etc/resolv.conf", "/etc/localtime", "/etc/os-release", "/etc/fonts", "/etc/profile"),
    *("/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/etc/ca-certificates"),
    *("/etc/pki/tls/certs", "/etc/pki/ca-trust", "/etc/matplotlibrc"),
)


def readable(declared: Iterable[Path]) -> list[str]:
    return [*python_paths(), *filter(os.path.exists, _SYSTEM), *map(str, declared)]


def hidden(assignment: qassay.Assignment, allowed: Iterable[str]) -> list[str]:
    trial = assignment.work_folder.resolve().parent
    sources, projects = _installation()
    secret = {trial, trial.parent, assignment.task.folder, *assignment.private, *sources}
    secret.add(Path(tempfile.gettempdir()))  # other agents' homes
    # These often hold more that is private, but may be allowed by name.
    around = {path.resolve() for path in (*projects, Path(sys.prefix), Path.cwd())}
    around -= {Path(path).resolve() for path in allowed}
    return sorted(str(path) for path in secret | around if os.access(path, os.F_OK))


@functools.cache
def _installation() -> tuple[set[Path], set[Path]]:
    """The folders with qassay's and its plugins' code, and the projects that they came from."""
    sources = set(map(Path, site.getsitepackages([sys.prefix, sys.base_prefix])))
    sources |= {Path(folder) for folder in sys.path if folder.endswith("-packages")}
    plugins = qassay.installed()
    for package in {plugin.entry_point.module.partition(".")[0] for plugin in plugins}:
        if spec := importlib.util.find_spec(package):
            folders = spec.submodule_search_locations or [str(Path(spec.origin or "").parent)]
            sources.update(Path(folder).resolve() for folder in folders)
    origins = set(sources)
    for distribution in {plugin.entry_point.dist for plugin in plugins}:
        record = distribution and distribution.read_text("direct_url.json")
        if record and (url := urlsplit(json.loads(record)["url"])).scheme == "file":
            origins.add(Path(unquote(url.path)))
    projects = {
        folder
        for folder in {folder for origin in origins for folder in (origin, *origin.parents)}
        if any(os.access(folder / mark, os.F_OK) for mark in (".git", "pyproject.toml"))
    }
    sources |= {project / ".git" for project in projects if (project / ".git").is_dir()}
    return sources, projects
