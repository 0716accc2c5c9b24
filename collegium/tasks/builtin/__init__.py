"""The tasks that come with Collegium. Each is a folder here, and a line below for the rest of its files.

The folders are data, which is read as any user's task is and never imported here. `data.py` supplies the
files that a folder lacks. Of Collegium, this package imports only the rest of `collegium.tasks` and what that
may import. Start with any folder's task.yaml.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from collegium.tasks.builtin import data
from collegium.tasks.errors import TaskError
from collegium.tasks.folder import read_folder

_HERE = Path(__file__).parent


def _common(*names: str) -> dict[str, bytes]:
    return {name: (_HERE / "common" / name).read_bytes() for name in names}


_TASKS: dict[str, Callable[[], dict[str, bytes]]] = {
    "breast-cancer": data.breast_cancer,
    "circle-packing": dict,
    "digits": data.digits,
    "digits-log-loss": data.digits,
    "gpqa": partial(_common, "solution.py", "choices.py"),
    "kernel": dict,
    "math500": partial(_common, "solution.py"),
    "medqa": partial(_common, "solution.py", "choices.py"),
    "mmlu-pro": partial(_common, "solution.py", "choices.py"),
    "tiny-lm": data.python_reference,
}


def builtin_names() -> list[str]:
    return sorted(_TASKS)


def builtin_files(name: str) -> dict[str, bytes]:
    if name not in _TASKS:
        raise TaskError(f"there is no built-in task {name!r}; choose among {', '.join(builtin_names())}")
    return _TASKS[name]() | read_folder(_HERE / name)
