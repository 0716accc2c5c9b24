"""Makes a command task of a CORAL task: its seed, and under `coral/` its grader."""

import json
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from collegium.api.base import CollegiumError
from collegium.tasks import requirements
from collegium.tasks.solution import SETTINGS
from collegium.tasks.text import read_settings
from collegium_cli.scaffold.repository import task_yaml

_GRADE = Path(__file__).parent / "coral_task" / "grade.py"
_FOLDER = "coral_grader"
_SLACK_SECONDS = 30


def is_coral(files: Mapping[str, bytes]) -> bool:
    return SETTINGS in files and {"task", "grader"} <= read_settings(SETTINGS, files[SETTINGS]).keys()


def coral_task(files: Mapping[str, bytes], notices: list[str]) -> dict[str, bytes]:
    settings = read_settings(SETTINGS, files[SETTINGS])
    task, grader, workspace = (_section(settings, name) for name in ("task", "grader", "workspace"))
    seed = {path.removeprefix("seed/"): files[path] for path in files if path.startswith("seed/")}
    grading = {f"{_FOLDER}/{path}": files[path] for path in files if path.startswith(("eval/", "grader/"))}
    arguments = _section(grader, "args")
    solution = (
        [arguments["program_file"]] if "program_file" in arguments else [p for p in seed if p.endswith(".py")]
    )
    if not (grading and solution and set(solution) <= seed.keys()):
        raise CollegiumError(
            "This CORAL task lacks its program under seed/, or a grader under eval/ or grader/."
        )
    if any(not path.endswith((".py", ".toml", ".md")) for path in grading):
        notices.append(f"candidates and agents can read the grader's data under {_FOLDER}/, answers included")
    timeout = grader.get("timeout") or 300
    given = {"args": arguments, "timeout": timeout, "entrypoint": grader.get("entrypoint") or "grader:Grader"}
    spec = {
        "description": "\n\n".join(
            str(task[part]).strip() for part in ("description", "tips") if task.get(part)
        ),
        "direction": grader.get("direction", "maximize"),
        "solution": solution,
        "command": f"python {_FOLDER}/grade.py",
        "score": r"coral_score: (\S+)",
        "timeout": f"{int(timeout) + _SLACK_SECONDS}s",
        "requirements": _needed(files, [*grader.get("setup", []), *workspace.get("setup", [])], notices),
    }
    own = {
        f"{_FOLDER}/grade.py": _GRADE.read_bytes(),
        f"{_FOLDER}/grader.json": json.dumps(given, default=str).encode(),
    }
    return seed | grading | own | {SETTINGS: task_yaml(spec)}


def _section(settings: Mapping[str, Any], name: str) -> dict[str, Any]:
    section = settings.get(name) or {}
    if not isinstance(section, dict):
        raise CollegiumError(f"CORAL's task.yaml: {name} must hold fields.")
    return section


def _needed(files: Mapping[str, bytes], setup: list[str], notices: list[str]) -> list[str]:
    """From the projects' files, and from set-up commands that install packages by name. None is run."""
    given = [name for name in ("seed/pyproject.toml", "grader/pyproject.toml") if name in files]
    for command in map(str, setup):
        installed = re.fullmatch(r"(?:uv )?pip install ([^-;&|][^;&|]*)", command)
        names = shlex.split(installed[1]) if installed else []
        if names and not any(name.startswith(("-", ".")) for name in names):
            given += names
        elif not re.fullmatch(r"uv sync|uv pip install -e \./grader", command):
            notices.append(f"this set-up command is not run: {command}")
    return [one for one in requirements.read(given, files, notices) if not re.match(r"coral\b(?!-)", one)]
