"""Devices: a qtype holds the physics, and a backend carries out its actions."""

import operator
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol

import attrs
import numpy as np
from numpy.typing import NDArray

from qassay._streams import Streams


@attrs.frozen
class Cost:
    """What an action takes from the budget, and how far it moves the lab's clock."""

    resources: Mapping[str, float]
    """By name, such as `shots`. The lab adds one of `jobs`."""
    duration_s: float = 0.0


@attrs.frozen(eq=False)
class Record:
    """The raw data of one job."""

    arrays: Mapping[str, NDArray[Any]]
    """Finite real numbers or booleans, with the unit in the name where there is one."""
    axes: Mapping[str, tuple[str, ...]]
    """The axis names of each array. `shot` marks the repetitions that an action's `shots` asks for.

    A recording can serve part of a job by cutting along that axis. So in a record that has it, an
    array without it must not be a sum over the shots.
    """
    clock_s: float | None = None
    """The time on the lab's clock at which it was taken, if that is not when it was asked for."""

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]


@attrs.frozen(kw_only=True)
class Qtype:
    """A class of device: physics only. The lab validates, charges, seeds and logs."""

    device_type: type
    """The config class of the hidden parameters."""
    actions: Mapping[str, type]
    """Config classes by name. Each becomes a tool `run_<name>`, described by its docstring."""
    cost: Callable[[Any, Any], Cost]
    """From the spec and an action: the price. Raises `Invalid` for what this device cannot do."""
    simulate: Callable[[Any, Any, float, np.random.Generator], Record]
    """Carry out, on a device, an action that `cost` accepted, at a time on the lab's clock."""
    spec: Callable[[Any], Any] = operator.attrgetter("spec")
    """The part of a device that is public, as a config object. It never lies."""
    warm_up: Callable[[], object] | None = None
    """Loads what a first job needs, such as compiled kernels, while the agent is starting."""


class JobFailed(Exception):
    """A backend could not serve a job, for a reason that the agent may read."""


@attrs.frozen(kw_only=True)
class Bench:
    """What a backend is given when a trial opens."""

    qtype_name: str
    qtype: Qtype
    device: Any
    """Drawn by the task, or read from `--device FILE`. A live backend uses only its spec."""
    streams: Streams
    target: str = ""
    """What follows the colon in `--backend NAME:TARGET`, such as the name of a machine."""
    options: Mapping[str, Any] = attrs.Factory(dict)
    """From `--backend-option`. They enter the evidence log, so a credential is never one."""
    may_send: bool = False
    """The user's opt-in, `--live`. Without it, nothing may reach real equipment or a vendor."""
    trial: str = ""
    """A name that no other trial has, and that a resumed trial keeps."""
    recording: Path | None = None
    """From `--recording`: the trial whose instance this one has."""


class Backend(Protocol):
    """What carries out actions, one job at a time. Subclass it for the defaults."""

    @property
    def live(self) -> bool:
        """Whether records come from a real device, about which there is no hidden truth."""
        return False

    @property
    def source(self) -> str:
        """Where the records come from, in a few words for the verdict."""
        return ""

    @property
    def max_shots(self) -> int | None:
        """The most that one trial may run, the grader's included. The lab enforces it."""
        return None

    def check(self, action: Any) -> None:
        """Raise `Invalid` for an action that must not or cannot be sent. Nothing is charged."""
        return

    def submit(self, action: Any, clock_s: float, key: str) -> str:
        """Start a job and return its handle, which a live trial logs.

        A second submit with one key starts nothing, on a live backend even after a restart. Keys
        are `job-0001` and so on for an agent, and `check-0001` for the grader.
        """
        ...

    def result(self, handle: str, action: Any) -> Record | None:
        """The record, or None to be asked again later.

        Raises `JobFailed`; any other exception quarantines the trial. A resumed trial asks for
        handles that an earlier process was given.
        """
        ...

    def cancel(self, handle: str) -> None:
        """Withdraw a job that is still waiting when its trial ends."""
        return
