from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    files: Annotated[list[Path], typer.Argument(help="Manifests, or folders of them.")],
    task: Annotated[
        str | None, typer.Option(metavar="DIR", help="A task's folder, in place of spec.task.")
    ] = None,
    state: options.LocalState = options.DEFAULT_STATE,
    providers: options.ProvidersFile = None,
    data: options.Data = None,
    private_data: options.PrivateData = None,
    arxiv: Annotated[bool, typer.Option("--arxiv", help="Let laboratories search arXiv.")] = False,
    allow_source: options.AllowSource = False,
    unconfined: options.Unconfined = False,
    as_json: options.Json = False,
) -> None:
    """Runs campaigns on this machine. Run it again to resume.

    The exit status is 0 only if every campaign completed, whatever its verdict.
    """
    from collegium.api.status import GAIN_HELD
    from collegium.providers import Providers
    from collegium_cli.local.machine import Machine
    from collegium_cli.local.running import run
    from collegium_cli.local.state import StateFolder
    from collegium_cli.output import show, show_json, tell
    from collegium_cli.summary import summary

    folder = StateFolder(state)
    machine = Machine(data, private_data, unconfined, allow_source=allow_source).hiding(task, providers)
    try:
        known = Providers.read(providers).with_environment()
        campaigns = run(files, task, folder, machine, known, ["--arxiv"] * arxiv)
    except KeyboardInterrupt:
        tell("Stopped. The same command resumes.")
        raise typer.Exit(130) from None

    for campaign in campaigns:
        say, status = tell if as_json else show, campaign.status
        say(f"\n{summary(campaign)}")
        if status.finding and status.finding.commit:
            which = "winning" if status.finding.verdict in GAIN_HELD else "unconfirmed"
            say(f"\nThe {which} code is in {folder.results(campaign) / 'solution'}")
        if status.phase == "Completed":
            where = f" --state {state}" * (state != options.DEFAULT_STATE)
            say(f"For the report and any papers: collegium export {campaign.metadata.name}{where}")
        elif status.phase != "Failed":
            say("\nThe campaign waits. Mend that, and the same command resumes it.")
    if as_json:
        documents = [campaign.to_json() for campaign in campaigns]
        show_json(
            documents[0] if len(documents) == 1 else {"apiVersion": "v1", "kind": "List", "items": documents}
        )
    raise typer.Exit(any(campaign.status.phase != "Completed" for campaign in campaigns))
