from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="What `collegium backup` wrote.")],
    state: options.State = None,
    namespace: options.Installation = None,
) -> None:
    """Fills an empty archive from a backup."""
    from collegium_cli.output import show
    from collegium_cli.place import Place

    with Place.of(state, namespace, create=True).administer() as archive:
        restored = archive.request("POST", "/backup", file).json()
    show(f"Campaigns restored: {restored['campaigns']}. Papers are indexed again by the next search.")
