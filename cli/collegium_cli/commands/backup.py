from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    file: Annotated[Path, typer.Argument(help="A new file, such as backup.tar. With --keep, a folder.")],
    keep: Annotated[
        int | None,
        typer.Option(min=1, help="Name the file by the time, and keep only so many in the folder."),
    ] = None,
    state: options.State = None,
    namespace: options.Installation = None,
) -> None:
    """Writes the whole archive to a file, while it runs. The file holds every namespace's sealed items."""
    from contextlib import suppress
    from datetime import UTC, datetime

    from collegium.api.base import CollegiumError
    from collegium.client import Refused
    from collegium_cli.output import show
    from collegium_cli.place import Place

    if keep:
        file.mkdir(parents=True, exist_ok=True)
        file /= f"collegium-{datetime.now(UTC):%Y%m%d-%H%M%S}.tar"
    if file.exists():
        raise CollegiumError(f"{file} exists. Name a new file.")
    with Place.of(state, namespace).administer() as archive:
        archive.download("/backup", file)
        # An earlier release, which is backed up before its upgrade, has no such route.
        with suppress(Refused):
            archive.request("PUT", "/backup/kept")
    show(f"Wrote {file} ({file.stat().st_size / 2**20:,.1f} MiB).")
    if keep:
        for older in sorted(file.parent.glob("collegium-????????-??????.tar"))[:-keep]:
            older.unlink()
