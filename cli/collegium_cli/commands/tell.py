from typing import Annotated

import typer

from collegium_cli import options


def command(
    text: Annotated[str, typer.Argument(help="What the agents should know or do, in quotes.")],
    campaign: options.Campaign = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Sends a running campaign's agents a message. Each reads it at its next step."""
    from collegium.api.record import OwnersMessage
    from collegium_cli.output import show, show_json
    from collegium_cli.place import Place

    message = OwnersMessage.parse({"text": text}, "The message")
    with Place.of(state, namespace).visit(campaign, at_work=True) as (archive, progress):
        told = archive.tell(progress.uid, message)
    if as_json:
        show_json(told.to_json())
    else:
        show(f"The agents of {progress.name} read it at their next step.")
