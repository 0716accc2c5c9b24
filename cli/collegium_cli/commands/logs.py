from typing import Annotated

import typer

from collegium_cli import options


def command(
    name: options.CampaignName = None,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Go on until it ends, and show long runs' output.")
    ] = False,
    agent: Annotated[str | None, typer.Option(help="Only this agent's contributions.")] = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Lists a campaign's contributions, oldest first."""
    from collegium.api.record import EARLIER
    from collegium.api.runs import OpenRun
    from collegium_cli.following import NewLines, contributions
    from collegium_cli.output import figure, show, show_json, tell
    from collegium_cli.place import Place

    new_lines, say = NewLines(), tell if as_json else show

    def show_output(run: OpenRun) -> None:
        for line in new_lines.of(run) if agent in (None, run.author) else ():
            say(f"  run {run.run} of {run.author} | {line}")

    every = contributions(Place.of(state, namespace), name, follow, show_output)
    found = (one for one in every if agent in (None, one.author))
    if as_json:
        show_json([one.to_json() for one in found])
        return
    for one in found:
        measured = figure(one.score) if one.score is not None else one.outcome or ""
        said = " ".join(f"{one.description} {one.detail}".split())[:160]
        when = f"{one.created.astimezone():%H:%M:%S}"
        kind = EARLIER if EARLIER in one.tags else one.kind
        show(f"{when} {one.commit[:8]} {one.author:12} {kind:8} {measured:9} {said}")
