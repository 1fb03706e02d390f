"""qassay conjecture review"""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

import qassay
from qassay import InputError
from qassay.terminal import json_option, say, show_json
from qassay_conjectures._commands.report import FOLDER, entry_json, show_entry, typed
from qassay_conjectures._conjecture import Conjecture
from qassay_conjectures._ledger import read_ledger
from qassay_conjectures._reading import changed, parse_conjectures
from qassay_conjectures._records import Entry, Ledger
from qassay_conjectures._review import accept, edit, reject

_IDS = "Ids with commas between, or `all` for those that await review."


@click.command("review")
@click.argument("folder", metavar="DIR", type=FOLDER)
@click.option("--accept", "accepted", metavar="ID", multiple=True, help=_IDS)
@click.option("--reject", "rejected", metavar="ID", multiple=True, help="Likewise.")
@click.option("--edit", "edited", metavar="ID", help="With --set, or else in your editor.")
@click.option("--set", "settings", multiple=True, metavar="KEY=VALUE", help="A change, for --edit.")
@click.option("--list", "listing", is_flag=True, help="Only show the ledger.")
@json_option
def command(
    folder: Path,
    accepted: tuple[str, ...],
    rejected: tuple[str, ...],
    edited: str | None,
    settings: tuple[str, ...],
    listing: bool,
    as_json: bool,
) -> None:
    """Accept, reject or edit the conjectures in DIR. With no flag, ask about each new one.

    An edit is entered as a new conjecture, and accepted.
    """
    if settings and not edited:
        raise click.UsageError("--set needs --edit ID.")
    ledger = read_ledger(folder)
    if accepted or rejected or edited:
        _follow_flags(folder, ledger, accepted, rejected, edited, settings)
    elif not (listing or as_json):
        for entry in ledger.entries:
            if entry.status == "proposed" and not _ask(folder, entry):
                break
    entries = read_ledger(folder).entries
    if as_json:
        show_json([entry_json(entry) for entry in entries])
        return
    for entry in entries:
        show_entry(entry)
    statuses = {entry.status for entry in entries}
    step = "test" if "accepted" in statuses else "review" if "proposed" in statuses else "propose"
    if not entries:
        say("The ledger is empty.")
    say(f"Next: qassay conjecture {step} {typed(folder)}")


def _follow_flags(
    folder: Path,
    ledger: Ledger,
    accepted: Sequence[str],
    rejected: Sequence[str],
    edited: str | None,
    settings: Sequence[str],
) -> None:
    """Every flag is checked before any is acted on."""
    to_accept, to_reject = _named(ledger, accepted), _named(ledger, rejected)
    old = ledger.entry(edited) if edited else None
    if twice := to_accept & to_reject or to_reject & {old.id if old else ""}:
        raise InputError(f"{', '.join(sorted(twice))} cannot be both accepted and rejected.")
    rest = {entry.id for entry in ledger.entries if entry.status == "proposed"}
    rest -= to_accept | to_reject
    if "all" in to_accept:
        to_accept |= rest
    if "all" in to_reject:
        to_reject |= rest
    if old:
        new = changed(old.conjecture, settings) if settings else _from_editor(old)
        edit(folder, old.id, new)
    done = {"all", old.id if old else ""}
    accept(folder, *to_accept - done)
    reject(folder, *to_reject - done)


def _named(ledger: Ledger, given: Sequence[str]) -> set[str]:
    names = [name for value in given for name in value.lower().replace(",", " ").split()]
    return {name if name == "all" else ledger.entry(name).id for name in names}


def _ask(folder: Path, entry: Entry) -> bool:
    """Whether to go on to the next. Each answer is saved at once."""
    show_entry(entry)
    while True:
        match _answer("[a]ccept, [r]eject, [e]dit, [s]kip or [q]uit? "):
            case "a" | "accept":
                accept(folder, entry.id)
            case "r" | "reject":
                reject(folder, entry.id)
            case "e" | "edit":
                try:
                    edit(folder, entry.id, _from_editor(entry))
                except InputError as error:
                    say(str(error), err=True)
                    continue
            case "s" | "skip":
                pass
            case "q" | "quit" | None:
                return False
            case _:
                continue
        return True


def _answer(question: str) -> str | None:
    """None at the end of the input."""
    click.echo(question, nl=False, err=True)
    line = sys.stdin.readline()
    if not (line and sys.stdin.isatty()):
        click.echo(err=True)
    return line.strip().lower() if line else None


def _from_editor(entry: Entry) -> Conjecture:
    """After a mistake, the editor opens again on what was typed."""
    text: str | None = qassay.to_yaml(entry.conjecture)
    while (text := click.edit(text, extension=".yaml")) is not None:
        try:
            first, *others = parse_conjectures(text, source="The edit")
            if others:
                raise InputError("The edit holds more than one conjecture.")
        except InputError as error:
            say(str(error), err=True)
            if _answer("Edit it again, [y]es or [n]o? ") not in ("", "y", "yes"):
                break
        else:
            return first
    raise InputError(f"{entry.id} was left as it was.")
