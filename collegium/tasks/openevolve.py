"""Loads an OpenEvolve folder as it is."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import yaml

from collegium.api.task import Task, TaskRules
from collegium.tasks.errors import TaskError
from collegium.tasks.solution import EVALUATOR
from collegium.tasks.text import decode, read_settings

_DEFAULT_TIMEOUT = 300  # OpenEvolve's own
_HONOURED = {"evaluator": "timeout", "prompt": "system_message"}


def initial_program(files: Mapping[str, bytes]) -> str | None:
    names = sorted(name for name in files if re.fullmatch(r"initial_program\.\w+", name))
    return "initial_program.py" if "initial_program.py" in names else next(iter(names), None)


def load_openevolve(files: Mapping[str, bytes], entry: str) -> Task:
    if EVALUATOR not in files:
        raise TaskError(f"{entry} makes this an OpenEvolve folder, but it has no {EVALUATOR}; add it")
    name = next((name for name in ("config.yaml", "config.yml") if name in files), "config.yaml")
    config = read_settings(name, files.get(name, b""))
    seconds = _setting(name, config, "evaluator", _DEFAULT_TIMEOUT)
    if type(seconds) not in (int, float) or not 0.001 <= seconds <= 10**7:
        raise TaskError(f"{name}: evaluator.timeout is {seconds!r}; give a number of seconds above zero")
    program = decode(entry, files[entry], "utf-8")
    description = str(_setting(name, config, "prompt", f"Improve {entry}.")).strip()
    if "EVOLVE-BLOCK-START" in program:
        description += "\n\nChange only the lines between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END."
    rules = TaskRules(
        shape="openevolve",
        description=description,
        metric="combined_score",
        editable=[entry],
        entry=entry,
        timeout=timedelta(seconds=seconds),
    )
    notices = ["an OpenEvolve evaluator runs beside the candidate, so its scores are self-reported"]
    if ignored := _ignored(config):
        notices.append(f"{name}: ignored, because the manifests decide these: {', '.join(ignored)}")
    if "requirements.txt" in files:
        notices.append("requirements.txt is not installed; the sandbox must have those packages already")
    public = {path: _without_keys(path, content) for path, content in files.items() if path != entry}
    return Task(rules=rules, solution={entry: program}, public=public, notices=notices)


def _setting(name: str, config: dict[str, Any], section: str, default: object) -> Any:
    settings = config.get(section) or {}
    if not isinstance(settings, dict):
        raise TaskError(f"{name}: {section} must hold fields, such as {_HONOURED[section]}")
    value = settings.get(_HONOURED[section])
    return default if value is None else value


def _ignored(config: dict[str, Any]) -> list[str]:
    ignored = []
    for section, settings in config.items():
        if section in _HONOURED:
            ignored += [f"{section}.{key}" for key in settings or {} if key != _HONOURED[section]]
        else:
            ignored.append(str(section))
    return ignored


def _without_keys(path: str, content: bytes) -> bytes:
    """All files are public, and OpenEvolve's configurations may hold a provider's key under `llm`."""
    if not path.endswith((".yaml", ".yml")) or b"api_key" not in content:
        return content
    settings = read_settings(path, content)
    return yaml.safe_dump({key: settings[key] for key in settings if key != "llm"}, sort_keys=False).encode()
