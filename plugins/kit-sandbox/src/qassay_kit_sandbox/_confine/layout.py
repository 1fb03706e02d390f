"""A policy as rules about real paths, where the deepest rule over a path decides."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal

from qassay_kit_sandbox._confine.policy import Policy

Access = Literal["hidden", "read", "write"]


def rules(policy: Policy) -> dict[str, Access]:
    """Only those that change something, with each folder before what is in it."""
    wanted: dict[str, Access] = {}
    wanted |= dict.fromkeys(map(os.path.realpath, policy.readable), "read")
    wanted |= dict.fromkeys(map(os.path.realpath, policy.hidden), "hidden")
    wanted |= dict.fromkeys(map(os.path.realpath, policy.writable), "write")
    kept: dict[str, Access] = {}
    for path, access in sorted(wanted.items()):
        around = access_to(path, kept)
        if access != around and (access, around) != ("read", "write"):
            kept[path] = access
    return kept


def access_to(path: str, rules: Mapping[str, Access]) -> Access:
    while path and path not in rules:
        path = path.rpartition("/")[0]
    return rules.get(path or "/", "hidden")


def detours(paths: Iterable[str]) -> dict[str, str | None]:
    """What these paths need in order to work as written.

    That is each link that they follow, with its target, and each folder that they leave by `..`.
    """
    found: dict[str, str | None] = {}
    for path in paths:
        here, ahead = "", path.split("/")
        while ahead:
            name = ahead.pop(0)
            step = f"{here}/{name}"
            if name == "..":
                found[here or "/"] = None
                here = here.rpartition("/")[0]
            elif os.path.islink(step):  # noqa: PTH114
                found[step] = target = os.readlink(step)  # noqa: PTH115
                here = "" if target.startswith("/") else here
                ahead[:0] = target.split("/")
            elif name not in ("", "."):
                here = step
    return found
