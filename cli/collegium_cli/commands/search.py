from typing import TYPE_CHECKING, Annotated

import typer

from collegium_cli import options

if TYPE_CHECKING:
    from collegium.api.papers import SearchResult


def command(
    words: Annotated[list[str], typer.Argument(help="What to look for, in any words.")],
    library: Annotated[str | None, typer.Option(help="Only this library of the namespace.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=50, help="The most results to show.")] = 5,
    campaign: Annotated[
        str | None, typer.Option("--campaign", "-c", help="Also search this campaign's notes and results.")
    ] = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Finds papers and reports by meaning."""
    from collegium_cli.output import show, show_json, tell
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
        found = archive.search_papers(namespace, query, library, limit)
    if found.notice:
        tell(found.notice)
    if as_json:
        show_json([hit.to_json() for hit in found.hits])
    elif not found.hits and found.searched_by == "meaning":
        show(f"The library {library} has no papers." if library else "There are no papers here yet.")
    else:
        _show_hits(query, found)


def _show_hits(query: str, found: "SearchResult") -> None:
    from textwrap import fill

    from collegium_cli.output import figure, show

    for hit in found.matches:
        paper = hit.paper
        score = f"{paper.metric} {figure(paper.score)} in development, " * (paper.score is not None)
        show(f"{paper.title} (paper {paper.id})")
        show(f"   {paper.author}; {score}{paper.verification}; similarity {hit.similarity:.2f}")
        excerpt = paper.abstract if hit.passage == paper.title else f'"{hit.passage}"'
        show(fill(excerpt, 100, initial_indent="   ", subsequent_indent="   ", max_lines=5) + "\n")
    if not found.matches:
        show(f'No paper matches "{query}".')
    if others := [hit for hit in found.hits if not hit.is_match]:
        show("The nearest papers that do not match:")
        for hit in others:
            show(f"   {hit.paper.title} (paper {hit.paper.id}); similarity {hit.similarity:.2f}")
