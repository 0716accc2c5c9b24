from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    solution: Annotated[
        Path, typer.Argument(exists=True, help="A solution's file, or a folder of its files.")
    ],
    tasks: Annotated[
        list[str], typer.Option("--task", help="A task's folder or a built-in task. Give it once for each.")
    ],
    models: Annotated[
        list[str] | None,
        typer.Option("--model", help="A model for the solution to call. Give it once for each."),
    ] = None,
    items: Annotated[
        list[str] | None,
        typer.Option(metavar="TASK=FILE", help="A local file in place of that task's items."),
    ] = None,
    limit: Annotated[int | None, typer.Option(min=2, help="Score this many items of each task.")] = None,
    usd: Annotated[str | None, typer.Option(help="The most to pay providers, for the whole table.")] = None,
    providers: options.ProvidersFile = None,
    data: options.Data = None,
    private_data: options.PrivateData = None,
    unconfined: options.Unconfined = False,
    as_json: options.Json = False,
) -> None:
    """Scores a solution beside the baseline on other tasks and models.

    It uses development items only. The exit status is 0 only if every run was scored.
    """
    from collegium.providers import Providers
    from collegium_cli.local.machine import Machine
    from collegium_cli.local.scoring import scorer
    from collegium_cli.output import show, show_json
    from collegium_cli.transfer import table, trials

    known = Providers.read(providers).with_environment()
    budget = trials.read_budget(usd)
    trials.check_models(known, models or [], budget is not None)
    sources = trials.read_sources(tasks, items or [])
    prepared = [
        trials.prepare(task, source, solution, limit, bool(models)) for task, source in sources.items()
    ]
    machine = Machine(data, private_data, unconfined).hiding(*tasks, *sources.values(), providers)
    with scorer(machine, known if models else None) as task_scorer:
        rows = table.rows(list(trials.run(task_scorer, prepared, list(dict.fromkeys(models or [])), budget)))
    if as_json:
        show_json({"rows": [row.to_json() for row in rows]})
    else:
        show(table.render(rows))
    raise typer.Exit(any(row.gain is None for row in rows))
