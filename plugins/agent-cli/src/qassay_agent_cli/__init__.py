"""Agents that are programs: Claude Code, Codex, OpenCode, or any command. Load them by name."""

__all__: list[str] = []
