from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    task: Annotated[
        str | None, typer.Argument(help="A task's folder, or the name of a built-in task.")
    ] = None,
    solution: Annotated[
        Path | None,
        typer.Option(
            exists=True, help="A file in place of the first solution file, or a folder of solution files."
        ),
    ] = None,
    subject_model: Annotated[str | None, typer.Option(help="The model that the solution may call.")] = None,
    commit: Annotated[
        str | None, typer.Option(help="In place of a task: a contribution, to score as its campaign did.")
    ] = None,
    campaign: Annotated[
        str | None, typer.Option("--campaign", "-c", help="The campaign of --commit.")
    ] = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    providers: options.ProvidersFile = None,
    data: options.Data = None,
    private_data: options.PrivateData = None,
    loopback: Annotated[
        bool, typer.Option("--loopback", help="Let the solution's processes talk to each other over TCP.")
    ] = False,
    allow_source: options.AllowSource = False,
    unconfined: options.Unconfined = False,
    as_json: options.Json = False,
) -> None:
    """Scores one solution on the development items.

    The exit status is 0 only if it was scored.
    """
    from collegium.api.base import CollegiumError
    from collegium.providers import Providers
    from collegium_cli.local.applying import read_task
    from collegium_cli.local.machine import Machine
    from collegium_cli.local.scoring import scorer, with_solution
    from collegium_cli.output import columns, figure, show, show_json, tell
    from collegium_cli.place import Place
    from collegium_cli.reproducing import reproduce

    machine = Machine(data, private_data, unconfined, allow_source=allow_source).hiding(task, providers)
    if commit and not (task or solution or subject_model or loopback):
        score = reproduce(Place.of(state, namespace), campaign, commit, machine, providers)
    elif task and not (commit or campaign or state or namespace):
        files = with_solution(read_task(task), solution) if solution else read_task(task)
        known = Providers.read(providers).with_environment() if subject_model else None
        with scorer(machine, known) as task_scorer:
            sandbox = {"network": "Loopback" if loopback else "None"}
            score = task_scorer.score(files, subjectModel=subject_model, sandbox=sandbox)
    else:
        raise CollegiumError(
            "Give either a task or --commit. With --commit, the solution, the model and the network are "
            "the campaign's. --campaign, --state and --namespace only say where to find that commit."
        )

    result = score.result
    notices = [
        one.replace("The baseline", "This solution") if solution or commit else one for one in score.notices
    ]
    for notice in notices:
        tell(f"Note: {notice}")
    if as_json:
        fields = {"outcome", "score", "detail", "metrics", "broken", "feedback", "output", "seconds", "usd"}
        show_json(result.model_dump(mode="json", include=fields) | {"notices": notices})
    else:
        if result.output.strip():
            tell(result.output.rstrip())
        rows = {"outcome": result.outcome, "score": figure(result.score), "seconds": f"{result.seconds:.2f}"}
        rows |= {name: figure(value) for name, value in result.metrics.items() if name not in rows}
        show("\n".join(filter(None, [columns(list(rows.items())), result.detail, result.feedback])))
    raise typer.Exit(result.outcome != "scored")
