"""Writes the results of `qassay certify --json` into the table of docs/certification.md.

Rows of other tasks stay as they are, so one task can be certified again by itself.
"""

import json
import sys
from pathlib import Path
from typing import Any

PAGE = Path(__file__).resolve().parent.parent / "docs/certification.md"
PROBES = ("reference", "naive", "idle", "malformed", "transplant", "datasheet", "clairvoyant")
COLUMNS = ("task", "version", "certified", *PROBES, "seconds")
MARK = "<!-- Written by `make certify`. -->\n"


def rows(page: str) -> dict[str, list[str]]:
    lines = page.partition(MARK)[2].strip().splitlines()[2:]
    cells = [[cell.strip() for cell in line.strip("|").split("|")] for line in lines]
    return {row[0]: row for row in cells}


def row(result: dict[str, Any]) -> list[str]:
    verdict = "yes" if result["certified"] else "**no**"
    probes = [result["probes"].get(name) for name in PROBES]
    return [
        result["task"],
        str(result["version"]),
        verdict + (", on the rerun" if result["first_try"] else ""),
        *(f"{probe['passed']}/{probe['of']}" if probe else "" for probe in probes),
        f"{result['reference_s']:.1f}",
    ]


def main() -> int:
    results = json.load(sys.stdin)
    page = PAGE.read_text(encoding="utf-8")
    table = rows(page) | {result["task"]: row(result) for result in results}
    lines = [COLUMNS, ["---"] * len(COLUMNS), *sorted(table.values())]
    text = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    PAGE.write_text(f"{page.partition(MARK)[0]}{MARK}\n{text}", encoding="utf-8")
    print(text, end="")
    return 0 if all(result["certified"] for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
