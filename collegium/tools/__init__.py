"""The tools with which an agent looks, tries and submits. Each is defined once, here.

The built-in loop, a harness, `collegium mcp` and the commands all call these. A tool reaches the archive with
its caller's own token, so the strategy's scope holds for all of them. A new tool is a class, and a line in
`TOOLS`. Of Collegium this imports the client, the tasks and the API. Start with `base.py`.
"""

from collections.abc import Mapping
from typing import Any

from collegium.api.base import CollegiumError
from collegium.client import Unreachable
from collegium.tools.base import Tool, ToolContext, ToolResult
from collegium.tools.reading import BriefTool, SearchTool, ShowTool, ViewTool
from collegium.tools.running import ProbeTool, ShellTool, SubmitTool, VerifyTool
from collegium.tools.writing import CheckoutTool, NoteTool

TOOLS: dict[str, type[Tool]] = {
    "shell": ShellTool,
    "probe": ProbeTool,
    "submit": SubmitTool,
    "verify": VerifyTool,
    "brief": BriefTool,
    "view": ViewTool,
    "show": ShowTool,
    "checkout": CheckoutTool,
    "search": SearchTool,
    "note": NoteTool,
}


def call(context: ToolContext, name: str, arguments: Mapping[str, Any]) -> ToolResult:
    """For a model, which is told of its mistakes and may then try again."""
    if name not in context.offered:
        known = ", ".join(context.offered)
        return ToolResult(f"There is no tool {name[:60]!r}. The tools are: {known}.", is_error=True)
    try:
        # Models write null for what they mean to leave out.
        given = {field: value for field, value in arguments.items() if value is not None}
        return TOOLS[name].parse(given, f"The arguments of {name}").run(context)
    except Unreachable:
        raise
    except CollegiumError as error:
        return ToolResult(str(error), is_error=True)
    except OSError as error:
        return ToolResult(f"{error.filename}: {error.strerror}.", is_error=True)
