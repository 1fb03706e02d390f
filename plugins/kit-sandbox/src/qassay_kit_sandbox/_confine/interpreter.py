"""What this Python needs in order to run confined: its command, its paths and an environment."""

import importlib.util
import json
import os
import site
import sys
import sysconfig
from collections.abc import Iterable
from pathlib import Path

from qassay_kit_sandbox._confine.policy import outermost

_KIT = "qassay_kit_sandbox"
_LINUX = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/local/lib64"),
    *("/etc/ld.so.cache", "/usr/share/zoneinfo", "/sys/devices/system/cpu", "/nix/store"),
)
_MACOS = (
    *("/usr/lib", "/System/Library", "/System/Cryptexes", "/private/var/db/dyld"),
    *("/opt/homebrew/Cellar", "/opt/homebrew/opt", "/usr/local/Cellar", "/usr/local/opt"),
    *("/usr/share/zoneinfo", "/usr/share/locale"),
)


def command(module: str, packages: Iterable[str] = (), /, **arguments: object) -> list[str]:
    """A command that calls `main(**arguments)` in one of this kit's modules.

    It skips `site`, whose .pth files point into folders that it may not read. It can import the
    standard library, site-packages, this kit, and the top-level `packages` wherever they are.
    """
    plan = {
        "module": module,
        "arguments": arguments,
        "site": _site_packages(),
        "packages": _locations(packages),
    }
    boot = str(Path(__file__).with_name("boot.py"))
    return [os.path.realpath(sys.executable), "-S", "-P", "-B", "-u", boot, json.dumps(plan)]


def readable(packages: Iterable[str] = ()) -> list[str]:
    """What `command` must read. Never a whole prefix, which may be a project or a home folder."""
    paths = [*python_paths(), str(Path(sys.prefix, "pyvenv.cfg")), *_site_packages()]
    for origin, folders in _locations(packages).values():
        paths += folders or [origin or ""]
    return outermost(path for path in paths if path and os.access(path, os.F_OK))


def python_paths() -> list[str]:
    """This interpreter, its standard library and the system's libraries."""
    paths = [os.path.realpath(sys.executable), sysconfig.get_path("stdlib"), *_library_path()]
    for prefix in (sys.base_prefix, sys.base_exec_prefix):
        paths += [str(Path(prefix, name)) for name in ("lib", "lib64")]
    if sysconfig.get_config_var("PYTHONFRAMEWORK"):
        paths.append(sys.base_prefix)
    paths += _MACOS if sys.platform == "darwin" else _LINUX
    return [path for path in paths if os.access(path, os.F_OK)]


def environment(home: str) -> dict[str, str]:
    """Built from nothing, so that no key or token of the host's can be in it."""
    variables = {"HOME": home, "TMPDIR": home, "PATH": os.defpath, "TZ": "UTC"}
    variables |= {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1"}
    if libraries := _library_path():
        variables["LD_LIBRARY_PATH"] = os.pathsep.join(libraries)
    return variables


def _locations(packages: Iterable[str]) -> dict[str, tuple[str | None, list[str] | None]]:
    """The file and the folders of each package that is installed. Nothing is imported."""
    found = {}
    for name in (_KIT, *packages):
        spec = importlib.util.find_spec(name)
        if spec and (spec.has_location or spec.submodule_search_locations):
            folders = spec.submodule_search_locations
            found[name] = (spec.origin, list(folders) if folders else None)
    return found


def _site_packages() -> list[str]:
    own = site.getsitepackages()
    return [
        str(folder.absolute())
        for folder in map(Path, sys.path)
        if str(folder) in own or folder.name in ("site-packages", "dist-packages")
    ]


def _library_path() -> list[str]:
    """On clusters Python often finds its own libraries this way. Other folders are left out."""
    folders = map(Path, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return [str(path) for path in folders if path.is_absolute() and path.name in ("lib", "lib64")]
