"""Runs each benchmark beside its peer, and writes the ratios into the table of docs/benchmarks.md.

A benchmark is a module `bench_<name>.py` in this folder whose `measure()` yields `Row`s, having
checked that both sides gave the same answer. Name some to run only those: `make bench ONLY=pulses`.
The rows of the others stay as they are.
"""

import importlib
import os
import sys
from pathlib import Path

# One thread on each side, set before NumPy is imported.
for variable in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON", "QULACS"):
    os.environ[f"{variable}_NUM_THREADS"] = "1"

PAGE = Path(__file__).parents[2] / "docs/benchmarks.md"
MARK = "<!-- Written by `make bench`. -->\n\n"
HEADING = ["| name | work | ours | beside | its figure | ratio | target |", "|---" * 7 + "|"]
NAMES = (
    *("search", "synthesis", "gradient", "pauli", "pulses", "qec", "sandbox"),
    *("workers", "scale", "lab", "commands", "viewer"),
)
SLOW = ("synthesis",)
"""Run only when named."""


def rewritten(page, name, lines):
    """The page with these lines in place of that benchmark's."""
    before, _, rest = page.partition(MARK)
    table, _, after = rest.partition("\n\n")
    rows = [row for row in table.splitlines()[len(HEADING) :] if name_of(row) != name] + lines
    rows.sort(key=lambda row: NAMES.index(name_of(row)))
    return before + MARK + "\n".join(HEADING + rows) + "\n\n" + after


def name_of(row):
    return row.split("|")[1].strip()


def main(names):
    if unknown := set(names) - set(NAMES):
        return f"There is no benchmark {min(unknown)}. Choose from: {' '.join(NAMES)}"
    print(*HEADING, sep="\n")
    missed = 0
    for name in names or [name for name in NAMES if name not in SLOW]:
        lines = []
        for row in importlib.import_module(f"bench_{name}").measure():
            lines.append(f"| {' | '.join((name, *row.cells))} |")
            print(lines[-1], flush=True)
            missed += not row.met
        PAGE.write_text(rewritten(PAGE.read_text("utf-8"), name, lines), "utf-8")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
