"""Writes docs/reference from the code. With --check, fails if a page there is stale."""

import sys
from collections.abc import Iterator
from pathlib import Path

from reference_contracts import hooks_page
from reference_schemas import section
from workspace import ROOT, ours

import qassay
import qassay_discovery
import qassay_lab

FOLDER = ROOT / "docs/reference"
NOTICE = "<!-- Written by `make reference`. Edit the code, not this page. -->\n\n"


def config_page() -> Iterator[str]:
    yield "# Files and options"
    yield "Each qtype's actions and device file have a page in [qtypes/](qtypes)."
    yield section("A campaign file", qassay_lab.campaign_file_schema())
    yield section("A run file", qassay_discovery.run_file_schema())
    for name in ours("evaluators"):
        if config := getattr(qassay.load("evaluators", name), "config_type", None):
            yield section(f"`evaluator.config` of {name}", qassay.json_schema(config))


def qtype_page(name: str) -> Iterator[str]:
    qtype: qassay.Qtype = qassay.load("qtypes", name)
    yield f"# {name}"
    for action, config in qtype.actions.items():
        yield section(f"`run_{action}`", qassay.json_schema(config))
        if outputs := getattr(config, "OUTPUTS", None):
            yield "As limits of the `instrument` backend, these names bound:"
            yield "\n".join(f"- `{output}`: {about}" for output, about in outputs.items())
    yield section("A device file", qassay.json_schema(qtype.device_type))


def rules_page() -> Iterator[str]:
    yield "# The rules of `qassay check`"
    yield "[Conformance](../conformance.md) says how they are run, and what they cannot see."
    for checker in ours("checkers"):
        for suite in qassay.load("checkers", checker):
            yield f"## {suite.title}"
            rows = (f"| `{rule.name}` | {rule.requires} |" for rule in suite.rules)
            yield "\n".join(["| rule | what it requires |", "|---|---|", *rows])


def pages() -> dict[Path, str]:
    parts = {"hooks": hooks_page(), "config": config_page(), "rules": rules_page()}
    parts |= {f"qtypes/{name}": qtype_page(name) for name in ours("qtypes")}
    return {
        FOLDER / f"{page}.md": NOTICE + "\n\n".join(part) + "\n" for page, part in parts.items()
    }


def main() -> None:
    wanted = pages()
    found = {path: path.read_text(encoding="utf-8") for path in FOLDER.rglob("*.md")}
    stale = [path for path in wanted | found if wanted.get(path) != found.get(path)]
    if stale and "--check" in sys.argv:
        names = ", ".join(str(path.relative_to(ROOT)) for path in stale)
        sys.exit(f"Stale: {names}. Run: make reference")
    for path in stale:
        if path in wanted:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(wanted[path], encoding="utf-8")
        else:
            path.unlink()


if __name__ == "__main__":
    main()
