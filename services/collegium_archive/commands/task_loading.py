"""Parses, checks and splits a task. A large one takes seconds, so these functions may run in a worker."""

from pydantic import ValidationError

from collegium import tasks
from collegium.api.base import Reason, explain
from collegium.api.campaign import TaskSource
from collegium.api.task import TaskFiles
from collegium.decisions.fingerprint import fingerprint
from collegium.decisions.lifecycle.events import TaskLoaded, TaskRefused
from collegium.decisions.refusals import Invalid
from collegium_archive.stores.blobs import BlobFolder


def store_task(blobs: BlobFolder, sent: bytes) -> str:
    """`sent` is `TaskFiles` as JSON. It gives the task's digest, if the task loads."""
    files = _parse(sent)
    tasks.load(files)
    return blobs.put(TaskFiles(files=files).packed())


def load_task(
    blobs: BlobFolder, source: TaskSource, sent: bytes | None, start: dict[str, str] | None
) -> TaskLoaded | TaskRefused:
    """Without `sent`, the files are those that `source` names. `start` replaces the task's own solution."""
    try:
        files = _parse(sent) if sent is not None else _named_files(blobs, source)
    except tasks.TaskError as error:
        return TaskRefused(Reason(reason="TaskNotFound", message=str(error)))
    try:
        task = tasks.load(files, source.overrides)
        if start is not None:
            if why := tasks.check_solution(task.rules, task.solution, start):
                raise tasks.TaskError(f"The earlier campaign's solution does not fit this task: {why}")
            task = task.model_copy(update={"solution": start})
    except tasks.TaskError as error:
        return TaskRefused(Reason(reason="InvalidTask", message=str(error)))
    return TaskLoaded(
        digest=blobs.put(TaskFiles(files=files).packed()),
        blob=blobs.put(task.model_dump_json().encode()),
        rules=task.rules,
        solution_fingerprint=fingerprint(task.solution),
        notices=task.notices,
    )


def _named_files(blobs: BlobFolder, source: TaskSource) -> dict[str, bytes]:
    return _parse(blobs.get(source.digest)) if source.digest else tasks.builtin_files(source.builtin or "")


def _parse(sent: bytes) -> dict[str, bytes]:
    try:
        return TaskFiles.model_validate_json(sent).files
    except ValidationError as error:
        raise Invalid("Invalid", explain(error.errors())) from None
