"""Parses, checks and splits a task. A large one takes seconds, so these functions may run in a worker."""

from collections.abc import Iterator, Sequence

from pydantic import ValidationError

from collegium import tasks
from collegium.api.base import Reason, explain
from collegium.api.campaign import TaskSource
from collegium.api.task import Task, TaskFiles
from collegium.decisions.fingerprint import fingerprint
from collegium.decisions.lifecycle.events import TaskLoaded, TaskRefused
from collegium.decisions.refusals import Invalid
from collegium_archive.stores.blob_files import BlobFiles


def store_task(blobs: BlobFiles, sent: bytes) -> str:
    """`sent` is `TaskFiles` as JSON. It gives the task's digest, if the task loads."""
    files = _parse(sent)
    tasks.load(files)
    return blobs.put(TaskFiles(files=files).packed())


def load_task(
    blobs: BlobFiles,
    source: TaskSource,
    sent: bytes | None,
    start: dict[str, str] | None,
    earlier: Sequence[str] = (),
) -> TaskLoaded | TaskRefused:
    """Without `sent`, the files are those that `source` names. `start` replaces the task's own solution.

    `earlier` has the blobs of the library's other tasks, whose items may be this one's.
    """
    try:
        files = _parse(sent) if sent is not None else _named_files(blobs, source)
    except tasks.TaskError as error:
        return TaskRefused(Reason(reason="TaskNotFound", message=str(error)))
    try:
        items = ([*one.development, *one.sealed] for one in _read(blobs, earlier))
        task = tasks.load(files, source.overrides, items, (one.public for one in _read(blobs, earlier)))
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


def _read(blobs: BlobFiles, loaded: Sequence[str]) -> Iterator[Task]:
    """One at a time, since each may be large."""
    return (Task.model_validate_json(blobs.get(blob)) for blob in loaded)


def _named_files(blobs: BlobFiles, source: TaskSource) -> dict[str, bytes]:
    return _parse(blobs.get(source.digest)) if source.digest else tasks.builtin_files(source.builtin or "")


def _parse(sent: bytes) -> dict[str, bytes]:
    try:
        return TaskFiles.model_validate_json(sent).files
    except ValidationError as error:
        raise Invalid("Invalid", explain(error.errors())) from None
