"""Which files a submission may change, and how."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache
from pathlib import PurePosixPath

from pathspec import PathSpec

from collegium.api.scalars import check_path
from collegium.api.task import TaskRules
from collegium.tasks.limits import MAX_SOLUTION_BYTES, MAX_SOLUTION_FILES

SETTINGS = "task.yaml"
EVALUATOR = "evaluator.py"
_MARKER = re.compile(r"(?:^\W*|# )EVOLVE-BLOCK-(START|END)\b")


def matches(pattern: str, path: str) -> bool:
    """Patterns start at the task's root. `*` stays in one folder, `**` does not, a folder means all of it."""
    return path == pattern or _compile(pattern).match_file(path)


def is_editable(rules: TaskRules, path: str) -> bool:
    if path == SETTINGS or (path == EVALUATOR and rules.shape != "command"):
        return False
    return any(matches(pattern, path) for pattern in rules.editable)


def check_solution(rules: TaskRules, original: Mapping[str, str], files: Mapping[str, str]) -> str | None:
    """Why `files` may not stand in for the whole of the task's own solution, or None if they may."""
    if why := check_files(files, "the solution"):
        return why
    if fixed := next((path for path in files if not is_editable(rules, path)), None):
        return f"{fixed} may not be changed; the solution is {', '.join(rules.editable)}"
    if rules.entry not in files:
        return f"{rules.entry} is missing; it may be changed but not removed"
    if rules.shape in ("openevolve", "shinka"):
        return _check_blocks(rules.entry, original[rules.entry], files[rules.entry])
    return None


def check_files(files: Mapping[str, str], what: str, beside: Collection[str] = ()) -> str | None:
    """Why a run cannot be given these files, which are `what`, in a folder that has those `beside`."""
    if len(files) > MAX_SOLUTION_FILES:
        return f"{what} has {len(files):,} files; the limit is {MAX_SOLUTION_FILES}"
    size = sum(len(text.encode(errors="replace")) for text in files.values())
    if size > MAX_SOLUTION_BYTES:
        return f"{what} has {size:,} bytes; the limit is {MAX_SOLUTION_BYTES >> 20} MiB"
    for path, text in files.items():
        try:
            check_path(path)
        except ValueError as error:
            return str(error)
        if re.search("[\0\ud800-\udfff]", text):
            return f"{path} holds a zero byte or half of a surrogate pair; {what} is UTF-8 text"
    paths = {*files, *beside}
    for path in sorted(paths):
        if clash := next((str(up) for up in PurePosixPath(path).parents if str(up) in paths), None):
            return f"{clash} is both a file and the folder of {path}; rename one"
    return None


def _check_blocks(path: str, original: str, changed: str) -> str | None:
    kept, given = _fixed_lines(original), _fixed_lines(changed)
    if "START" not in kept or kept == given:
        return None
    if [kept.count(marker) for marker in ("START", "END")] != [given.count(m) for m in ("START", "END")]:
        return f"{path} must keep its EVOLVE-BLOCK-START and EVOLVE-BLOCK-END lines, and all outside them"
    line = next((new for old, new in zip(kept, given, strict=False) if old != new), "the end of the file")
    return f"{path} changed outside its EVOLVE-BLOCK, at {line.strip()[:120]!r}; change only what is inside"


def _fixed_lines(text: str) -> list[str]:
    """The markers and the lines outside them. Models rarely keep blank lines and trailing spaces."""
    lines, inside = [], False
    for line in text.removeprefix("\ufeff").splitlines():
        if marker := _MARKER.search(line):
            inside = marker[1] == "START"
            lines.append(marker[1])
        elif not inside and line.strip():
            lines.append(f" {line.rstrip()}")
    return lines


@lru_cache(maxsize=1024)
def _compile(pattern: str) -> PathSpec:  # type: ignore[type-arg]
    return PathSpec.from_lines("gitignore", [f"/{pattern}"])
