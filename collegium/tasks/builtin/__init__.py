"""The tasks that come with Collegium. Each is a folder here, and a line below for its generated files."""

from collections.abc import Callable
from pathlib import Path

from collegium.tasks.builtin import data
from collegium.tasks.errors import TaskError
from collegium.tasks.folder import read_folder

_TASKS: dict[str, Callable[[], dict[str, bytes]]] = {
    "circle-packing": dict,
    "digits": data.digits,
}


def builtin_names() -> list[str]:
    return sorted(_TASKS)


def builtin_files(name: str) -> dict[str, bytes]:
    if name not in _TASKS:
        raise TaskError(f"there is no built-in task {name!r}; choose among {', '.join(builtin_names())}")
    return read_folder(Path(__file__).parent / name) | _TASKS[name]()
