"""OpenAI's Codex."""

import json
from collections.abc import Mapping
from typing import Any

import attrs

from qassay import Agent, hookimpl, parse, setting
from qassay_agent_cli._harness import TOOL_TIMEOUT_S, Harness, HarnessOptions, Launch, Setting
from qassay_lab_client import TOKEN_VARIABLE


@attrs.frozen(kw_only=True)
class CodexOptions(HarnessOptions):
    model: str = setting("The model's id.", length=200)


@hookimpl
def qassay_agent(options: Mapping[str, Any]) -> Agent:
    return Harness("codex", parse(CodexOptions, options), "openai", _launch)


def _launch(given: Setting) -> Launch:
    config = {
        "model": given.upstream.model,
        "model_provider": "qassay",
        "model_providers.qassay.name": "qassay",
        "model_providers.qassay.base_url": f"{given.gateway.url}/v1",
        "model_providers.qassay.env_key": "OPENAI_API_KEY",
        "model_providers.qassay.wire_api": "responses",
        "model_providers.qassay.stream_max_retries": 10,
        "mcp_servers.lab.url": given.assignment.url,
        "mcp_servers.lab.bearer_token_env_var": TOKEN_VARIABLE,
        "mcp_servers.lab.default_tools_approval_mode": "approve",
        "mcp_servers.lab.required": True,
        "mcp_servers.lab.startup_timeout_sec": 120,
        "mcp_servers.lab.tool_timeout_sec": TOOL_TIMEOUT_S,
        # It is confined already, and its own sandbox cannot start inside ours.
        "sandbox_mode": "danger-full-access",
        "approval_policy": "never",
        # By default its shell loses variables named like the lab's token.
        "shell_environment_policy.ignore_default_excludes": True,
        "web_search": "live" if given.assignment.network == "open" else "disabled",
        "check_for_update_on_startup": False,
        "analytics.enabled": False,
        "feedback.enabled": False,
        "features.apps": False,
        "features.plugins": False,
    }
    if given.effort:
        config["model_reasoning_effort"] = given.effort
    # These values are written alike in JSON and TOML.
    lines = [f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in config.items()]
    return Launch(
        arguments=["exec", "--json", "--skip-git-repo-check", "--ephemeral"],
        variables={"OPENAI_API_KEY": given.gateway.token},
        home_files={".codex/config.toml": "".join(lines)},
    )
