import sys
from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    name: options.CampaignName = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new or empty folder. The default is NAME-export.")
    ] = None,
    patch: Annotated[
        bool,
        typer.Option("--patch", help="Print a patch for `git apply`. Only --output then makes a folder."),
    ] = False,
    mlflow: Annotated[
        str | None,
        typer.Option(metavar="URI", help="Write it to this MLflow tracking server, in place of a folder."),
    ] = None,
    state: options.State = None,
    namespace: options.Namespace = None,
    as_json: options.Json = False,
) -> None:
    """Writes a campaign's winning code, its outputs and the papers to a folder."""
    from collegium.api.base import CollegiumError
    from collegium_cli import exporting
    from collegium_cli.output import show, show_json, tell
    from collegium_cli.place import Place

    if mlflow:
        if output or patch:
            raise CollegiumError("--mlflow goes with neither --output nor --patch.")
        from collegium_cli.mlflow_export import to_mlflow

        with Place.of(state, namespace).visit(name) as (archive, progress):
            run = to_mlflow(archive, progress, mlflow)
        if as_json:
            show_json({"mlflowRun": run})
        else:
            show(f"Wrote {progress.name} to MLflow as run {run}.")
        return
    with Place.of(state, namespace).visit(name) as (archive, progress):
        commit, verdict = exporting.winner(progress), progress.finding and progress.finding.verdict
        folder = output or (None if patch else Path(f"{progress.name[:200]}-export"))
        if folder:
            exporting.require_empty(folder)
        if commit is None and patch:
            raise CollegiumError(f"No candidate of {progress.name} beat the baseline, so there is no patch.")
        diff = archive.patch(progress.uid, commit) if commit else b""
        names = exporting.write_campaign(archive, progress, folder, diff) if folder else []
    for doubt in exporting.doubts(progress) if commit else ():
        tell(f"Note: {doubt}")
    if as_json:
        written = {"folder": folder and str(folder), "files": sorted(names)}
        show_json({"commit": commit, "verdict": verdict, **written, "patch": diff.decode()})
    elif patch:
        sys.stdout.buffer.write(diff)
    else:
        show(f"Wrote {folder}: {', '.join(sorted({path.partition('/')[0] for path in names}))}")
