from typing import Annotated

import typer

from collegium_cli import options


def command(
    commit: Annotated[str, typer.Argument(help="Its commit id, or the start of that.")],
    campaign: options.Campaign = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Shows one contribution: its figures, its output, the items that it did worst on, and its change."""
    from collegium_cli.participant import participant, show_result

    with participant(campaign, None, state, namespace) as me:
        show_result(me.use("show", commit=commit), as_json)
