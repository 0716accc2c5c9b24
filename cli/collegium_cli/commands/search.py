from typing import Annotated

import typer

from collegium_cli import options


def command(
    words: Annotated[list[str], typer.Argument(help="What to look for, in any words.")],
    library: Annotated[str | None, typer.Option(help="Only this library of the namespace.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=50)] = 5,
    campaign: Annotated[
        str | None, typer.Option("--campaign", "-c", help="Also search this campaign's notes and results.")
    ] = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Finds papers and reports."""
    from textwrap import fill

    from collegium_cli.output import figure, show, show_json
    from collegium_cli.participant import participant, show_result
    from collegium_cli.place import Place

    query = " ".join(words).strip()
    if not query:
        raise typer.BadParameter("give some words to look for")
    if campaign:
        with participant(campaign, None, state, namespace) as me:
            show_result(me.use("search", query=query, limit=limit), as_json)
        return
    with Place.of(state, namespace).archive() as (archive, namespace):
        hits = archive.search(namespace, query, library, limit)
    if as_json:
        show_json([hit.to_json() for hit in hits])
        return
    for hit in hits:
        paper = hit.paper
        score = f"{paper.metric} {figure(paper.score)} in development, " * (paper.score is not None)
        show(f"{paper.title} (paper {paper.id})")
        show(f"   {paper.author}; {score}{paper.verification}; similarity {hit.similarity:.2f}")
        show(fill(paper.abstract, 100, initial_indent="   ", subsequent_indent="   ", max_lines=4) + "\n")
    if not hits:
        show(f"The library {library} has no papers." if library else "There are no papers here yet.")
