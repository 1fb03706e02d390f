"""The examples that cannot run here, with why, and what is checked of them in its place."""

import re
import shlex
import subprocess
import tomllib

import click
from manual_pages import ROOT

from qassay.__main__ import main


def click_parses(command):
    context, words = click.Context(main), shlex.split(command)[1:]
    while isinstance(context.command, click.Group):
        name, found, words = context.command.resolve_command(context, words)
        context = click.Context(found, context, name)
    context.command.parse_args(context, words)


def make_has_the_target(command):
    subprocess.run([*shlex.split(command), "--dry-run"], cwd=ROOT, check=True, capture_output=True)


def the_extra_exists(command):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert re.search(r"\[(.+)\]", command)[1] in project["optional-dependencies"]


def pytest_finds_tests(command):
    words = [ROOT / ".venv/bin/pytest", "--collect-only", *shlex.split(command)[1:]]
    subprocess.run(words, cwd=ROOT, check=True, capture_output=True)


def its_help_has_the_flags(programs):
    def check(command):
        program, name, *words = shlex.split(command)
        asked = [ROOT / programs / program, name, "--help"]
        shown = subprocess.check_output(asked, text=True, env={"COLUMNS": "300"})
        assert {word for word in words if word.startswith("--")} <= set(shown.split())

    return check


NOT_RUN = [
    (r"^qassay .*--backend (ibm|ionq|quantinuum|rigetti):.* --live", "it is paid", click_parses),
    (r"^qnx login$", "it needs an account", its_help_has_the_flags(".venv-vendors/bin")),
    (
        r"^harbor run .*--agent claude-code",
        "Harbor downloads that agent into a container",
        its_help_has_the_flags(".tools/harbor/bin"),
    ),
    (r"^make (install|test[\w-]*)$", "CI runs it, around this test", make_has_the_target),
    (r"^(\.venv/bin/)?pytest .*tests/plugins/", "CI runs those tests", pytest_finds_tests),
    (
        r'^pip install "\.\[(quantinuum|rigetti)\]"$',
        "`make test-vendors` installs it",
        the_extra_exists,
    ),
    (r"^# cluster\.py\n", "it needs Slurm", lambda block: compile(block, "cluster.py", "exec")),
]
