"""The options that every agent here takes."""

import os
from collections.abc import Mapping
from pathlib import Path

import attrs

from qassay import Invalid, MissingError, setting, within
from qassay_kit_agents import Endpoint, Program
from qassay_kit_llm import Price


@attrs.frozen(kw_only=True)
class Options:
    model: str = setting("The model's id.", default="", length=200)
    effort: str = setting("How hard the model thinks, in the harness's words.", default="")
    base_url: str | None = setting("The provider's address, if not the usual.", default=None)
    price: Price | None = setting("For a model whose price qassay does not know.", default=None)
    outage_minutes: float = setting(
        "How long a provider may keep failing before the trial ends.", default=15, min=0, max=10_000
    )
    read: tuple[str, ...] = setting("Files and folders that the agent may read.", default=())
    variables: Mapping[str, str] = setting("For its environment.", default=attrs.Factory(dict))
    secrets: tuple[str, ...] = setting(
        "Names of your own variables to hand on, with their values masked in the transcript.",
        default=(),
    )
    endpoints: tuple[str, ...] = setting("More that a limited network reaches.", default=())
    packages: tuple[str, ...] = setting("More installed packages for its `python`.", default=())

    def __attrs_post_init__(self) -> None:
        for name, value in self.variables.items():
            if not name or "=" in name or "\0" in name + value:
                raise Invalid("cannot be a variable", "variables", name)

    def grants(self) -> Program:
        """A program, still without its command, that has what these options give it."""
        for name in self.secrets:
            if not os.environ.get(name):
                raise MissingError(f"The agent needs the variable {name}.", "Set it.")
        secrets = {name: os.environ[name] for name in self.secrets}
        with within("endpoints"):
            endpoints = tuple(map(Endpoint.parse, self.endpoints))
        return Program(
            command=(),
            read=tuple(map(absolute, self.read)),
            variables={**self.variables, **secrets},
            secrets=tuple(secrets.values()),
            endpoints=endpoints,
            packages=self.packages,
        )


def absolute(path: str) -> Path:
    return Path(os.path.expanduser(path)).absolute()
