from typing import Annotated

import typer

from collegium_cli import options


def command(
    name: options.CampaignName = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on until the campaign ends.")] = False,
    agent: Annotated[str | None, typer.Option(help="Only this agent's contributions.")] = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Lists a campaign's contributions, oldest first."""
    from collegium_cli.following import contributions
    from collegium_cli.output import figure, show, show_json
    from collegium_cli.place import Place

    found = (
        one for one in contributions(Place.of(state, namespace), name, follow) if agent in (None, one.author)
    )
    if as_json:
        show_json([one.to_json() for one in found])
        return
    for one in found:
        measured = figure(one.score) if one.score is not None else one.outcome or ""
        said = " ".join(f"{one.description} {one.detail}".split())[:160]
        when = f"{one.created.astimezone():%H:%M:%S}"
        show(f"{when} {one.commit[:8]} {one.author:12} {one.kind:8} {measured:9} {said}")
