"""OpenCode, with an Anthropic, OpenAI or OpenAI-compatible model."""

import json
from collections.abc import Mapping
from typing import Any

import attrs

from qassay import Agent, hookimpl, parse, setting
from qassay_agent_cli._gateway.upstream import provider_of
from qassay_agent_cli._harness import TOOL_TIMEOUT_S, Harness, HarnessOptions, Launch, Setting
from qassay_kit_llm import Provider

_SWITCHED_OFF = (
    *("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "EXTERNAL_SKILLS"),
    *("CLAUDE_CODE", "PROJECT_CONFIG"),
)


@attrs.frozen(kw_only=True)
class OpenCodeOptions(HarnessOptions):
    model: str = setting("The model's id.", length=200)
    provider: Provider | None = setting("By default, judged by the model's id.", default=None)


@hookimpl
def qassay_agent(options: Mapping[str, Any]) -> Agent:
    parsed = parse(OpenCodeOptions, options)
    if parsed.provider is None and parsed.base_url is None:
        # OpenCode's users write the provider in front. Other servers have such ids of their own.
        model = parsed.model.removeprefix("anthropic/").removeprefix("openai/")
        parsed = attrs.evolve(parsed, model=model)
    return Harness("opencode", parsed, parsed.provider or provider_of(parsed.model), _launch)


def _launch(given: Setting) -> Launch:
    assignment, upstream = given.assignment, given.upstream
    name: str = upstream.provider
    model: dict[str, Any] = {}
    provider = {
        "options": {"baseURL": f"{given.gateway.url}/v1", "apiKey": given.gateway.token},
        "models": {upstream.model: model},
    }
    if given.effort:
        key = "effort" if name == "anthropic" else "reasoningEffort"
        model["options"] = {key: given.effort}
    extras = {}
    if name == "openai" and not upstream.endpoint.official:
        name, extras = "compatible", {"npm": "@ai-sdk/openai-compatible"}
    web = "allow" if assignment.network == "open" else "deny"
    lab = {
        "type": "remote",
        "url": assignment.url,
        "headers": {"Authorization": f"Bearer {assignment.token}"},
        "oauth": False,
        "timeout": 1000 * TOOL_TIMEOUT_S,
    }
    config = {
        "provider": {name: provider | extras},
        "enabled_providers": [name],
        "model": f"{name}/{upstream.model}",
        "small_model": f"{name}/{upstream.model}",
        "mcp": {"lab": lab},
        "permission": {"*": "allow", "question": "deny", "webfetch": web, "websearch": web},
        "autoupdate": False,
        "share": "disabled",
        "snapshot": False,
    }
    variables = {f"OPENCODE_DISABLE_{feature}": "1" for feature in _SWITCHED_OFF}
    return Launch(
        arguments=["run", "--pure", "--format", "json", "--thinking", "--title", "trial"],
        variables=variables | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)},
    )
