from typing import Annotated

import typer

from collegium_cli import options


def command(
    record: Annotated[str, typer.Argument(help="The record's name, as `collegium namespaces` lists it.")],
    to: Annotated[str, typer.Argument(help="The namespace that gets it.")],
    state: options.State = None,
    namespace: options.Installation = None,
    as_json: options.Json = False,
) -> None:
    """Gives one namespace's campaigns and papers to another, such as a new one of the same name."""
    from collegium_cli.output import show, show_json
    from collegium_cli.place import Place

    with Place.of(state, namespace).administer() as archive:
        now = archive.hand_over(record, to)
    if as_json:
        show_json(now.to_json())
    else:
        show(f"{to} now has the record of {record}. Campaigns: {now.campaigns}. Papers: {now.papers}.")
