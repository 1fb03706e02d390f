"""What to run as an agent, and how it ended."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

import qassay
from qassay_kit_agents import _python
from qassay_kit_agents._endpoints import Endpoint


@attrs.frozen(kw_only=True)
class Program:
    """A command, and what it gets beyond its work folder, `python` and the lab."""

    command: Sequence[str]
    stdin: bytes = b""
    read: Sequence[Path] = ()
    """Files and folders that it may read. Tasks' sources and trials below them stay hidden."""
    path: Sequence[Path] = ()
    """Folders to add to its PATH."""
    variables: Mapping[str, str] = attrs.field(factory=dict, repr=False)
    """`{home}` in a value becomes its home folder, which is deleted when it ends."""
    home_files: Mapping[str, str] = attrs.field(factory=dict, repr=False)
    """Texts to put in its home folder, by their relative paths."""
    packages: tuple[str, ...] = ()
    """More of the host's distributions for its `python`."""
    endpoints: Sequence[Endpoint] = ()
    """What a limited network also reaches. Those on other machines go through HTTPS_PROXY."""
    secrets: Sequence[str] = attrs.field(default=(), repr=False)
    """Texts to mask in its output."""
    max_output_bytes: int = 32 * 2**20
    """Beyond this, the middle of its output is left out."""

    def __attrs_post_init__(self) -> None:
        for path in self.read:
            if not path.exists():
                raise qassay.InputError(f"The agent is to read {path}, which does not exist.")
        if self.packages:
            _python.contents(self.packages)


@attrs.frozen(kw_only=True)
class Ending:
    code: int | None
    """The exit code, or None if the program was cut short."""
    timed_out: bool
    isolation: str
    """`bwrap`, `landlock`, `sandbox-exec` or `none`."""
    network: str
    """`limited`; `ports` if other hosts could be reached on the allowed port numbers; or `open`."""

    def report(self) -> qassay.AgentReport:
        if self.code is None:
            ending = "reached the time limit" if self.timed_out else "was stopped"
        else:
            ending = f"exited with code {self.code}" if self.code else "finished"
        return qassay.AgentReport(ending=ending, isolation=self.isolation, network=self.network)
