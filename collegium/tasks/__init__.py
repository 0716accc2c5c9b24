"""Reads a task's folder and splits its items. Nothing here executes a user's code.

It turns task.yaml and the files beside it, a table or an OpenEvolve folder into a `Task`. Of Collegium it
imports only `collegium.api` and `collegium.documents`. Start with `spec.py`, which describes task.yaml, and
then `loading.py`.
"""

from collegium.tasks.builtin import builtin_files, builtin_names
from collegium.tasks.errors import TaskError
from collegium.tasks.folder import read_folder
from collegium.tasks.loading import load
from collegium.tasks.solution import check_solution, is_editable

__all__ = [
    "TaskError",
    "builtin_files",
    "builtin_names",
    "check_solution",
    "is_editable",
    "load",
    "read_folder",
]
