"""Finding a harness on this machine, and what it must read in order to run."""

import os
import shutil
from pathlib import Path

import attrs

from qassay import MissingError

PROGRAMS = {
    "claude-code": ("claude", "@anthropic-ai/claude-code"),
    "codex": ("codex", "@openai/codex"),
    "opencode": ("opencode", "opencode-ai"),
}
"""Each agent's command, and the npm package that has it."""


@attrs.frozen
class Installed:
    file: Path
    read: tuple[Path, ...]
    path: tuple[Path, ...] = ()


def find(agent: str, executable: str = "") -> Installed:
    command, package = PROGRAMS[agent]
    file = _which(executable or command, agent, f"Install it: npm install --global {package}")
    # An npm package finds its binary in a sibling package.
    modules = [folder for folder in file.parents if folder.name == "node_modules"]
    home = modules[-1] if modules else file
    with file.open("rb") as stream:
        first_line = stream.readline(200)
    if first_line.split() != [b"#!/usr/bin/env", b"node"]:
        return Installed(file, (home,))
    node = _which("node", agent, "Install Node.js.")
    libraries = [folder for folder in [node.parent.parent / "lib"] if folder.is_dir()]
    return Installed(file, (home, node, *libraries), (node.parent,))


def _which(command: str, agent: str, remedy: str) -> Path:
    found = shutil.which(os.path.expanduser(command))
    if found is None:
        raise MissingError(
            f"The {agent} agent needs the program {command}: none was found.", remedy
        )
    return Path(found).resolve()
