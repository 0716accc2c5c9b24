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
    import time

    from collegium_cli.output import figure, show, show_json
    from collegium_cli.place import Place

    listed, after = [], -1
    with Place.of(state, namespace).visit(name) as (archive, progress):
        while True:
            latest = archive.progress(progress.uid)
            page = archive.contributions(progress.uid, after)
            for one in (one for one in page if agent in (None, one.author)):
                listed.append(one.to_json())
                measured = figure(one.score) if one.score is not None else one.outcome or ""
                said = " ".join(f"{one.description} {one.detail}".split())[:160]
                if not as_json:
                    when = f"{one.created.astimezone():%H:%M:%S}"
                    show(f"{when} {one.commit[:8]} {one.author:12} {one.kind:8} {measured:9} {said}")
            if page:
                after = page[-1].number
            elif follow and latest and latest.phase not in ("Completed", "Failed", "Suspended"):
                time.sleep(1)
            else:
                break
    if as_json:
        show_json(listed)
