"""The MCP server by which a person's own coding agent takes part, as a guest."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import anyio
from mcp.server.stdio import stdio_server

from collegium import tools
from collegium.api.agents import Brief, Writing
from collegium.api.base import CollegiumError
from collegium.api.record import ORDERS, PROPOSAL
from collegium.tools.base import ToolContext, ToolResult
from collegium.tools.folder import LocalFolder
from collegium.tools.mcp_server import mcp_server
from collegium.tools.texts import render
from collegium_cli.participant import Participant

OFFERED = [name for name in tools.TOOLS if name != "shell"]
"""A coding agent has a shell of its own."""
_NOTES: dict[Writing, str] = {
    "hypothesis": "kind hypothesis",
    "proposal": f"kind wip, and the tags {PROPOSAL} and a word for its direction",
    "critique": "kind critique, and reject if it should not be run",
    "orders": f"numbered lines, kind wip and the tag {ORDERS}",
}


def serve(join: Callable[[], AbstractContextManager[Participant]], folder: Path) -> None:
    """It joins anew for each call, so it may start before the campaign does, and outlasts a restart."""
    heard: set[str] = set()

    def call(name: str, arguments: Mapping[str, Any]) -> ToolResult:
        try:
            with join() as me:
                context = ToolContext(
                    me.archive, me.uid, LocalFolder(folder, me.campaign), OFFERED, _next_step
                )
                context.heard = heard
                result = tools.call(context, name, arguments)
                said = [result.text, *context.unheard(me.archive.news(me.uid).messages)]
        except CollegiumError as error:
            return ToolResult(str(error), is_error=True)
        if name == "checkout" and not result.is_error:
            said.insert(1, f"The folder is {folder}.")
        return ToolResult("\n".join(said), is_error=result.is_error)

    async def run() -> None:
        server = mcp_server(OFFERED, call, render("guest", folder=folder))
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _next_step(brief: Brief) -> str | None:
    if brief.base is None:
        return None
    if brief.action == "Verify":
        return f"call verify, with the commit {brief.base.commit[:8]}"
    if brief.write is None:
        return "call checkout, edit the solution, and call submit"
    about = ", ".join(commit[:8] for commit in brief.parents_of_note)
    return f"call note, about {about}, with {_NOTES[brief.write]}"
