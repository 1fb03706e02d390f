"""The lab's tools as an MCP server. Importing the SDK takes a second, so this is imported late."""

from importlib import metadata
from typing import Any

import anyio
import anyio.to_thread
from mcp import stdio_server, types
from mcp.server.lowlevel import Server

import qassay
from qassay_lab._lab import LabServer
from qassay_lab._tools import Refused

INSTRUCTIONS = (
    "A laboratory with a budget. Start with get_task. Run tools return a job id, get_job_result "
    "returns its raw record, and submit_final_answer is the only way to answer."
)


def server_for(lab: LabServer) -> Server[Any]:
    tools = [types.Tool.model_validate(tool.listed_as(name)) for name, tool in lab.tools.items()]

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(
        _context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            reply = await anyio.to_thread.run_sync(
                lab.call, params.name, params.arguments, abandon_on_cancel=True
            )
        except Refused as refusal:
            return types.CallToolResult(content=[_text(str(refusal))], is_error=True)
        return types.CallToolResult(
            content=[_text(qassay.to_json(reply))], structured_content=reply
        )

    return Server(
        "qassay",
        version=metadata.version("qassay-lab"),
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_stdio(lab: LabServer) -> None:
    """Serve until the client closes standard input."""
    server = server_for(lab)

    async def serve() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def _text(text: str) -> types.TextContent:
    return types.TextContent(type="text", text=text)
