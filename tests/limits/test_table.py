"""docs/limits.md lists just the limits that the tests here go past. Run this file to write it."""

import runpy
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/limits.md"
MARK = "<!-- Written by `make reference`. -->\n\n"


def limits_in(file):
    tests = [found for name, found in runpy.run_path(str(file)).items() if name.startswith("test_")]
    for test in tests:
        marks = reversed(getattr(test, "pytestmark", []))
        yield from (mark.args for mark in marks if mark.name == "limit")


def page():
    rows = [row for file in sorted(Path(__file__).parent.glob("test_*")) for row in limits_in(file)]
    rows.sort(key=lambda row: (row[0] != "Files", row[0]))
    lines = [("area", "what", "limit"), ("---",) * 3, *rows]
    table = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + table


def test_the_table_is_that_of_the_tests():
    assert PAGE.read_text("utf-8") == page(), "Run: make reference"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
