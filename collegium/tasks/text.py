"""Turns a file's bytes into text, and YAML text into plain values."""

from typing import Any

import yaml

from collegium.tasks.errors import TaskError
from collegium.tasks.limits import MAX_SETTINGS_BYTES


def decode(name: str, content: bytes, encoding: str = "utf-8-sig") -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TaskError(f"{name}, line {line}: not UTF-8 text; save the file as UTF-8") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise TaskError(f"{name}, line {line}: a zero byte, so not UTF-8 text; save the file as UTF-8")
    return text


def read_settings(name: str, content: bytes) -> dict[str, Any]:
    if len(content) > MAX_SETTINGS_BYTES:
        raise TaskError(f"{name} is over {MAX_SETTINGS_BYTES >> 10} KiB; move long texts to a public file")
    try:
        settings = yaml.load(decode(name, content), _Loader)
    except yaml.MarkedYAMLError as error:
        where = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise TaskError(f"{name}{where}: not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise TaskError(f"{name}: not valid YAML: {error}") from None
    if not isinstance(settings, dict | None):
        raise TaskError(f"{name}: expected lines of `field: value`, found a {type(settings).__name__}")
    return settings or {}


class _Loader(yaml.SafeLoader):
    """PyYAML lets the last of two equal keys win in silence."""

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value!r} is given twice; keep one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return node
