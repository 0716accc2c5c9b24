"""The error for a task that cannot be used."""

from collegium.api.base import CollegiumError


class TaskError(CollegiumError):
    """A task's files are wrong. Trying again without changing them will not help."""
