"""Loads an OpenEvolve folder as it is."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

import yaml

from collegium.api.task import SELF_REPORTED, Task, TaskRules
from collegium.tasks import requirements
from collegium.tasks.errors import TaskError
from collegium.tasks.solution import EVALUATOR
from collegium.tasks.text import decode, read_settings

_DEFAULT_TIMEOUT = 300  # OpenEvolve's own
_HONOURED = {"evaluator": "timeout", "prompt": "system_message", "database": "feature_dimensions"}


def initial_program(files: Mapping[str, bytes]) -> str | None:
    names = sorted(name for name in files if re.fullmatch(r"init(ial)?_program\.\w+", name))
    return "initial_program.py" if "initial_program.py" in names else next(iter(names), None)


def load_openevolve(files: Mapping[str, bytes], entry: str) -> Task:
    if EVALUATOR not in files:
        raise TaskError(f"{entry} makes this an OpenEvolve folder, but it has no {EVALUATOR}; add it")
    notices = [SELF_REPORTED]
    name = _config_name(files, notices)
    config = read_settings(name, files.get(name, b""))
    seconds = _setting(name, config, "evaluator", _DEFAULT_TIMEOUT)
    if type(seconds) not in (int, float) or not 0.001 <= seconds <= 10**7:
        raise TaskError(f"{name}: evaluator.timeout is {seconds!r}; give a number of seconds above zero")
    program = decode(entry, files[entry], "utf-8")
    features = _setting(name, config, "database", [])
    rules = TaskRules(
        shape="openevolve",
        description=described(str(_setting(name, config, "prompt", f"Improve {entry}.")), program),
        metric="combined_score",
        editable=[entry],
        entry=entry,
        timeout=timedelta(seconds=seconds),
        features=list(map(str, features)) if isinstance(features, list) else [],
        requirements=requirements.of_folder(files, notices),
    )
    if ignored := _ignored(config):
        notices.append(f"{name}: ignored, because the manifests decide these: {', '.join(ignored)}")
    return Task(rules=rules, solution={entry: program}, public=public_files(files, entry), notices=notices)


def described(description: str, program: str) -> str:
    rule = "\n\nChange only the lines between EVOLVE-BLOCK-START and EVOLVE-BLOCK-END."
    return description.strip() + rule * ("EVOLVE-BLOCK-START" in program)


def public_files(files: Mapping[str, bytes], entry: str) -> dict[str, bytes]:
    return {path: _without_keys(path, content) for path, content in files.items() if path != entry}


def _config_name(files: Mapping[str, bytes], notices: list[str]) -> str:
    """OpenEvolve is given the name on its command line, so it may be any."""
    names = sorted(name for name in files if re.fullmatch(r"(configs?/[^/]*|[^/]*config[^/]*)\.ya?ml", name))
    if usual := next((name for name in ("config.yaml", "config.yml") if name in names), None):
        return usual
    if len(names) > 1:
        notices.append(
            f"of {len(names)} configurations, {names[0]} is used; for another, name it config.yaml"
        )
    return names[0] if names else "config.yaml"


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
