"""What was promised still works. CONTRIBUTING.md has the promise, and interface/ the list."""

import subprocess
import sys
import types
from pathlib import Path
from typing import Literal

import attrs
import click
import pytest

import qassay

TOOLS = Path(__file__).parents[2] / "tools"
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(TOOLS)
    from interface_inputs import command_lines, schema_lines
    from interface_lines import record, written
    from interface_python import python_lines


def test_the_interface_is_the_recorded_one():
    command = [sys.executable, TOOLS / "record_interface.py", "--check"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def library(**names):
    module = types.ModuleType("qassay_toy")
    vars(module).update(names, __all__=list(names))
    return written(python_lines([module]))


def config(**fields):
    """A class, as Python and as a schema. Each field is its type, and how `setting` is called."""
    body = {name: qassay.setting("", **options) for name, (_, options) in fields.items()}
    body |= {"__annotations__": {name: kind for name, (kind, _) in fields.items()}}
    cls = attrs.frozen(kw_only=True)(type("Drive", (), body | {"__module__": "qassay_toy"}))
    return library(Drive=cls) + written(schema_lines("drive", qassay.json_schema(cls)))


def command(*parameters):
    return written(command_lines("qassay toy", click.Command("toy", params=list(parameters))))


FUNCTION = library(fit=lambda x, tries=3: None)
SHOTS = (int, {"min": 1, "max": 100})
AXIS = (Literal["x", "y"], {"default": "x"})
CONFIG = config(shots=SHOTS, axis=AXIS)
SEED = click.Option(["--seed"], type=int)

BREAKS = {
    "qassay_toy.fit is gone": (FUNCTION, library()),
    "fit tries is gone": (FUNCTION, library(fit=lambda x, attempts=3: None)),
    "fit tries was `default 3`": (FUNCTION, library(fit=lambda x, tries=4: None)),
    "fit tries was `position 2`": (FUNCTION, library(fit=lambda x, y=0, tries=3: None)),
    "fit tries is now `required`": (FUNCTION, library(fit=lambda x, tries: None)),
    "fit x is now `by position only`": (FUNCTION, library(fit=lambda x, /, tries=3: None)),
    "fit y is new and required": (FUNCTION, library(fit=lambda x, tries=3, *, y: None)),
    "qassay_toy.Drive.axis is gone": (CONFIG, config(shots=SHOTS)),
    "drive phase is new and required": (CONFIG, config(shots=SHOTS, axis=AXIS, phase=(int, {}))),
    "drive shots is now `at most 99`": (CONFIG, config(shots=(int, {"max": 99}), axis=AXIS)),
    "drive axis was `'y'`": (CONFIG, config(shots=SHOTS, axis=(Literal["x"], {"default": "x"}))),
    "qassay toy --seed is gone": (command(SEED), command()),
    "qassay toy <1> is new and required": (command(SEED), command(SEED, click.Argument(["task"]))),
}
ADDITIONS = {
    "a function": (FUNCTION, library(fit=lambda x, tries=3: None, plot=lambda x: None)),
    "an optional argument": (FUNCTION, library(fit=lambda x, tries=3, y=0: None)),
    "a default": (FUNCTION, library(fit=lambda x=0, tries=3: None)),
    "an optional field": (CONFIG, config(phase=(int, {"default": 0}), shots=SHOTS, axis=AXIS)),
    "a wider range": (CONFIG, config(shots=(int, {"max": 1000}), axis=AXIS)),
    "a choice": (CONFIG, config(shots=SHOTS, axis=(Literal["x", "y", "z"], {"default": "x"}))),
    "a flag": (command(SEED), command(SEED, click.Option(["--quiet"], is_flag=True))),
}


@pytest.mark.parametrize("message", BREAKS)
def test_a_break_is_named_and_cannot_be_recorded(message, tmp_path):
    before, after = BREAKS[message]
    record({"toy.txt": before}, tmp_path, check=False)
    with pytest.raises(SystemExit, match="breaks the promise") as stop:
        record({"toy.txt": after}, tmp_path, check=False)
    assert message in str(stop.value)
    assert (tmp_path / "toy.txt").read_text() == before


@pytest.mark.parametrize("addition", ADDITIONS)
def test_an_addition_only_needs_recording(addition, tmp_path):
    before, after = ADDITIONS[addition]
    record({"toy.txt": before}, tmp_path, check=False)
    with pytest.raises(SystemExit, match=r"To record it, run: .*record_interface"):
        record({"toy.txt": after}, tmp_path, check=True)
    record({"toy.txt": after}, tmp_path, check=False)
    record({"toy.txt": after}, tmp_path, check=True)
