"""An agent that is somebody's coding harness. Each says only how its program is set up."""

import os
from collections.abc import Callable, Mapping, Sequence

import attrs

from qassay import AgentReport, Assignment, MissingError, setting
from qassay_agent_cli import _programs
from qassay_agent_cli._gateway.server import Gateway
from qassay_agent_cli._gateway.upstream import Upstream
from qassay_agent_cli._options import Options
from qassay_agent_cli._session import prompt, with_model
from qassay_kit_agents import Program
from qassay_kit_llm import Provider

TOOL_TIMEOUT_S = 3600
"""A harness's own limits would cut a long fit or a long wait for a job short."""
_QUOTED_BYTES = 400


@attrs.frozen(kw_only=True)
class HarnessOptions(Options):
    executable: str = setting("The program, if it is not on PATH.", default="")
    arguments: tuple[str, ...] = setting("Added to its command line.", default=())


@attrs.frozen(kw_only=True)
class Setting:
    """What a harness is to be pointed at."""

    assignment: Assignment
    upstream: Upstream
    gateway: Gateway
    effort: str


@attrs.frozen(kw_only=True)
class Launch:
    arguments: Sequence[str]
    variables: Mapping[str, str]
    home_files: Mapping[str, str] = attrs.Factory(dict)


class Harness:
    def __init__(
        self,
        name: str,
        options: HarnessOptions,
        provider: Provider,
        launch: Callable[[Setting], Launch],
    ) -> None:
        self._name = name
        self._options = options
        self._launch = launch
        self._grants = options.grants()
        self._installed = _programs.find(name, options.executable)
        self._upstream = Upstream.find(provider, options.model, options.base_url, options.price)

    def work(self, assignment: Assignment) -> AgentReport:
        report, answered = with_model(
            assignment,
            self._upstream,
            self._options,
            lambda gateway: self._program(assignment, gateway),
        )
        if not (answered or report.outage or report.out_of_money):
            # No model has acted yet, so this failure is not the agent's.
            with assignment.transcript.open("rb") as stream:
                stream.seek(max(0, stream.seek(0, os.SEEK_END) - _QUOTED_BYTES))
                printed = " ".join(stream.read().decode(errors="replace").split())
            raise MissingError(f"{self._name} {report.ending} before its model answered.", printed)
        return report

    def _program(self, assignment: Assignment, gateway: Gateway) -> Program:
        options, installed, grants = self._options, self._installed, self._grants
        launch = self._launch(
            Setting(
                assignment=assignment,
                upstream=self._upstream,
                gateway=gateway,
                effort=options.effort.lower(),
            )
        )
        return attrs.evolve(
            grants,
            command=[str(installed.file), *launch.arguments, *options.arguments],
            stdin=prompt(assignment).encode(),
            read=(*grants.read, *installed.read),
            path=installed.path,
            variables={**launch.variables, **grants.variables},
            home_files=launch.home_files,
        )
