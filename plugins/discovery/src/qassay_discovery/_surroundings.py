"""A program that runs another as if on someone else's machine, on another day."""

import ast
import inspect
import warnings
from typing import Any

import numpy as np


def elsewhere(program: str, rng: np.random.Generator) -> str:
    """Source that defines all that `program` does, after changing what it can see round it."""
    call = f"{_move.__name__}({program!r}, {int(rng.integers(10**8, 10**9))}, globals())"
    # The sandbox picks a server by the imports that it can read, so they are repeated, unreached.
    imports = [f"if False: import {module}" for module in _imported(program)]
    return "\n".join([inspect.getsource(_move), call, *imports, ""])


def _imported(program: str) -> list[str]:
    with warnings.catch_warnings(action="ignore"):
        nodes = list(ast.walk(ast.parse(program)))
    modules = {alias.name for n in nodes if isinstance(n, ast.Import) for alias in n.names}
    modules |= {n.module for n in nodes if isinstance(n, ast.ImportFrom) and n.module}
    return sorted(modules)


def _move(source: str, salt: int, namespace: "dict[str, Any]") -> None:
    """Runs in the sandbox. Only Python's view changes, so its limits and threads stay as set."""
    import linecache
    import os
    import pathlib
    import platform
    import sys
    import time

    home = pathlib.Path(f"user{salt}").absolute()
    home.mkdir()
    os.chdir(home)
    # Without its own variables, Qiskit would try to start processes.
    kept = {name: value for name, value in os.environ.items() if name.startswith("QISKIT_")}
    variables = kept | {
        "HOME": str(home),
        "TMPDIR": str(home),
        "USER": home.name,
        "TZ": "Asia/Baku",
    }
    pid, cores, clock_ns = os.getpid() + 1, (os.cpu_count() or 1) + 1, time.time_ns
    vars(os).update(environ=variables, getpid=lambda: pid, cpu_count=lambda: cores)
    vars(platform).update(node=lambda: f"host{salt}")
    vars(time).update(time_ns=lambda: clock_ns() + salt * 10**9, time=lambda: time.time_ns() / 1e9)

    # The sandbox fixes the hash of text, which differs in every other Python process.
    plain_hash = hash
    namespace["hash"] = lambda value: plain_hash(value) + isinstance(value, str | bytes)
    sys.modules["champion"] = sys.modules[namespace["__name__"]]
    namespace["__name__"] = "champion"
    linecache.cache["<candidate>"] = (len(source), None, source.splitlines(True), "<candidate>")
    exec(compile(source, "<candidate>", "exec", dont_inherit=True), namespace)
