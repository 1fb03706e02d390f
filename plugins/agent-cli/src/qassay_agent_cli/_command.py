"""Any shell command, so that your own harness can be the agent."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from qassay import Agent, AgentReport, Assignment, Invalid, Usage, hookimpl, parse, setting
from qassay_agent_cli._copies import Copies
from qassay_agent_cli._gateway.server import Gateway
from qassay_agent_cli._gateway.upstream import Upstream
from qassay_agent_cli._options import Options
from qassay_agent_cli._session import prompt, with_model
from qassay_kit_agents import Program, run
from qassay_kit_llm import Provider

_MAX_USAGE_BYTES = 2**16
_MOST = 10**15


@attrs.frozen(kw_only=True)
class CommandOptions(Options):
    command: str = setting("Run by /bin/sh in the work folder.", length=100_000)
    copy: tuple[str, ...] = setting("Files and folders to put in the work folder.", default=())
    provider: Provider | None = setting(
        "Reach `model` through qassay, which keeps the key and counts the cost.", default=None
    )
    usage_file: str = setting("A JSON file in the work folder that tells its cost.", default="")

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.command.strip() or "\0" in self.command:
            raise Invalid("must be a shell command", "command")
        if self.provider and not self.model:
            raise Invalid("is required with a provider", "model")
        if not self.provider and (self.base_url or self.price):
            raise Invalid("is required with base_url or price", "provider")
        if "/" in self.usage_file:
            raise Invalid("must be a file's name, with no folder", "usage_file")


@attrs.frozen(kw_only=True)
class _Told:
    calls: int = setting("To a model.", default=0, min=0, max=_MOST)
    input_tokens: int = setting("Cached ones included.", default=0, min=0, max=_MOST)
    output_tokens: int = setting("Thinking included.", default=0, min=0, max=_MOST)
    dollars: float = setting("For all the calls.", default=0.0, min=0, max=_MOST)


@hookimpl
def qassay_agent(options: Mapping[str, Any]) -> Agent:
    return Command(parse(CommandOptions, options))


class Command:
    def __init__(self, options: CommandOptions) -> None:
        self._options = options
        self._grants = options.grants()
        self._copied = Copies.of(options.copy)
        self._upstream = None
        if provider := options.provider:
            self._upstream = Upstream.find(provider, options.model, options.base_url, options.price)

    @property
    def fingerprint(self) -> str:
        return self._copied.fingerprint()

    def work(self, assignment: Assignment) -> AgentReport:
        options = self._options
        self._copied.put_in(assignment.work_folder)
        if self._upstream:
            report, _ = with_model(
                assignment,
                self._upstream,
                options,
                lambda gateway: self._program(assignment, gateway),
            )
        else:
            ending = run(assignment, self._program(assignment, None))
            report = attrs.evolve(ending.report(), model=options.model)
        if not options.usage_file:
            return report
        try:
            told = _usage_in(assignment.work_folder / options.usage_file)
        except (OSError, ValueError, RecursionError, Invalid) as error:
            reason = getattr(error, "strerror", None) or str(error)[:200]
            ending_text = f"{report.ending}; {options.usage_file} was not read: {reason}"
            return attrs.evolve(report, ending=ending_text)
        return attrs.evolve(report, usage=report.usage + told)

    def _program(self, assignment: Assignment, gateway: Gateway | None) -> Program:
        options = self._options
        variables = {
            "QASSAY_PROMPT": prompt(assignment),
            "QASSAY_MODEL": self._upstream.model if self._upstream else options.model,
            "QASSAY_EFFORT": options.effort,
        }
        if assignment.max_dollars is not None:
            variables["QASSAY_MAX_DOLLARS"] = str(assignment.max_dollars)
        if gateway:
            prefix = str(options.provider).upper()
            suffix = "/v1" if options.provider == "openai" else ""
            variables[f"{prefix}_BASE_URL"] = gateway.url + suffix
            variables[f"{prefix}_API_KEY"] = gateway.token
        return attrs.evolve(
            self._grants,
            command=["/bin/sh", "-c", options.command],
            variables={**variables, **self._grants.variables},
        )


def _usage_in(file: Path) -> Usage:
    # The agent made this file, so it may be a link to a private one, or a pipe.
    descriptor = os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        told = parse(_Told, json.loads(os.read(descriptor, _MAX_USAGE_BYTES)))
    finally:
        os.close(descriptor)
    return Usage(**attrs.asdict(told))
