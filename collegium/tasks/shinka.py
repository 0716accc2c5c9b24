"""Loads a ShinkaEvolve folder as it is."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta

from collegium.api.task import SELF_REPORTED, Task, TaskRules
from collegium.tasks import requirements
from collegium.tasks.errors import TaskError
from collegium.tasks.openevolve import described, public_files
from collegium.tasks.text import decode, read_settings

EVALUATOR = "evaluate.py"
_TIMEOUT = timedelta(minutes=10)
_IMPORTS_SHINKA = re.compile(rb"^\s*(from|import) shinka\b", re.MULTILINE)


def initial(files: Mapping[str, bytes]) -> str | None:
    names = sorted(name for name in files if re.fullmatch(r"initial\.\w+", name))
    return names[0] if names and EVALUATOR in files else None


def load_shinka(files: Mapping[str, bytes], entry: str) -> Task:
    program = decode(entry, files[entry], "utf-8")
    notices = [SELF_REPORTED]
    needed = requirements.of_folder(files, notices)
    if _IMPORTS_SHINKA.search(files[EVALUATOR]):
        needed.append("shinka-evolve")
        notices.append(f"{EVALUATOR} imports shinka, so the package shinka-evolve is installed")
    rules = TaskRules(
        shape="shinka",
        description=described(_task_message(files) or f"Improve {entry}.", program),
        metric="combined_score",
        editable=[entry],
        entry=entry,
        timeout=_TIMEOUT,
        requirements=needed,
    )
    return Task(rules=rules, solution={entry: program}, public=public_files(files, entry), notices=notices)


def _task_message(files: Mapping[str, bytes]) -> str | None:
    """It is a text in the script that starts the search, which is read and never run; or else in its YAML."""
    with suppress(SyntaxError, ValueError, RecursionError):
        for node in ast.parse(files.get("run_evo.py", b"")).body:
            match node:
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Constant(value=str(text))):
                    if name.lower().endswith("sys_msg"):
                        return text
    for name in sorted(files):
        if name.endswith((".yaml", ".yml")) and b"task_sys_msg" in files[name]:
            with suppress(TaskError, LookupError, TypeError):
                if isinstance(text := read_settings(name, files[name])["evo_config"]["task_sys_msg"], str):
                    return text
    return None
