"""Runs each benchmark beside its peer, and writes the ratios into the table of docs/benchmarks.md.

A benchmark is a module `bench_<name>.py` in this folder whose `measure()` yields `Row`s, having
checked that both sides gave the same answer. Name some to run only those: `make bench ONLY=pulses`.
The rows of the others stay as they are.
"""

import os
import subprocess
import sys
from pathlib import Path

from peer import HERE, python_of
from timing import MISSED

PAGE = Path(__file__).parents[2] / "docs/benchmarks.md"
MARK = "<!-- Written by `make bench`. -->\n\n"
HEADING = ["| name | work | ours | beside | its figure | ratio | target |", "|---" * 7 + "|"]
NAMES = (
    *("search", "synthesis", "gradient", "pauli", "pulses", "qec", "sandbox"),
    *("workers", "scale", "lab", "commands", "viewer"),
)
SLOW = ("synthesis",)
"""Run only when named."""
BESIDE_LIBRARIES = ("gradient", "pauli", "pulses")
ONE_THREAD = {
    f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON", "QULACS")
}


def measured(name):
    """Its lines of the table, from a process of its own. None if it failed."""
    python = python_of("libraries") if name in BESIDE_LIBRARIES else sys.executable
    command, environment = [python, HERE / "timing.py", name], os.environ | ONE_THREAD
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8")
    print(done.stdout, end="", flush=True)
    return None if done.returncode else done.stdout.splitlines()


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
    print(*HEADING, sep="\n", flush=True)
    short = []
    for name in names or [name for name in NAMES if name not in SLOW]:
        if lines := measured(name):
            PAGE.write_text(rewritten(PAGE.read_text("utf-8"), name, lines), "utf-8")
        if not lines or any(MISSED in line for line in lines):
            short.append(name)
    return f"Failed, or missed a target: {' '.join(short)}" if short else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
