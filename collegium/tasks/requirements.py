"""Reads the packages that a task needs, from a list, a requirements.txt or a pyproject.toml."""

import posixpath
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence

from packaging.requirements import InvalidRequirement, Requirement

from collegium.tasks.errors import TaskError
from collegium.tasks.text import decode

FILES = ("requirements.txt", "pyproject.toml")
MOST = 1000
_OTHER_INDEX = ("-i", "--index-url", "--extra-index-url", "-f", "--find-links", "--trusted-host")


def read(given: str | Sequence[str], files: Mapping[str, bytes], notices: list[str]) -> list[str]:
    """`given` is task.yaml's `requirements`. Each that is returned is valid, and names no URL."""
    lines: list[tuple[str, str]] = []
    for one in [given] if isinstance(given, str) else given:
        if one.endswith((".txt", ".in", ".toml")):
            lines += _of_file(one, files, notices, ())
        else:
            lines.append(("task.yaml: requirements", one))
    if len(lines) > MOST:
        raise TaskError(f"the task has over {MOST:,} requirements; build an image with them instead")
    return list(dict.fromkeys(_checked(place, line) for place, line in lines))


def of_folder(files: Mapping[str, bytes], notices: list[str]) -> list[str]:
    """For a folder of another tool's, which has no task.yaml to name a file."""
    name = next((name for name in FILES if name in files), None)
    found = read(name, files, notices) if name else []
    if found:
        notices.append(f"{name} is installed, as far as the sandbox lacks it: {', '.join(found)}")
    return found


def _of_file(
    name: str, files: Mapping[str, bytes], notices: list[str], within: tuple[str, ...]
) -> Iterator[tuple[str, str]]:
    name = posixpath.normpath(name)
    if name not in files:
        raise TaskError(f"requirements: the task has no file {name}; check the name and .gitignore")
    text = decode(name, files[name])
    if name.endswith(".toml"):
        yield from ((name, line) for line in _dependencies(name, text))
        return
    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        line = re.sub(r"(^|\s)#.*|\s--hash[= ]\S+", "", line).strip()
        option, *value = re.split(r"[=\s]+", line, maxsplit=1)
        if option in ("-r", "--requirement") and value:
            if name not in within:
                other = posixpath.join(posixpath.dirname(name), value[0])
                yield from _of_file(other, files, notices, (*within, name))
        elif option in _OTHER_INDEX:
            notices.append(f"{name}: {option} is ignored, since the administrator names the package index")
        elif line.removeprefix("-e").strip() == ".":
            notices.append(f"{name}: `{line}` is ignored, since a run has the task's own files anyway")
        elif line:
            yield name, line


def _dependencies(name: str, text: str) -> list[str]:
    try:
        settings = tomllib.loads(text)
        listed = settings.get("project", {}).get("dependencies")
        is_poetry = "poetry" in settings.get("tool", {})
    except (tomllib.TOMLDecodeError, AttributeError, TypeError) as error:
        raise TaskError(f"{name} is not a project's TOML file: {error}") from None
    if listed is None and is_poetry:
        raise TaskError(f"{name} has only Poetry's form; name the file that `poetry export` writes instead")
    if not isinstance(listed or [], list):
        raise TaskError(f"{name}: project.dependencies must be a list")
    return [str(line) for line in listed or []]


def _checked(place: str, line: str) -> str:
    try:
        requirement = Requirement(line.strip())
    except InvalidRequirement:
        raise TaskError(
            f"{place}: {line[:200]!r} is not a package of an index; write it as in xgboost==3.1"
        ) from None
    if requirement.url:
        raise TaskError(
            f"{place}: {requirement.name} names a URL, and packages come only from the index; "
            "give its name and version, as `pip list --format=freeze` does"
        )
    return str(requirement)
