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
    from collegium_cli.local.services import is_running
    from collegium_cli.output import columns, figure, show, show_json, tell
    from collegium_cli.place import Place

    place = Place.of(state, namespace)
    campaigns = [place.campaign(name)] if name else place.campaigns()
    is_unattended = place.folder is not None and not is_running(place.folder)
    stopped = [one for one in campaigns if is_unattended and one.status.holds("Reconciling")]
    if as_json:
        documents = [campaign.to_json() for campaign in campaigns]
        show_json(documents[0] if name else {"apiVersion": "v1", "kind": "List", "items": documents})
    elif not campaigns:
        tell(f"There are no campaigns {f'in namespace {namespace}' if namespace else 'here yet'}.")
    elif stopped and len(campaigns) == 1:
        show(summary.summary(campaigns[0], is_stopped=True))
    elif len(campaigns) == 1:
        show(f"{summary.summary(campaigns[0])}\n\n{summary.agents(campaigns[0].status)}")
    else:
        rows = [("NAME", "PHASE", "BEST", "VERDICT", "SEALED", "SPENT")]
        for campaign in campaigns:
            status = campaign.status
            best, verdict = (
                status.best.score if status.best else None,
                status.finding.verdict if status.finding else "-",
            )
            stalled = status.holds("Stalled")
            phase = f"{status.phase} ({stalled.reason})" if stalled else status.phase
            phase = "Stopped" if campaign in stopped else phase
            sealed, spent = (
                figure(status.finding.score if status.finding else None),
                summary.spend(status.spent),
            )
            rows.append((campaign.metadata.name, phase, figure(best), verdict, sealed, spent))
        show(columns(rows))
    if stopped:
        tell("Note: nothing is running on this state folder. `collegium run` resumes.")
