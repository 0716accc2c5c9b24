"""Reads the code in a reply: whole files in fenced blocks, or search-and-replace edits."""

import re
from collections.abc import Callable, Mapping
from pathlib import PurePosixPath
from textwrap import dedent

from collegium_agent.errors import Useless

_EDIT = re.compile(
    r"^[ \t]*<{5,9} ?SEARCH[^\n]*\n(?P<old>.*?)^[ \t]*={5,9}[ \t]*\n(?P<new>.*?)^[ \t]*>{5,9} ?REPLACE",
    re.MULTILINE | re.DOTALL,
)
_FENCE = re.compile(
    r"^(?P<indent>[ \t]*)(?P<fence>`{3,}|~{3,})(?P<info>[^\n`]*)\n"
    r"(?P<code>.*?)^(?P=indent)(?P=fence)[`~]*[ \t]*$",
    re.MULTILINE | re.DOTALL,
)
_PATH = re.compile(r"[\w./-]*\w")
_NOT_SOURCE = {"text", "txt", "output", "console", "bash", "sh", "shell", "json", "yaml", "diff", "markdown"}


def apply(
    reply: str, files: Mapping[str, str], entry: str, may_write: Callable[[str], bool]
) -> dict[str, str]:
    """The files after the reply's changes. Code that names no file is `entry`'s."""
    changed = dict(files)
    if re.search(r"(?m)^[ \t]*<{5,9} ?SEARCH", reply):
        edits = list(_EDIT.finditer(reply))
        if len(edits) < len(re.findall(r"(?m)^[ \t]*<{5,9} ?SEARCH", reply)):
            raise Useless("An edit lacks its ======= line or its >>>>>>> REPLACE line.")
        path, end = None, 0
        for edit in edits:
            # Edits that follow each other with no words between are of one file.
            if between := reply[end : edit.start()].strip():
                path = _named(between, files, may_write)
            _replace(changed, path, edit["old"], edit["new"])
            end = edit.end()
        reply = _EDIT.sub("<<<<<<< SEARCH", reply)
        return changed | _whole_files(reply, files, None, may_write)
    written = _whole_files(reply, files, entry, may_write)
    if not written:
        raise Useless(
            "Your reply has no code. Give a whole file in a fenced block, or search-and-replace edits."
        )
    return changed | written


def _whole_files(
    reply: str, files: Mapping[str, str], entry: str | None, may_write: Callable[[str], bool]
) -> dict[str, str]:
    written: dict[str, str] = {}
    unnamed = []
    for block in _FENCE.finditer(reply):
        code = dedent(block["code"]) if block["indent"] else block["code"]
        if not code.strip() or "<<<<<<< SEARCH" in code:
            continue
        language = next(iter(block["info"].lower().split()), "")
        comment = re.match(r"(?:#|//) *(?:file(?:name)?: *)?\S+\n", code, re.IGNORECASE)
        hints = (block["info"], comment[0] if comment else "", reply[: block.start()])
        path = next(filter(None, (_named(hint, files, may_write) for hint in hints)), None)
        suffix = PurePosixPath(path or entry or "").suffix.lstrip(".")
        if language in _NOT_SOURCE and suffix not in (language, "sh", "yml", "yaml", "md", "txt"):
            continue
        if path is None:
            unnamed.append(code)
        elif len(code) > len(written.get(path, "")):
            written[path] = code
    if unnamed and entry and not written:
        written[entry] = max(unnamed, key=len)
    return written


def _named(before: str, files: Mapping[str, str], may_write: Callable[[str], bool]) -> str | None:
    """The file that the last line of text names, leaving aside an opening fence."""
    line = re.sub(r"(?:\n|\A)[ \t]*(?:`{3,}|~{3,})\w*\s*\Z", "", before).rstrip().rpartition("\n")[2]
    words: list[str] = [word.removeprefix("./") for word in _PATH.findall(line)]
    for word in reversed(words):
        known = [word] if word in files else [path for path in files if path.endswith(f"/{word}")]
        if len(known) == 1:
            return known[0]
    # Only a line that is nothing but a name can make a new file.
    if 0 < len(words) <= 2 and re.search(r"\w\.[a-zA-Z]\w{0,4}$", words[-1]):
        if may_write(words[-1]):
            return words[-1]
        if len(files) > 1:
            raise Useless(f"{words[-1]} is not part of the solution, so you may not change it.")
    return None


def _replace(files: dict[str, str], path: str | None, old: str, new: str) -> None:
    if not old.strip():
        if path is None:
            raise Useless("An edit with an empty SEARCH part must have its file's name on the line above.")
        files[path] = files.get(path, "") + new
        return
    # Trailing blanks and the kind of line break are beneath a model's notice.
    lines = (re.escape(line.rstrip()) + r"[ \t]*" for line in old.removesuffix("\n").split("\n"))
    pattern = r"\r?\n".join(lines)
    for attempt in (rf"(?m)^{pattern}(?=\r?$)", pattern):
        found = [
            (name, m)
            for name in ([path] if path else files)
            for m in re.finditer(attempt, files.get(name, ""))
        ]
        if found:
            break
    quoted = old.strip().partition("\n")[0][:80]
    if not found:
        raise Useless(
            f"The SEARCH text that begins `{quoted}` is not in {path or 'any file'}. Copy it exactly."
        )
    if len(found) > 1:
        raise Useless(
            f"The SEARCH text that begins `{quoted}` occurs {len(found)} times. Add lines around it."
        )
    name, match = found[0]
    text, replacement = files[name], new.removesuffix("\n")
    if "\r\n" in text:
        replacement = replacement.replace("\n", "\r\n")
    files[name] = text[: match.start()] + replacement + text[match.end() :]
