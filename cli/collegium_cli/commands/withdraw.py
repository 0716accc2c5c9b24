from typing import Annotated

import typer

from collegium_cli import options


def command(
    paper: Annotated[
        int, typer.Argument(min=1, help="The upload's number, as `search` and `upload` show it.")
    ],
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Takes an uploaded paper out of its library."""
    from collegium_cli.output import show, show_json
    from collegium_cli.place import Place

    with Place.of(state, namespace).archive() as (archive, _):
        withdrawn = archive.withdraw_upload(paper)
    if as_json:
        show_json(withdrawn.to_json())
    else:
        show(f'Withdrew paper {withdrawn.id}, "{withdrawn.title}". To have it back, upload its file again.')
