from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    task: Annotated[str, typer.Argument(help="A task's folder, or the name of a built-in task.")],
    solution: Annotated[
        Path | None,
        typer.Option(
            exists=True, help="A file in place of the first solution file, or a folder of solution files."
        ),
    ] = None,
    subject_model: Annotated[str | None, typer.Option(help="The model that the solution may call.")] = None,
    providers: options.ProvidersFile = None,
    data: options.Data = None,
    private_data: options.PrivateData = None,
    loopback: Annotated[bool, typer.Option("--loopback", help="Let its processes talk over TCP.")] = False,
    allow_source: options.AllowSource = False,
    unconfined: options.Unconfined = False,
    as_json: options.Json = False,
) -> None:
    """Scores one solution on the development items.

    The exit status is 0 only if it was scored.
    """
    from collegium.providers import Providers
    from collegium_cli.local.applying import read_task
    from collegium_cli.local.machine import Machine
    from collegium_cli.local.scoring import scorer, with_solution
    from collegium_cli.output import columns, figure, show, show_json, tell

    files = with_solution(read_task(task), solution) if solution else read_task(task)
    known = Providers.read(providers).with_environment() if subject_model else None
    machine = Machine(data, private_data, unconfined, allow_source=allow_source).hiding(task, providers)
    with scorer(machine, known) as task_scorer:
        sandbox = {"network": "Loopback" if loopback else "None"}
        score = task_scorer.score(files, subjectModel=subject_model, sandbox=sandbox)

    result = score.result
    notices = [one.replace("The baseline", "This solution") if solution else one for one in score.notices]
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
