"""Anthropic's Claude Code."""

import json
from collections.abc import Mapping
from typing import Any, Literal

import attrs

from qassay import Agent, hookimpl, parse, setting
from qassay_agent_cli._harness import TOOL_TIMEOUT_S, Harness, HarnessOptions, Launch, Setting


@attrs.frozen(kw_only=True)
class ClaudeCodeOptions(HarnessOptions):
    model: str = setting("A model's id, or haiku, sonnet or opus.", default="sonnet", length=200)
    effort: Literal["", "low", "medium", "high", "xhigh", "max"] = setting(
        "How hard the model thinks.", default=""
    )


@hookimpl
def qassay_agent(options: Mapping[str, Any]) -> Agent:
    return Harness("claude-code", parse(ClaudeCodeOptions, options), "anthropic", _launch)


def _launch(given: Setting) -> Launch:
    assignment, model = given.assignment, given.upstream.model
    headers = {"Authorization": f"Bearer {assignment.token}"}
    servers = {"mcpServers": {"lab": {"type": "http", "url": assignment.url, "headers": headers}}}
    web = "--allowedTools" if assignment.network == "open" else "--disallowedTools"
    arguments = [
        *("--print", "--bare", "--verbose", "--output-format", "stream-json"),
        *("--no-session-persistence", "--model", model),
        *("--strict-mcp-config", "--mcp-config", json.dumps(servers)),
        *("--permission-mode", "dontAsk", "--allowedTools", "Bash,Read,Edit,Write,mcp__lab"),
        *(web, "WebSearch,WebFetch"),
        *(("--effort", given.effort) if given.effort else ()),
    ]
    variables = {
        "ANTHROPIC_BASE_URL": given.gateway.url,
        "ANTHROPIC_API_KEY": given.gateway.token,
        "ANTHROPIC_DEFAULT_HAIKU_MODEL": model,  # which it uses for side jobs
        "CLAUDE_CODE_SUBAGENT_MODEL": model,
        "CLAUDE_CODE_TMPDIR": "{home}",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_TELEMETRY": "1",
        "DISABLE_AUTOUPDATER": "1",
        "BASH_MAX_TIMEOUT_MS": str(1000 * TOOL_TIMEOUT_S),
        "MCP_TOOL_TIMEOUT": str(1000 * TOOL_TIMEOUT_S),
    }
    return Launch(arguments=arguments, variables=variables)
