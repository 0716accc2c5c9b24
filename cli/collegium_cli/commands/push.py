from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    folder: Annotated[
        Path, typer.Argument(help="The task's folder. Its .gitignore files are honoured.")
    ] = Path(),
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Stores a task in the archive, and prints the digest for spec.task.digest."""
    from collegium import tasks
    from collegium_cli.output import show, show_json, tell
    from collegium_cli.place import Place

    files = tasks.read_folder(folder)
    for notice in tasks.load(files).notices:
        tell(f"Note: {notice}")
    with Place.of(state, namespace, create=True).archive() as (archive, namespace):
        digest = archive.push_task(namespace, files)
    if as_json:
        show_json({"digest": digest})
    else:
        show(digest)
