"""Makes a task of a folder that was written for something else."""

from pathlib import Path

from collegium.api.base import CollegiumError
from collegium.tasks import load, read_folder
from collegium.tasks.solution import SETTINGS
from collegium_cli.scaffold.coral import coral_task, is_coral
from collegium_cli.scaffold.repository import RepositoryOptions, repository_spec


def adopted(source: Path, folder: Path, given: RepositoryOptions, notices: list[str]) -> dict[str, bytes]:
    """The files to write to `folder`. If that is the source itself, it needs only task.yaml."""
    files, is_in_place = read_folder(source), source.resolve() == folder.resolve()
    if is_coral(files):
        if is_in_place:
            raise CollegiumError(f"CORAL's own task.yaml is in {folder}. Name a new folder, before --from.")
        task = coral_task(files, notices)
    elif SETTINGS in files:
        raise CollegiumError(
            f"{source} has a task.yaml already. Edit that, or delete it and campaign.yaml to start again. "
            f"`collegium eval {source}` tries it."
        )
    else:
        task = files | {SETTINGS: repository_spec(files, given, notices)}
    notices += load(task).notices
    return {SETTINGS: task[SETTINGS]} if is_in_place else task
