"""What the pages' sentences and tables point to is there."""

import itertools
import re
from urllib.parse import unquote, urlsplit

import click
from manual_pages import PAGES, ROOT, spans, tokens

from qassay.__main__ import main


def anchors(page):
    """As GitHub makes them from headings."""
    found, parsed = [], tokens(page)
    for opening, heading in itertools.pairwise(parsed):
        if opening.type == "heading_open":
            words = "".join(span.content for span in heading.children).lower()
            found.append(re.sub(r"[^\w -]", "", words).replace(" ", "-"))
    repeats = [f"{name}-{n}" for name in found for n in range(1, found.count(name))]
    return found + repeats


def resolves(page, link):
    target = (ROOT / page).parent / unquote(link.path) if link.path else ROOT / page
    if not (target.exists() and link.fragment):
        return target.exists()
    return unquote(link.fragment) in anchors(target / "README.md" if target.is_dir() else target)


def test_every_relative_link_and_anchor_resolves():
    links = [
        (page, urlsplit(address))
        for page in PAGES
        for span in spans(page)
        if (address := span.attrs.get("href") or span.attrs.get("src"))
    ]
    relative = [(page, link) for page, link in links if not link.scheme]
    assert relative
    broken = [f"{page}: {link.geturl()}" for page, link in relative if not resolves(page, link)]
    assert not broken, "\n".join(broken)


def exists(mention):
    program, *words = mention.split()
    if program == "make":
        return re.search(rf"^{re.escape(words[0])}:", (ROOT / "Makefile").read_text(), re.M)
    command, context = main, click.Context(main)
    while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][\w-]*", words[0]):
        if words[0] not in command.list_commands(context):
            return False
        command = command.get_command(context, words.pop(0))
    flags = [flag for one in command.get_params(context) for flag in one.opts + one.secondary_opts]
    return all(word in flags for word in words if word.startswith("--"))


def test_every_command_and_flag_in_a_sentence_exists():
    mentions = [
        (page, span.content)
        for page in PAGES
        for span in spans(page)
        if span.type == "code_inline" and span.content.startswith(("qassay ", "make "))
    ]
    assert mentions
    unknown = [f"{page}: {mention}" for page, mention in mentions if not exists(mention)]
    assert not unknown, "\n".join(unknown)
