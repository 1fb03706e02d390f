"""Calls to Anthropic and OpenAI-compatible models, with their cost."""

from qassay_kit_llm._client import TIERS, Client, Options
from qassay_kit_llm._endpoint import Endpoint, Provider
from qassay_kit_llm._forms import Message, Prompt, Reply, Tool, ToolCall, ToolResult
from qassay_kit_llm._journal import Journal
from qassay_kit_llm._prices import Price, Tokens, usage_of

__all__ = [
    "TIERS",
    "Client",
    "Endpoint",
    "Journal",
    "Message",
    "Options",
    "Price",
    "Prompt",
    "Provider",
    "Reply",
    "Tokens",
    "Tool",
    "ToolCall",
    "ToolResult",
    "usage_of",
]
