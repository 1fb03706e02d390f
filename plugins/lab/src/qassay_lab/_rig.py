"""What a trial runs on: its backend, and where its instance comes from."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

import attrs

import qassay
from qassay import Backend, Bench, InputError
from qassay_lab._conditions import Conditions
from qassay_lab._device_file import with_device_file
from qassay_lab._log import read_log, read_resumable
from qassay_lab._setup import Setup

SIMULATOR = "simulator"


class RigOptions(TypedDict, total=False):
    """The keyword arguments that say what a trial runs on. Each has a flag of the same name."""

    backend: str
    """`NAME` or `NAME:TARGET`."""
    backend_options: Mapping[str, Any]
    live: bool
    """The opt-in, without which nothing is sent to a vendor or to real equipment."""
    recording: str | Path | None
    """A trial to replay, whose instance this one takes."""
    device: str | Path | None
    """A file of the device's parameters, and perhaps a notebook."""
    resume: str | Path | None
    """A live trial that was interrupted."""


def _path(name: str | Path | None) -> Path | None:
    return None if name is None else Path(name)


@attrs.frozen(kw_only=True)
class Rig:
    backend: str = SIMULATOR
    backend_options: Mapping[str, Any] = attrs.Factory(dict)
    live: bool = False
    recording: Path | None = attrs.field(default=None, converter=_path)
    device: Path | None = attrs.field(default=None, converter=_path)
    resume: Path | None = attrs.field(default=None, converter=_path)

    def __attrs_post_init__(self) -> None:
        if self.recording and self.backend.lower() == SIMULATOR:
            raise InputError("The simulator has no use for a recording.", "Add --backend replay.")
        try:
            qassay.to_json(self.backend_options)
        except (ValueError, TypeError):
            raise InputError(
                "A backend's options must be plain data, with finite numbers."
            ) from None
        if self.recording and self.device:
            raise InputError("A recording brings its own device.", "Leave out --device.")

    def setup_of_task(self, task: str, seed: int | None, conditions: Conditions | None) -> Setup:
        name = qassay.find("tasks", task).name
        if not (earlier := self._earlier()):
            drawn = Setup.draw(name, seed)
            drawn = with_device_file(drawn, self.device) if self.device else drawn
            return drawn.under(conditions or Conditions())
        folder = self.resume or self.recording
        if earlier.name != name:
            raise InputError(f"{folder} is a trial of {earlier.name or 'no task'}, not of {name}.")
        if seed not in (None, earlier.sealed.seed) or conditions not in (None, earlier.conditions):
            raise InputError(f"The instance comes from {folder}, so it cannot be chosen as well.")
        return earlier

    def setup_of_device(self, qtype: str, seed: int | None) -> Setup:
        name = qassay.find("qtypes", qtype).name
        if earlier := self._earlier():
            if earlier.qtype_name != name:
                folder = self.resume or self.recording
                raise InputError(
                    f"{folder} ran on {earlier.qtype_name or 'no device'}, not {name}."
                )
            return Setup.bare(name, seed, earlier.instance) if self.recording else earlier
        if self.device is None:
            raise InputError(f"Which {name}?", "Give its parameters with --device FILE.")
        return with_device_file(Setup.bare(name, seed, qassay.Instance()), self.device)

    def open(self, setup: Setup, trial: str) -> Backend | None:
        """None for a task with no device."""
        name, _, target = self.backend.partition(":")
        if setup.qtype is None:
            qassay.find("backends", name)
            return None
        bench = Bench(
            qtype_name=setup.qtype_name,
            qtype=setup.qtype,
            device=setup.instance.device,
            streams=setup.streams.branch("noise"),
            target=target,
            options=self.backend_options,
            may_send=self.live,
            trial=trial,
            recording=self.recording,
        )
        backend: Backend = qassay.load("backends", name, bench=bench)
        return backend

    def _earlier(self) -> Setup | None:
        if self.resume:
            return Setup.reopen(self.resume, read_resumable(self.resume)[0])
        if self.recording:
            return Setup.reopen(self.recording, read_log(self.recording)[0])
        return None
