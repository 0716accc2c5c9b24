from typing import Annotated

import typer

from collegium.views import ViewName
from collegium_cli import options


def command(
    view: Annotated[ViewName, typer.Argument(help="Which list to show.")] = "leaders",
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most rows to show.")] = 20,
    campaign: options.Campaign = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Shows one view of a campaign's record, such as its best results or its contributors."""
    from collegium_cli.participant import participant, show_result

    with participant(campaign, None, state, namespace) as me:
        show_result(me.use("view", name=view, limit=limit), as_json)
