"""Loads one plugin by name. A broken plugin costs only the runs that name it."""

import functools
import json
from importlib import metadata
from pathlib import Path
from typing import Any

import pluggy
import stevedore

from qassay._errors import MissingError, QassayError, did_you_mean, storage_fault
from qassay._hooks import API_VERSION, new_manager
from qassay._listing import Plugin, installed, kind_named


class BrokenPlugin(MissingError):
    """A plugin crashed or is malformed, as against one that says what it lacks."""


def load(kind: str, name: str, /, **arguments: Any) -> Any:
    """Call the hook of the named plugin: `load("backends", "simulator", bench=bench)`."""
    plugin = find(kind, name)
    hook = hook_of(plugin)
    try:
        made = hook(**arguments)
    except QassayError:
        raise
    except (Exception, SystemExit) as error:
        reason = f"{type(error).__name__}: {error}"
        raise storage_fault(error) or _broken(plugin, reason) from error
    if made is None:
        raise _broken(plugin, "its hook returned nothing")
    return made


def find(kind: str, name: str) -> Plugin:
    plugins = installed(kind := kind_named(kind))
    matches = [plugin for plugin in plugins if plugin.name == name]
    matches = matches or [plugin for plugin in plugins if _folded(plugin.name) == _folded(name)]
    if len(matches) > 1:
        raise MissingError(
            f"Two plugins have one name: {' and '.join(map(str, matches))}.",
            "Uninstall one of them.",
        )
    if not matches:
        raise MissingError(f"No {kind[:-1]} named '{name}' is installed.", _remedy(kind, name))
    return matches[0]


def _folded(name: str) -> str:
    return name.lower().replace("-", "_")


@functools.cache
def hook_of(plugin: Plugin) -> pluggy.HookCaller:
    """Import the plugin, and check its hooks against the specifications."""
    try:
        module = _OnePlugin(plugin).extensions[0].plugin
    except (Exception, SystemExit) as error:
        raise _broken(plugin, f"{type(error).__name__}: {error}") from error
    if (built_for := getattr(module, "QASSAY_API", 1)) != API_VERSION:
        raise MissingError(
            f"The {plugin} was built for plugin API {built_for}, "
            f"and qassay-core {metadata.version('qassay-core')} has plugin API {API_VERSION}.",
            "Upgrade whichever is older.",
        )
    manager = new_manager()
    try:
        manager.register(module)
        manager.check_pending()
    except pluggy.PluginValidationError as error:
        raise _broken(plugin, str(error)) from error
    name = f"qassay_{plugin.kind[:-1]}"
    hook: pluggy.HookCaller = getattr(manager.hook, name)
    if not hook.get_hookimpls():
        raise _broken(plugin, f"it has no function {name} marked with @qassay.hookimpl")
    return hook


class _OnePlugin(stevedore.ExtensionManager):  # type: ignore[type-arg]
    """Loads from our own scan: stevedore's is cached on disk, where it can go stale."""

    def __init__(self, plugin: Plugin) -> None:
        self._point = plugin.entry_point
        super().__init__(self._point.group, on_load_failure_callback=_reraise)

    def list_entry_points(self) -> list[metadata.EntryPoint]:
        return [self._point]


def _reraise(_manager: object, _point: object, error: BaseException) -> None:
    raise error


def _broken(plugin: Plugin, reason: str) -> MissingError:
    return BrokenPlugin(
        f"The {plugin} is broken: {reason}",
        f"Reinstall or uninstall {plugin.distribution}. Other plugins are not affected.",
    )


def published(kind: str) -> dict[str, str]:
    """The project's own plugins of a kind, installed or not, each with its distribution."""
    table = json.loads(Path(__file__).with_name("published.json").read_bytes())
    return dict(table.get(kind, {}))


def _remedy(kind: str, name: str) -> str:
    ours = {_folded(each): distribution for each, distribution in published(kind).items()}
    if distribution := ours.get(_folded(name)):
        return (
            f"It comes with {distribution}, which is not on PyPI.\n"
            'In a checkout of qassay, `pip install ".[all]"` adds every plugin but `.[rigetti]`.'
        )
    names = [plugin.name for plugin in installed(kind)]
    return did_you_mean(name, names) or (
        f"See what is installed with: qassay plugins {kind}\n"
        "A package of your own must be installed again when its pyproject.toml changes."
    )
