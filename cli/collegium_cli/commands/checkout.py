import shlex
from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    folder: Annotated[Path, typer.Argument(help="A new or empty folder, or an earlier checkout.")],
    commit: Annotated[
        str | None,
        typer.Option(help="A contribution. The default is the one that your brief says to build on."),
    ] = None,
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Writes a contribution's solution, the public files and the task's description to a folder."""
    from collegium_cli.output import show
    from collegium_cli.participant import participant, show_result

    with participant(campaign, name, state, namespace, folder) as me:
        result = me.use("checkout", folder, commit=commit)
    show_result(result, as_json)
    if "parents" in result.document and not as_json:
        show(f"Edit it, then: collegium submit {shlex.quote(str(folder))} -m TEXT")
