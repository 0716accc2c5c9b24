from typing import Annotated

import typer

from collegium_cli import options


def command(
    name: Annotated[str | None, typer.Argument(help="A campaign. Without it, all are listed.")] = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Shows where campaigns stand."""
    from collegium_cli import summary
    from collegium_cli.output import columns, figure, show, show_json, tell
    from collegium_cli.place import Place

    place = Place.of(state, namespace)
    campaigns = [place.campaign(name)] if name else place.campaigns()
    if as_json:
        documents = [campaign.to_json() for campaign in campaigns]
        show_json(documents[0] if name else {"apiVersion": "v1", "kind": "List", "items": documents})
    elif not campaigns:
        tell(f"There are no campaigns {f'in namespace {namespace}' if namespace else 'here yet'}.")
    elif len(campaigns) == 1:
        show(f"{summary.summary(campaigns[0])}\n\n{summary.agents(campaigns[0].status)}")
    else:
        rows = [("NAME", "PHASE", "BEST", "VERDICT", "SPENT")]
        for campaign in campaigns:
            status = campaign.status
            best, verdict = (
                status.best.score if status.best else None,
                status.finding.verdict if status.finding else "-",
            )
            stalled = status.holds("Stalled")
            phase = f"{status.phase} ({stalled.reason})" if stalled else status.phase
            rows.append((campaign.metadata.name, phase, figure(best), verdict, summary.spend(status.spent)))
        show(columns(rows))
    if (
        place.folder
        and not place.folder.access.exists()
        and any(c.status.holds("Reconciling") for c in campaigns)
    ):
        tell("Note: nothing is running on this state folder. `collegium run` resumes.")
