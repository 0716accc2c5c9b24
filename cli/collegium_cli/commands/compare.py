from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    files: Annotated[list[Path], typer.Argument(help="Manifests with one Campaign, and its labs.")],
    arm: Annotated[
        list[str],
        typer.Option(help="A strategy, or such changes as strategy=Teams,replicas=4,labs=a+b. Repeat it."),
    ],
    trials: Annotated[
        int, typer.Option(min=2, max=1000, help="How many campaigns to run for each arm.")
    ] = 10,
    parallel: Annotated[int, typer.Option(min=1, help="How many trials run at once.")] = 1,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="The report's folder. The default is NAME-comparison."),
    ] = None,
    task: Annotated[
        str | None, typer.Option(metavar="DIR", help="A task's folder, in place of spec.task.")
    ] = None,
    state: options.LocalState = options.DEFAULT_STATE,
    namespace: Annotated[
        str | None, typer.Option("--namespace", "-n", help="Run on the cluster, in this namespace.")
    ] = None,
    providers: options.ProvidersFile = None,
    data: options.Data = None,
    private_data: options.PrivateData = None,
    unconfined: options.Unconfined = False,
    as_json: options.Json = False,
) -> None:
    """Runs whole campaigns under several arms at one budget, and compares their sealed gains.

    An arm is one set-up, such as a strategy. Run it again to resume, or with more trials.
    """
    from collegium.providers import Providers
    from collegium_cli.comparing import report, running
    from collegium_cli.comparing.arms import Design
    from collegium_cli.local.machine import Machine
    from collegium_cli.local.state import StateFolder
    from collegium_cli.output import show, show_json, tell

    design = Design.read(files, task, arm, trials)
    try:
        if namespace:
            outcomes = running.on_cluster(design, parallel, namespace)
        else:
            machine, known = (
                Machine(data, private_data, unconfined).hiding(task, providers),
                Providers.read(providers).with_environment(),
            )
            outcomes = running.locally(design, parallel, StateFolder(state), machine, known)
    except KeyboardInterrupt:
        tell("Stopped. The same command resumes.")
        raise typer.Exit(130) from None

    folder = output or Path(f"{design.name}-comparison")
    comparison = report.write(folder, design, outcomes)
    if as_json:
        show_json(comparison.to_json())
    else:
        show(f"{report.table(comparison)}\n\nThe report is {folder / 'report.md'}")
