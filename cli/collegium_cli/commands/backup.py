from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    file: Annotated[Path, typer.Argument(help="A new file, such as backup.tar.")],
    state: options.State = None,
    namespace: options.Installation = None,
) -> None:
    """Writes the whole archive to a file, while it runs. The file holds every namespace's sealed items."""
    from collegium.api.base import CollegiumError
    from collegium_cli.output import show
    from collegium_cli.place import Place

    if file.exists():
        raise CollegiumError(f"{file} exists. Name a new file.")
    with Place.of(state, namespace).administer() as archive:
        archive.download("/backup", file)
    show(f"Wrote {file} ({file.stat().st_size / 2**20:,.1f} MiB).")
