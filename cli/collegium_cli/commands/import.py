from pathlib import Path
from typing import Annotated

import typer

from collegium_cli import options


def command(
    file: Annotated[Path, typer.Argument(help="Agent Laboratory's YAML file.")],
    folder: Annotated[Path, typer.Argument(help="Where to write. No file is overwritten.")] = Path("task"),
    builtin: Annotated[
        str | None, typer.Option(help="A built-in task, such as math500, in place of a draft.")
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A provider/name for the agents, in place of the file's backends.")
    ] = None,
    subject_model: Annotated[
        str | None,
        typer.Option(help="A provider/name for candidates to call, in place of the one that the notes name."),
    ] = None,
    providers: options.ProvidersFile = None,
    unconfined: options.Unconfined = False,
    as_json: options.Json = False,
) -> None:
    """Turns an Agent Laboratory file into a task and manifests.

    A model drafts the task from the research topic, as in `collegium init --topic`.
    """
    from collegium.tasks import builtin_files
    from collegium_cli.scaffold import agent_laboratory, drafting
    from collegium_cli.scaffold.folder import (
        announce,
        calls_a_model,
        check_model,
        laboratory_manifests,
        write_task,
    )

    check_model(subject_model, "--subject-model")
    imported = agent_laboratory.read(file, model)
    notices = [*imported.notices, "Agent Laboratory has no limit on cost. Check the campaign's budget.usd."]
    if builtin:
        files = builtin_files(builtin)
    else:
        files = drafting.for_folder(
            folder, imported.topic, imported.lab.model or "", providers, unconfined, notices
        )
    if not calls_a_model(files):
        if subject_model:
            notices.append("--subject-model was not used, since this task's candidates call no model.")
    elif subject_model is None:
        subject_model, how_chosen = agent_laboratory.subject_model(imported)
        notices.append(how_chosen)
    manifests = laboratory_manifests(
        folder, files, imported.goal, imported.lab, imported.papers, subject_model
    )
    announce(folder, files, write_task(folder, files, None, manifests), notices, as_json)
