"""Writes the difference between two solutions as a patch that `git apply` takes."""

from collections.abc import Iterator
from difflib import unified_diff

from collegium.decisions.parts import Files, split_lines

_NO_FILE = "/dev/null"


def patch(baseline: Files, changed: Files) -> str:
    paths = [path for path in sorted({*baseline, *changed}) if baseline.get(path) != changed.get(path)]
    return "".join(line for path in paths for line in _of_file(path, baseline.get(path), changed.get(path)))


def _of_file(path: str, before: str | None, after: str | None) -> Iterator[str]:
    old_name, new_name = _quoted(f"a/{path}"), _quoted(f"b/{path}")
    yield f"diff --git {old_name} {new_name}\n"
    if before is None:
        old_name = _NO_FILE
        yield "new file mode 100644\n"
    if after is None:
        new_name = _NO_FILE
        yield "deleted file mode 100644\n"
    for line in unified_diff(split_lines(before or ""), split_lines(after or ""), old_name, new_name):
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _quoted(name: str) -> str:
    if not set(name) & set(' "\\'):
        return name
    escaped = name.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
