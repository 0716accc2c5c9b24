"""Writes the task.yaml of a repository that prints its own score.

What the person does not give is looked for in program.md, where autoresearch tells its agent the same.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import yaml

from collegium.api.base import CollegiumError
from collegium.api.task import Direction
from collegium.tasks import requirements
from collegium.tasks.spec import likely_direction
from collegium.tasks.text import decode

_CACHE = re.compile(r"""(?:~/\.cache/|["']\.cache["']\s*[,/]\s*["'])([\w-]+)""")
_NUMBER = r"""["']?\s*[:=]\s*([^\s,;|}]+)"""


@dataclass(frozen=True)
class RepositoryOptions:
    command: str | None
    score: str | None
    """The name under which the command prints it."""
    direction: Direction | None
    solution: Sequence[str]
    description: str | None


def repository_spec(files: Mapping[str, bytes], given: RepositoryOptions, notices: list[str]) -> bytes:
    program = decode("program.md", files.get("program.md", b""))
    script = _first(r"uv run (?!prepare)([\w./-]+\.py)", program)
    command = given.command or (script and f"python {script}")
    name = given.score or _first(r"""grep ["']\^(\w+):""", program)
    if not command:
        raise CollegiumError(
            'Say how the repository is run and what it prints: --command "python train.py" --score val_loss.'
        )
    if not name:
        raise CollegiumError(f"Give the name under which `{command}` prints its score, as --score val_loss.")
    solution = list(given.solution) or [word for word in command.split() if word.removeprefix("./") in files]
    if not solution:
        raise CollegiumError(
            f"`{command}` names no file of this folder. Check its spelling, or name the files that agents "
            "may change with --solution."
        )
    if not given.solution:
        notices.append(
            f"agents may change all of {', '.join(solution)}, even how it makes its data and its score. "
            "To prevent that, move what may change to a file of its own, and list only that as `solution`."
        )
    direction = given.direction or likely_direction(name)
    if direction is None:
        raise CollegiumError(f"Is more {name} better? Give --direction maximize or --direction minimize.")
    spec = {
        "description": given.description or f"{direction.capitalize()} the {name} that `{command}` prints.",
        "metric": name,
        "direction": direction,
        "solution": solution,
        "command": command,
        "score": rf"(?<!\w){re.escape(name)}{_NUMBER}",
        "timeout": "10m",
        "requirements": next((name for name in requirements.FILES if name in files), None),
        "dataLinks": _cache_link(files, notices),
    }
    return task_yaml(spec)


def task_yaml(spec: Mapping[str, Any]) -> bytes:
    fields = {name: value for name, value in spec.items() if value}
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=110).encode()


def _first(pattern: str, text: str) -> str | None:
    found = re.search(pattern, text)
    return found[1] if found else None


def _cache_link(files: Mapping[str, bytes], notices: list[str]) -> dict[str, str]:
    """A run has an empty home folder and no network, so what was prepared there has to be lent to it."""
    code = (content.decode(errors="replace") for path, content in files.items() if path.endswith(".py"))
    caches = sorted({f"~/.cache/{name}" for text in code for name in _CACHE.findall(text)})
    if len(caches) == 1:
        notices.append(
            f"the code reads {caches[0]}: prepare that, and add --data {caches[0]} when you run it"
        )
        return {caches[0]: "."}
    if caches:
        notices.append(
            f"the code reads {', '.join(caches)}: copy them into one folder, and give it as --data"
        )
    return {cache: cache.rpartition("/")[2] for cache in caches}
