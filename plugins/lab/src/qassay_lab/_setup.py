"""A task's plugins with one instance, drawn afresh or read back from a trial's folder."""

from pathlib import Path
from typing import Any

import attrs

import qassay
from qassay import InputError, Instance, Qtype, Streams, Task, Verifier
from qassay_lab._conditions import Conditions


@attrs.frozen
class Sealed:
    """All that is hidden. The log opens with its digest, and it is stored when the trial ends."""

    secret: str
    seed: int | None
    instance: Instance


SEALED = qassay.Format("qassay.instance", 1, Sealed)
SEALED_FILE = "instance.json"


@attrs.frozen
class Setup:
    name: str
    task: Task
    qtype: Qtype | None
    sealed: Sealed
    conditions: Conditions = Conditions()
    condition: str = ""
    repeat: int = 0

    @classmethod
    def draw(cls, name: str, seed: int | None, streams: Streams | None = None) -> "Setup":
        """From `streams` if given, and `seed` then only records what they were derived from."""
        name = qassay.find("tasks", name).name
        task, qtype = _plugins(name)
        if streams is None:
            streams = Streams.fresh() if seed is None else Streams.from_seed(seed).branch(name)
        return cls(
            name, task, qtype, Sealed(streams.secret, seed, task.draw(streams.branch("draw")))
        )

    @classmethod
    def reopen(cls, folder: Path, name: str, version: int, commitment: str) -> "Setup":
        sealed = SEALED.read(folder / SEALED_FILE)
        if not _matches(sealed, commitment):
            raise InputError(f"{folder / SEALED_FILE} is not the instance that the log opens with.")
        task, qtype = _plugins(name)
        if task.version != version:
            raise InputError(
                f"The trial ran version {version} of {name}; version {task.version} is installed.",
                "Its verdict.json still stands. To grade it again, install the older task.",
            )
        if qtype is not None:
            device: Any = qassay.parse(qtype.device_type, sealed.instance.device)
            sealed = attrs.evolve(sealed, instance=attrs.evolve(sealed.instance, device=device))
        return cls(name, task, qtype, sealed)

    def with_instance(self, instance: Instance) -> "Setup":
        return attrs.evolve(self, sealed=attrs.evolve(self.sealed, instance=instance))

    def under(self, conditions: Conditions) -> "Setup":
        changed = self.with_instance(conditions.applied_to(self.instance))
        return attrs.evolve(changed, conditions=conditions)

    @property
    def text(self) -> str:
        return self.conditions.added_to(self.task.text)

    @property
    def instance(self) -> Instance:
        return self.sealed.instance

    @property
    def streams(self) -> Streams:
        return Streams(self.sealed.secret)

    @property
    def spec(self) -> Any:
        return None if self.qtype is None else self.qtype.spec(self.instance.device)

    def verifier(self) -> Verifier:
        archetype: type[Verifier] = qassay.load("evaluators", self.task.archetype)
        return archetype(self.task.criteria(self.instance))


def name_of(streams: Streams) -> str:
    """A short name for a secret, which gives nothing of it away."""
    return streams.branch("name").secret[:12]


def commitment_to(sealed: Sealed) -> str:
    # Reading turns a whole number in a float field into a float, so digest what will be read.
    return qassay.digest(qassay.from_plain(qassay.to_plain(sealed), Sealed, "The instance"))


def _matches(sealed: Sealed, commitment: str) -> bool:
    try:
        return commitment_to(sealed) == commitment
    except ValueError:  # NaN
        return False


def _plugins(name: str) -> tuple[Task, Qtype | None]:
    task: Task = qassay.load("tasks", name)
    return task, None if task.qtype is None else qassay.load("qtypes", task.qtype)
