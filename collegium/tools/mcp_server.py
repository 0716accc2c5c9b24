"""The tools as an MCP server, for a harness and for `collegium mcp`."""

import threading
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from typing import Any

from anyio import to_thread
from mcp import types
from mcp.server.lowlevel import Server

from collegium.tools import TOOLS
from collegium.tools.base import ToolResult


def mcp_server(
    offered: Sequence[str],
    call: Callable[[str, Mapping[str, Any]], ToolResult],
    instructions: str | None = None,
) -> Server[Any]:
    """`call` runs on a thread. Calls take turns, since they share one folder."""
    turn = threading.Lock()

    def in_turn(name: str, arguments: Mapping[str, Any]) -> ToolResult:
        with turn:
            return call(name, arguments)

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        listed = [
            types.Tool(name=name, description=TOOLS[name].purpose(), input_schema=TOOLS[name].parameters())
            for name in offered
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        result = await to_thread.run_sync(in_turn, asked.name, asked.arguments or {}, abandon_on_cancel=True)
        return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=result.is_error)

    return Server(
        "collegium",
        version=version("collegium"),
        instructions=instructions,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )
