"""YAML files as people write them."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import yaml

from collegium.api.base import CollegiumError

MAX_BYTES = 2 * 2**20
_UNSEEN = "[\u00a0\u2007\u202f\u200b\u2060\ufeff]"
"""No-break and zero-width spaces, which come with text copied from a web page. YAML reads them as text."""
_IN_PLACE_OF_A_SPACE = re.compile(f"^{_UNSEEN}|{_UNSEEN}$|:{_UNSEEN}")
_PLAINER_PROBLEMS = {
    "character '\\t' that cannot start any token": "a tab; use spaces",
    "character '`' that cannot start any token": "a backtick; remove the code fence, or quote the value",
}


class _Loader(yaml.SafeLoader):
    """Refuses what PyYAML would silently misread: a repeated key, and a name with an unseen space on it."""

    def construct_scalar(self, node: yaml.ScalarNode | yaml.MappingNode) -> Any:
        text = super().construct_scalar(node)
        is_bare_word = isinstance(node, yaml.ScalarNode) and node.style is None and " " not in text
        if is_bare_word and _IN_PLACE_OF_A_SPACE.search(text):
            raise yaml.MarkedYAMLError(problem="found a stray character", problem_mark=node.start_mark)
        return text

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
        raise CollegiumError(f"{path}{line}: not valid YAML: {_explain(error)}") from None
    except yaml.YAMLError:
        raise CollegiumError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def _explain(error: yaml.MarkedYAMLError) -> str:
    problem = str(error.problem)
    for words, plainer in _PLAINER_PROBLEMS.items():
        problem = problem.replace(words, plainer)
    mark = error.problem_mark
    if mark is None or mark.buffer is None:
        return problem
    # A line that lacks a real space runs on into the next, so the parser stumbles only there.
    lines = list(enumerate(mark.buffer.splitlines()[: mark.line + 1], start=1))
    written = [(number, line) for number, line in lines if line.partition("#")[0].strip(" ")]
    for number, line in reversed(written[-2:]):
        if unseen := re.search(_UNSEEN, line):
            name = unicodedata.name(unseen[0]).lower()
            place = f"Line {number} has a {name} in column {unseen.start() + 1}"
            return f"{problem}. {place}; delete it, or type an ordinary space."
    return problem
