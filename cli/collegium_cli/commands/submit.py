from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    folder: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A checkout that you have edited.")
    ] = Path(),
    message: Annotated[str, typer.Option("--message", "-m", help="What you changed.")] = "",
    parent: Annotated[list[str] | None, typer.Option(help="Another contribution that it builds on.")] = None,
    predict: Annotated[float | None, typer.Option(help="The score that you expect.")] = None,
    verify: Annotated[
        str | None,
        typer.Option(metavar="COMMIT", help="Submit nothing, and run another author's contribution again."),
    ] = None,
    campaign: options.Campaign = None,
    name: options.Guest = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Has a solution scored, and waits for the result. The exit status is 0 only if it was scored."""
    from collegium.api.base import CollegiumError
    from collegium.tools.folder import LocalFolder
    from collegium_cli.participant import participant, show_result

    if not (verify or message.strip()):
        raise CollegiumError("Say what you changed with -m.")
    folder = LocalFolder.around(folder).path
    with participant(campaign, name, state, namespace, folder) as me:
        if verify:
            result = me.use("verify", commit=verify)
        else:
            result = me.use("submit", folder, description=message, predicted=predict, parents=parent or [])
    show_result(result, as_json)
    raise typer.Exit(result.document.get("contribution", {}).get("score") is None)
