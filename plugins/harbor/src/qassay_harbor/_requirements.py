"""What an image must install: wheels that the export brings, and pins for the package index."""

import functools
from collections.abc import Iterable
from importlib import metadata

import attrs
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from qassay import MissingError
from qassay_harbor._wheels import is_editable, wheel_of

META_DISTRIBUTION = "qassay"
"""It has requirements, and no code of its own."""
_CONTAINER = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}


@attrs.frozen
class Contents:
    brought: tuple[str, ...]
    pins: tuple[str, ...]

    def files(self) -> dict[str, bytes]:
        """As a Dockerfile finds them beside itself."""
        wheels = {f"wheels/{name}": data for name, data in map(wheel_of, self.brought)}
        return wheels | {"requirements.txt": "".join(f"{pin}\n" for pin in self.pins).encode()}


def contents_for(names: Iterable[str]) -> Contents:
    """These distributions and all that they need, at the versions that are installed here."""
    brought, pins = set(), set()
    for requirement in _closure(names):
        name = canonicalize_name(requirement.name)
        distribution = _installed(name)
        if distribution is None and name.startswith("qassay"):
            raise MissingError(
                f"The export needs {name}, which is not installed.",
                'In a checkout of qassay, `make install` or `pip install ".[all]"` adds it.',
            )
        if distribution is None:
            pins.add(f"{name}{requirement.specifier}")
        elif not _must_be_brought(name):
            pins.add(f"{name}=={Version(distribution.version).public}")
        elif name != META_DISTRIBUTION:
            brought.add(name)
    return Contents(tuple(sorted(brought)), tuple(sorted(pins)))


def _closure(names: Iterable[str]) -> list[Requirement]:
    found = [Requirement(name) for name in names]
    seen = set()
    for requirement in found:  # which grows
        for extra in ("", *requirement.extras):
            key = canonicalize_name(requirement.name), extra
            if key not in seen:
                seen.add(key)
                found.extend(_needs(*key))
    return found


@functools.cache
def _needs(name: str, extra: str) -> list[Requirement]:
    distribution = _installed(name)
    stated = map(Requirement, (distribution and distribution.requires) or ())
    environment = _CONTAINER | {"extra": extra}
    return [each for each in stated if not each.marker or each.marker.evaluate(environment)]


@functools.cache
def _must_be_brought(name: str) -> bool:
    """On an index, the name of a part of qassay or of a plugin could be anyone's."""
    distribution = metadata.distribution(name)
    plugin = any(point.group.startswith("qassay.") for point in distribution.entry_points)
    return name.startswith("qassay") or plugin or is_editable(distribution)


@functools.cache
def _installed(name: str) -> metadata.Distribution | None:
    return next(iter(metadata.distributions(name=name)), None)
