"""The pages of the manual, and the commands and Python in them."""

import re
import subprocess
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PATTERNS = ["*.md", "docs/*.md", "core/README.md", "plugins/*/README.md", "*-contrib/*/README.md"]
PAGES = sorted(str(page.relative_to(ROOT)) for each in PATTERNS for page in ROOT.glob(each))
COMMAND = re.compile(r"^(qassay|make|pip|python|pytest) ", re.MULTILINE)


def tokens(page):
    return MarkdownIt().enable("table").parse((ROOT / page).read_text())


def spans(page):
    return [span for token in tokens(page) for span in token.children or ()]


def blocks(page):
    """Pairs of "sh" or "python", and a block. One with no language counts if it has commands."""
    for token in tokens(page):
        if token.type not in ("fence", "code_block"):
            continue
        language, text = token.info.strip(), token.content
        if language in ("python", "py"):
            yield "python", text
        elif language == "console":
            yield "sh", "".join(re.findall(r"^\$ ((?:.*\\\n)*.*\n)", text, re.MULTILINE))
        elif language in ("sh", "bash", "shell") or (not language and COMMAND.search(text)):
            yield "sh", text


def examples(page):
    """Its blocks, with those for the shell split into commands."""
    for language, text in blocks(page):
        yield from _commands(text) if language == "sh" else [(language, text)]


def _commands(block):
    """A command ends with the first line after which bash misses nothing."""
    command = ""
    for line in block.splitlines():
        command += line + "\n"
        if line.endswith("\\") or _is_unfinished(command):
            continue
        if words := re.sub(r"(^| {2,})# .*$", "", command.strip()):
            yield "sh", words.replace("\\\n", "")
        command = ""
    assert not command, f"bash cannot read this:\n{command}"


def _is_unfinished(command):
    return bool(subprocess.run(["bash", "-n"], input=command.encode(), capture_output=True).stderr)
