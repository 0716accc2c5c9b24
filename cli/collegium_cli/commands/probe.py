from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    words: Annotated[str, typer.Argument(metavar="COMMAND", help="A shell command, in quotes.")],
    folder: Annotated[
        Path, typer.Option(exists=True, file_okay=False, help="A folder that `collegium checkout` wrote.")
    ] = Path(),
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Runs a command on a checkout's files in a sandbox, unscored. It exits with 0 if the command did."""
    from collegium.tools.folder import LocalFolder
    from collegium_cli.participant import participant, show_result

    folder = LocalFolder.around(folder).path
    with participant(campaign, name, state, namespace, folder) as me:
        result = me.use("probe", folder, command=words)
    show_result(result, as_json)
    raise typer.Exit(result.document.get("exitStatus") != 0)
