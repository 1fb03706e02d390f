"""A task's plugins with one instance, drawn afresh or read back from a trial's folder."""

from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import attrs
import numpy as np

import qassay
from qassay import InputError, Instance, Qtype, Streams, Task, Verifier
from qassay_lab._conditions import Conditions, applied, explained
from qassay_lab._entries import Entry
from qassay_lab._log import blaming, damaged


@attrs.frozen
class Sealed:
    """All that is hidden. The log opens with its digest, and it is stored when the trial ends."""

    secret: str
    seed: int | None
    instance: Instance


SEALED = qassay.Format("qassay.instance", 1, Sealed)
SEALED_FILE = "instance.json"
NO_TASK = "This lab has no task and no grader. Use the device as you like."


@attrs.frozen
class Setup:
    name: str
    """The task's. Empty for a device that is served alone."""
    _task: Task | None
    qtype_name: str
    qtype: Qtype | None
    sealed: Sealed
    conditions: Conditions = Conditions()
    condition: str = ""
    repeat: int = 0
    seen_grade: bool = False

    @classmethod
    def draw(cls, name: str, seed: int | None, streams: Streams | None = None) -> "Setup":
        """From `streams` if given, and `seed` then only records what they were derived from."""
        name = qassay.find("tasks", name).name
        task: Task = qassay.load("tasks", name)
        streams = streams or _streams(name, seed)
        sealed = Sealed(streams.secret, seed, task.draw(streams.branch("draw")))
        return cls(name, task, task.qtype or "", _qtype(task.qtype), sealed)

    @classmethod
    def bare(cls, qtype: str, seed: int | None, instance: Instance) -> "Setup":
        """The instance's device and notebook, with no task and no budget."""
        kept = Instance(device=instance.device, notebook=instance.notebook)
        return cls("", None, qtype, _qtype(qtype), Sealed(_streams(qtype, seed).secret, seed, kept))

    @classmethod
    def reopen(cls, folder: Path, first: Entry) -> "Setup":
        """From a trial's folder and the first entry of its log."""
        opened = first.body
        sealed = SEALED.read(ordinary(folder / SEALED_FILE))
        if not is_committed(sealed, opened["commitment"]):
            raise InputError(f"{folder / SEALED_FILE} is not the instance that the log opens with.")
        name, version = opened["task"], opened["task_version"]
        task: Task | None = qassay.load("tasks", name) if name else None
        if task and task.version != version:
            raise other_version(name, version, task.version, opened)
        if task and (task.qtype or "") != opened["qtype"]:
            raise damaged(folder, first.number, f"names a device that {name} does not have")
        if qtype := _qtype(opened["qtype"]):
            device: Any = qassay.parse(qtype.device_type, sealed.instance.device)
            sealed = attrs.evolve(sealed, instance=attrs.evolve(sealed.instance, device=device))
        with blaming(folder, first):
            conditions, seen = qassay.parse(Conditions, opened["conditions"]), opened["seen_grade"]
        return cls(name, task, opened["qtype"], qtype, sealed, conditions, seen_grade=seen)

    def with_instance(self, instance: Instance) -> "Setup":
        return attrs.evolve(self, sealed=attrs.evolve(self.sealed, instance=instance))

    def under(self, conditions: Conditions) -> "Setup":
        changed = self.with_instance(applied(conditions, self.instance))
        return attrs.evolve(changed, conditions=conditions)

    @property
    def has_task(self) -> bool:
        return self._task is not None

    @property
    def task(self) -> Task:
        if self._task is None:
            raise InputError(f"This {self.qtype_name} was served with no task: nothing is graded.")
        return self._task

    @property
    def text(self) -> str:
        return explained(self.conditions, self.task.text) if self.has_task else NO_TASK

    @property
    def instance(self) -> Instance:
        return self.sealed.instance

    @property
    def streams(self) -> Streams:
        return Streams(self.sealed.secret)

    @property
    def spec(self) -> Any:
        return None if self.qtype is None else self.qtype.spec(self.instance.device)

    @property
    def software(self) -> dict[str, str]:
        """The versions of the distributions that draw, simulate and judge."""
        archetype = self.task.archetype if self.has_task else ""
        names = {"tasks": self.name, "qtypes": self.qtype_name, "evaluators": archetype}
        plugins = [qassay.find(kind, name) for kind, name in names.items() if name]
        ours = {"qassay-lab": metadata.version("qassay-lab"), "numpy": np.__version__}
        return ours | {plugin.distribution: plugin.version for plugin in plugins}

    def verifier(self) -> Verifier:
        archetype: type[Verifier] = qassay.load("evaluators", self.task.archetype)
        return archetype(self.task.criteria(self.instance))


def other_version(name: str, was: int, now: int, opened: Mapping[str, Any]) -> InputError:
    return InputError(
        f"The trial ran version {was} of {name}; version {now} is installed.",
        "Its verdict.json still stands. To grade it again, install what it ran on: "
        f"{qassay.to_json(opened.get('software')):.500}",
    )


def ordinary(file: Path) -> Path:
    """A folder from elsewhere may hold a pipe or a device, which would be read without end."""
    if file.exists() and not file.is_file():
        raise InputError(f"{file} is no ordinary file, so it is not read.")
    return file


def name_of(streams: Streams) -> str:
    """A short name for a secret, which gives nothing of it away."""
    return streams.branch("name").secret[:12]


def commitment_to(sealed: Sealed) -> str:
    # Reading turns a whole number in a float field into a float, so digest what will be read.
    return qassay.digest(qassay.from_plain(qassay.to_plain(sealed), Sealed, "The instance"))


def is_committed(sealed: Sealed, commitment: object) -> bool:
    try:
        return commitment_to(sealed) == commitment
    except ValueError:  # NaN
        return False


def _streams(name: str, seed: int | None) -> Streams:
    return Streams.fresh() if seed is None else Streams.from_seed(seed).branch(name)


def _qtype(name: str | None) -> Qtype | None:
    return qassay.load("qtypes", name) if name else None
