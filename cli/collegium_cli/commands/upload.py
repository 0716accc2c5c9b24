from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    files: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="PDF files.")],
    library: Annotated[str, typer.Option(help="The library that gets them.")] = "default",
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Adds PDFs to a library, for its labs to read."""
    from collegium.client import Refused
    from collegium_archive.papers.pdf_text import MAX_BYTES, TOO_LARGE
    from collegium_cli.output import show, show_json, tell
    from collegium_cli.place import Place

    papers = []
    with Place.of(state, namespace, create=True).archive() as (archive, namespace):
        for file in files:
            if file.stat().st_size > MAX_BYTES:
                tell(f"Error: {file.name} {TOO_LARGE}")
                continue
            try:
                papers.append(archive.upload(namespace, file.name, file.read_bytes(), library))
            except Refused as refusal:
                tell(f"Error: {refusal}")
    if as_json:
        show_json([paper.to_json() for paper in papers])
    else:
        for paper in papers:
            show(f"{paper.id}. {paper.title} ({paper.filename})")
    raise typer.Exit(len(papers) < len(files))
