from typing import Annotated

import typer

from collegium_cli import options


def command(
    paper: Annotated[
        int, typer.Argument(min=1, help="The upload's number, as `search` and `upload` show it.")
    ],
    title: Annotated[list[str], typer.Argument(help="Its new title.")],
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Gives an uploaded paper another title."""
    from collegium_cli.output import show, show_json
    from collegium_cli.place import Place

    with Place.of(state, namespace).archive() as (archive, _):
        renamed = archive.rename_upload(paper, " ".join(title))
    if as_json:
        show_json(renamed.to_json())
    else:
        show(f"{renamed.id}. {renamed.title} ({renamed.filename})")
