"""What a page may ask for. Each action is one of qassay's own commands."""

import re
from collections.abc import Mapping
from typing import Literal

import attrs

from qassay import InputError
from qassay_viewer._errands import Order
from qassay_viewer._folder import require_ordinary
from qassay_viewer._search.conjectures import edits
from qassay_viewer._search.form import discovery_order
from qassay_viewer._site import Site

Action = Literal[
    "discover",
    "pause",
    "resume",
    "confirm",
    "promote",
    "audit",
    "propose",
    "accept",
    "reject",
    "edit",
    "test",
]


@attrs.frozen(kw_only=True)
class Wish:
    action: Action
    at: str = ""
    id: str = ""
    fields: Mapping[str, str] = attrs.Factory(dict)


def order_for(site: Site, wish: Wish) -> Order:
    path, kind = site.folder.locate(wish.at)
    if wish.action == "discover" and kind == "folder":
        return discovery_order(site, wish.id, wish.fields)
    if wish.action == "discover" or kind != "run":
        raise InputError(f"That action does not apply to a {kind}.")
    # A command would follow a link, to read or to write.
    for inner in path.rglob("*"):
        require_ordinary(inner)
    run = f"./{wish.at}" if wish.at.startswith("-") else wish.at or "."
    arguments: tuple[str, ...]
    match wish.action:
        case "pause":
            return Order(title="Pause", arguments=("pause", run))
        case "resume":
            limits = [f"--set={key}={text}" for key, text in wish.fields.items() if text.strip()]
            return Order(title="Resume", arguments=("discover", "--resume", run, *limits))
        case "confirm":
            return Order(title="Confirm on fresh seeds", arguments=("confirm", run))
        case "promote":
            return Order(title=f"Promote {wish.id}", arguments=("promote", run, _id(wish)))
        case "audit":
            arguments = ("audit", run, "--candidate", _id(wish))
            return Order(title=f"Audit {wish.id}", arguments=arguments)
        case "propose":
            return Order(title="Propose conjectures", arguments=("conjecture", "propose", run))
        case "test":
            arguments = ("conjecture", "test", run, "--id", _id(wish))
            return Order(title=f"Test {wish.id}", arguments=arguments)
        case "accept" | "reject" | "edit":
            changes = edits(path, _id(wish), wish.fields) if wish.action == "edit" else []
            arguments = ("conjecture", "review", run, f"--{wish.action}", _id(wish))
            arguments += tuple(f"--set={change}" for change in changes)
            return Order(title=f"{wish.action.capitalize()} {wish.id}", arguments=arguments)


def _id(wish: Wish) -> str:
    if not re.fullmatch(r"\w[\w-]{0,79}", wish.id):
        raise InputError(f"{wish.id[:100]!a} is no id.")
    return wish.id
