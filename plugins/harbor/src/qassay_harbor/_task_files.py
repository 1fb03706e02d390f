"""One task as the files of a Harbor task, filled in from `template`."""

import json
import re
import sys
from pathlib import Path
from string import Template
from typing import Literal

import attrs

import qassay
from qassay import Task
from qassay_harbor._requirements import contents_for

PORT = 18711
SCIENCE_PACKAGES = ("numpy", "scipy", "numba", "stim", "pymatching", "qiskit")
_TEMPLATE = Path(__file__).with_name("template")
_FILLED = (
    "task.toml",
    "instruction.md",
    "environment/Dockerfile",
    "environment/docker-compose.yaml",
    "environment/lab/Dockerfile",
    "tests/Dockerfile",
)
_COPIED = (
    "environment/lab/serve.sh",
    "environment/lab/end.sh",
    "solution/solve.sh",
    "tests/test.sh",
    "tests/reward.py",
)
_NETWORKS = {
    # Harbor adds the endpoint of the agent's model.
    "limited": 'network_mode = "allowlist"\nallowed_hosts = []',
    "open": 'network_mode = "public"',
}


@attrs.frozen(kw_only=True)
class Terms:
    seed: int | None
    minutes: int
    network: Literal["limited", "open"]


def files_of(name: str, terms: Terms) -> dict[str, bytes]:
    """By their paths in the task's folder. No instance is drawn."""
    if not re.fullmatch(r"[a-zA-Z0-9][a-zA-Z0-9._-]*", name) or ".." in name:
        raise qassay.InputError(
            f"Harbor does not allow a task to be named {name!r}.",
            "Rename its entry point, with only letters, digits and hyphens.",
        )
    task: Task = qassay.load("tasks", name)
    values = _values(name, task, terms)
    values["lab_layers"] = _filled("lab.Dockerfile", values).rstrip()
    files = {path: _filled(path, values).encode() for path in _FILLED}
    files |= {path: (_TEMPLATE / path).read_bytes() for path in _COPIED}
    files["solution/reference.py"] = (task.folder / "reference.py").read_bytes()
    agent = contents_for(["qassay-lab-client", *SCIENCE_PACKAGES]).files()
    lab = contents_for(_distributions_of(name, task)).files()
    for folder, contents in {"environment": agent, "environment/lab": lab, "tests": lab}.items():
        files |= {f"{folder}/{path}": data for path, data in contents.items()}
    return files


def _distributions_of(name: str, task: Task) -> list[str]:
    plugins = {
        "commands": "serve",
        "backends": "simulator",
        "tasks": name,
        "qtypes": task.qtype,
        "evaluators": task.archetype,
    }
    return [qassay.find(kind, each).distribution for kind, each in plugins.items() if each]


def _values(name: str, task: Task, terms: Terms) -> dict[str, object]:
    seeding = [] if terms.seed is None else [f"--seed={terms.seed}"]
    return {
        "name": name,
        "version": task.version,
        "title": _quoted(task.text.strip().partition("\n")[0].lstrip("# ")),
        "text": task.text.strip(),
        "metadata": _metadata(task, terms),
        "minutes": terms.minutes,
        "timeout_s": 60.0 * terms.minutes,
        "agent_network": _NETWORKS[terms.network],
        "url": f"http://127.0.0.1:{PORT}/mcp",
        "lab_command": _quoted(["sh", "/opt/lab/serve.sh", name, f"--port={PORT}", *seeding]),
        "packages": ", ".join(SCIENCE_PACKAGES),
        # The pinned versions are known to exist for this Python, and maybe for no other.
        "base_image": f"python:{sys.version_info.major}.{sys.version_info.minor}-slim",
    }


def _metadata(task: Task, terms: Terms) -> str:
    facts = {
        "kind": task.kind,
        "category": task.category,
        "layers": task.layers,
        "platform": task.platform,
        "qtype": task.qtype,
        "archetype": task.archetype,
        "race_metric": task.race and task.race.metric,
        "race_direction": task.race and task.race.direction,
        "seed": None if terms.seed is None else str(terms.seed),  # TOML's integers have 64 bits
    }
    return "\n".join(f"{key} = {_quoted(value)}" for key, value in facts.items() if value)


def _filled(path: str, values: dict[str, object]) -> str:
    return Template((_TEMPLATE / path).read_text(encoding="utf-8")).substitute(values)


def _quoted(value: object) -> str:
    """TOML and YAML both read JSON's strings and lists."""
    return json.dumps(value, ensure_ascii=False)
