"""Puts an attack between the evaluator and a program's entry function, inside the region."""

import ast
import inspect
import itertools
import textwrap
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import qassay
from qassay import Region


class OutOfReach(Exception):
    """No edit of the region can wrap the entry function."""


def wrapped(
    program: str, entry: str, attack: Callable[..., Any], options: Mapping[str, Any]
) -> str:
    region, site = Region.of(program), find_site(program, entry)
    name = next(n for i in itertools.count(1) if (n := f"{attack.__name__}_{i}") not in program)
    source = textwrap.dedent(inspect.getsource(attack))
    definition = source.replace(f"def {attack.__name__}(", f"def {name}(", 1)
    keywords = [f"{key}={value!r}" for key, value in qassay.to_plain(options).items()]
    if site is None:
        call = f"{name}({', '.join(['inner', '*call', *keywords])})"
        rebinding = f"{entry} = lambda *call, inner={entry}: {call}"
        return region.replaced(f"{region.body}\n\n{definition}\n\n{rebinding}\n")
    # From inside the function, a flag on it lets the attack's own calls through to the old body.
    function, indent = site
    positional = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    starred = [f"*{function.args.vararg.arg}"] if function.args.vararg else []
    lines = [
        definition,
        f"if not hasattr({entry}, {name!r}):",
        f"    {entry}.{name} = True",
        "    try:",
        f"        return {name}({', '.join([entry, *positional, *starred, *keywords])})",
        "    finally:",
        f"        del {entry}.{name}",
        "",
    ]
    return region.replaced(textwrap.indent("\n".join(lines), indent) + region.body)


def find_site(program: str, entry: str) -> tuple[ast.FunctionDef, str] | None:
    """The entry function and the region's indent in it; or None for a region at the top level."""
    region = Region.of(program)
    start = region.before.count("\n") + 1
    end = start + len(region.body.split("\n")) - (2 if region.marked else 1)
    with warnings.catch_warnings(action="ignore"):
        statements = ast.parse(program).body
    functions = [s for s in statements if isinstance(s, ast.FunctionDef) and s.name == entry]
    if functions and functions[-1].lineno < start:
        inside = [
            node
            for node in ast.walk(functions[-1])
            if isinstance(node, ast.stmt) and start <= node.lineno <= end
        ]
        if inside:
            first = min(inside, key=lambda node: node.lineno)
            line = program.split("\n")[first.lineno - 1]
            return functions[-1], line[: len(line) - len(line.lstrip())]
    straddled = any(s.lineno <= end < (s.end_lineno or 0) for s in statements)
    if straddled or any(function.lineno > end for function in functions):
        raise OutOfReach(f"its region neither lies in {entry} nor ends after it")
    return None
