"""What a program that opens a trial may rely on."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol

from qassay import AgentReport, Evidence, Instance, Record, Task
from qassay_lab._grading import Verdict


class Lab(Protocol):
    """The tools of an open trial. Safe from any thread."""

    @property
    def tools(self) -> Collection[str]:
        """Their names."""
        ...

    def call(self, name: str, arguments: object = None) -> dict[str, Any]:
        """Use a tool. The reply is plain data; a request that is turned down raises `Refused`."""
        ...

    def record(self, job: str) -> Record:
        """Wait for a job, and return its arrays. Raises `Refused` if it gave none."""
        ...

    def evidence(self) -> Evidence:
        """What a verifier would be shown. It waits for every job, except in a provider's queue."""
        ...


class Trial(Protocol):
    """Made by `open_trial` and `open_device`."""

    report: AgentReport
    """How the agent ran. Set it to put a model and its usage on the record."""

    @property
    def lab(self) -> Lab: ...

    @property
    def folder(self) -> Path: ...

    @property
    def work_folder(self) -> Path: ...

    @property
    def awaits_agent(self) -> bool:
        """False in a resumed trial whose agent had already left."""
        ...

    @property
    def task(self) -> Task: ...

    @property
    def instance(self) -> Instance:
        """Hidden from the agent."""
        ...

    @property
    def verdict(self) -> Verdict:
        """Of a trial with a task, once its block has ended."""
        ...
