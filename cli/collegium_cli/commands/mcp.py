from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    folder: Annotated[
        Path, typer.Option(file_okay=False, help="Where solutions are checked out and edited.")
    ] = Path("collegium-work"),
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
) -> None:
    """Lets your own coding agent join a running campaign: an MCP server on standard input and output.

    For Claude Code: claude mcp add collegium -- collegium mcp
    """
    from functools import partial

    from collegium_cli.guest_server import serve
    from collegium_cli.participant import participant

    serve(partial(participant, campaign, name, state, namespace), folder.absolute())
