"""Gives `qassay rank` tables that are far too large, and prints how each ends."""

import itertools
import sys
from pathlib import Path

from click.testing import CliRunner

from qassay.__main__ import main

HEADER = "agent,task,outcome,metric,direction\n"


def rank(lines, *options, padded_to=0):
    with Path("trials.csv").open("w") as stream:
        stream.writelines(lines)
        stream.truncate(max(padded_to, stream.tell()))
    done = CliRunner().invoke(main, ["rank", "trials.csv", *options], catch_exceptions=False)
    Path("trials.csv").unlink()
    print(done.exit_code, " ".join(done.stderr.split()))


def files():
    rank([HEADER], padded_to=8 * 2**30)
    rank([HEADER, "\n" * 20_000_000])
    rank([HEADER, *itertools.repeat(f"a,p,pass,,,{' ' * 99_000}\n", 2000)])
    rank(["A title\n" * 100_000, HEADER, "a,p,pass\n"])
    rank([HEADER, "a" * 90_000, ",p,pass\n"])


def rankings():
    races = ("--scorer", "bradley_terry")
    rank([HEADER, *(f"a{n},p,pass\n" for n in range(20_000))])
    rank([HEADER, *(f"a{n},r,pass,{n},min\n" for n in range(20_000))], *races)
    rank([HEADER, *(f"a{n % 500},r{n // 500},pass,{n},min\n" for n in range(50_000))], *races)
    rank([HEADER, *(f"a{n % 500},p{n},pass\n" for n in range(10_000))], "--by", "task")


{"files": files, "rankings": rankings}[sys.argv[1]]()
