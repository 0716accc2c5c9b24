from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    campaign: options.CampaignName = None,
    commit: Annotated[
        str | None,
        typer.Option(help="A contribution. The default is the finding's finalist, or else the best so far."),
    ] = None,
    experiments: Annotated[
        int | None,
        typer.Option(min=4, help="The most runs. The default is 20, and 10 for each part, up to 120."),
    ] = None,
    usd: Annotated[
        str | None,
        typer.Option(help="The most to pay providers, over all runs. Required if the task calls a model."),
    ] = None,
    keep: Annotated[float, typer.Option(help="The share of the gain that the patch must keep.")] = 0.95,
    repeats: Annotated[int, typer.Option(min=2, help="How many runs each score rests on, if runs vary.")] = 3,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A new file for the patch. The default is NAME-smallest.patch."),
    ] = None,
    providers: options.ProvidersFile = None,
    data: options.Data = None,
    private_data: options.PrivateData = None,
    allow_source: options.AllowSource = False,
    unconfined: options.Unconfined = False,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Undoes each part of the winning change, to show what carried the gain.

    It runs on this machine, confined as in `eval`, and on development evidence only. So the smallest patch
    that keeps the gain, which it writes, is not confirmed. The exit status is 0 only if it wrote one.
    """
    from collegium.api.base import CollegiumError
    from collegium.decisions.ablation import Measurements
    from collegium.providers import Providers
    from collegium_cli.ablating import running, writing
    from collegium_cli.ablating.change import fetch
    from collegium_cli.ablating.report import report
    from collegium_cli.local.machine import Machine, ignored
    from collegium_cli.local.scoring import scorer
    from collegium_cli.output import show, show_json, tell
    from collegium_cli.place import Place
    from collegium_cli.transfer.trials import check_models, read_budget

    if not 0 < keep <= 1:
        raise CollegiumError(f"--keep {keep:g}: give a share above 0 and up to 1, such as 0.95.")
    budget = read_budget(usd)
    writing.check_output(output)
    place = Place.of(state, namespace)
    with place.visit(campaign) as (archive, progress):
        change = fetch(archive, progress, commit)

    known, model = None, change.spec.subject_model
    if model is None:
        budget = None
    elif budget is None:
        raise CollegiumError(
            f"Each run of {progress.name} may call {model}, so say with --usd how much all of them may cost. "
            f"The baseline's run cost ${change.baseline.usd:.4g}."
        )
    else:
        known = running.capped(Providers.read(providers).with_environment(), budget)
        check_models(known, [model], budgeted=True)
    machine = Machine(data, private_data, unconfined, allow_source=allow_source)
    machine = machine.hiding(providers, place.folder.path if place.folder else None)
    machine.require_data(change.spec.sandbox)
    if fields := ignored(change.spec.sandbox):
        tell(f"Note: it runs on this machine, so without the sandbox's {', '.join(fields)}.")

    study = change.study(keep, repeats, experiments)
    tell(writing.plan(change, study, budget))
    with scorer(machine, known) as task_scorer:
        runs = running.run(task_scorer, change, study, budget)
    ablation = report(change, Measurements(study, runs.made), len(runs.made), runs.usd, runs.stopped)

    patch = None
    if ablation.smallest:
        patch = writing.write_patch(ablation.smallest.text, output or Path(f"{progress.name}-smallest.patch"))
    if as_json:
        show_json(ablation.to_json() | {"patchFile": patch and str(patch)})
    else:
        show(f"\n{writing.table(ablation, patch)}")
    if runs.is_interrupted:
        raise typer.Exit(130)
    # One that measured nothing would only hide an earlier one from the campaign's page.
    if ablation.smallest or (ablation.complete and None not in (ablation.baseline, ablation.score)):
        with place.archive() as (archive, _):
            archive.keep_ablation(progress.uid, ablation)
        tell("The result is kept with the campaign, and `collegium ui` shows it.")
    raise typer.Exit(ablation.smallest is None)
