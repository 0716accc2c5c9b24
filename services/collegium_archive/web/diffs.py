"""Tells the lines of a unified diff apart."""

import re
from collections.abc import Iterable, Iterator

_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_NO_FILE = "/dev/null"
_UNSHOWN = ("diff --git ", "index ", "new file mode ", "deleted file mode ")


def marked(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each line to show, after its kind: file, hunk, added, removed or nothing.

    A removed `-- comment` looks just like a header. Only the counts at the top of its hunk say which it is.
    """
    old_left, new_left, old_name = 0, 0, ""
    for line in lines:
        if old_left > 0 or new_left > 0:
            sign = line[:1]
            old_left -= sign not in ("+", "\\")
            new_left -= sign not in ("-", "\\")
            yield {"+": "added", "-": "removed", "\\": "hunk"}.get(sign, ""), line
        elif hunk := _HUNK.match(line):
            old_left, new_left = (int(count or 1) for count in hunk.groups())
            yield "hunk", line
        elif line.startswith("--- "):
            old_name = line[4:]
        elif line.startswith("+++ "):
            yield "file", _title(old_name, line[4:])
        elif line and not line.startswith(_UNSHOWN):
            yield "hunk", line


def _title(old_name: str, new_name: str) -> str:
    if new_name == _NO_FILE:
        return f"{old_name.removeprefix('a/')} (deleted)"
    return new_name.removeprefix("b/") + " (new)" * (old_name == _NO_FILE)
