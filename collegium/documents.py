"""YAML files as people write them."""

from pathlib import Path
from typing import Any

import yaml

from collegium.api.base import CollegiumError

MAX_BYTES = 2 * 2**20


class _Loader(yaml.SafeLoader):
    """Refuses a repeated key, of which PyYAML would silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key for key, _ in node.value if isinstance(key, yaml.ScalarNode)]
        seen = set()
        for key in keys:
            if key.value in seen:
                problem = f"{key.value!r} appears twice; remove one, or put --- between two manifests"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_documents(path: Path) -> list[Any]:
    """The documents of a YAML or JSON file, without the empty ones."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CollegiumError(f"{path} cannot be read: {error.strerror}.") from None
    return parse_documents(str(path), content)


def parse_documents(path: str, content: bytes) -> list[Any]:
    if len(content) > MAX_BYTES:
        raise CollegiumError(f"{path} is larger than 2 MiB, the limit for a YAML file.")
    try:
        return [document for document in yaml.load_all(content, _Loader) if document is not None]
    except (ValueError, RecursionError) as error:
        raise CollegiumError(f"{path}: not valid YAML: {error}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = str(error.problem).replace(
            "character '\\t' that cannot start any token", "a tab; use spaces"
        )
        raise CollegiumError(f"{path}{line}: not valid YAML: {problem}") from None
    except yaml.YAMLError:
        raise CollegiumError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
