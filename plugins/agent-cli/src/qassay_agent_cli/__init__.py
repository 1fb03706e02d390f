"""Agents that are programs: Claude Code, Codex, OpenCode, or any command."""
