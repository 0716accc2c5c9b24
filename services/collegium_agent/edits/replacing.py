"""Applies one search-and-replace edit, where it fits in exactly one place."""

import re
from textwrap import dedent, indent

from collegium_agent.edits.pieces import Replacement
from collegium_agent.edits.whole_files import elision
from collegium_agent.errors import UnusableReply

# So that `x = 1` is found neither in `max = 1` nor in `x = 10`, `x = 1.5` or `x = 1e-3`.
_TOKEN_BEGINS, _TOKEN_ENDS = r"(?<!\w)(?!(?<=\.)\d)", r"(?!\w|\.\d)"


def replace(files: dict[str, str], edit: Replacement) -> str:
    """Changes `files`, and gives the path that it changed."""
    if not edit.old.strip():
        return _add(files, edit)
    path, match = _find(files, edit)
    text, new = files[path], edit.new.removesuffix("\n")
    if left_out := elision(edit.old, new):
        raise UnusableReply(
            f"An edit leaves code out, at `{left_out}`. Write out all that replaces the SEARCH text."
        )
    if "margin" in match.groupdict():
        new = _moved(new, _margin(edit.old), match["margin"])
    if "\r\n" in text:
        new = new.replace("\n", "\r\n")
    before, after = text[: match.start()], text[match.end() :]
    if not edit.new and before[-1:] in ("", "\n"):
        after = re.sub(r"\A\r?\n", "", after)
    files[path] = before + new + after
    return path


def _add(files: dict[str, str], edit: Replacement) -> str:
    if edit.path is None:
        raise UnusableReply("An edit with an empty SEARCH part must have its file's name on the line above.")
    text = files.get(edit.path, "")
    if text and edit.is_hunk:
        raise UnusableReply("A hunk of your diff has no unchanged lines, so it is not clear where it goes.")
    if text and not text.endswith("\n"):
        text += "\n"
    files[edit.path] = text + edit.new
    return edit.path


def _find(files: dict[str, str], edit: Replacement) -> tuple[str, re.Match[str]]:
    quoted = edit.old.strip().partition("\n")[0][:80]
    for pattern in _patterns(edit):
        paths = [edit.path] if edit.path else list(files)
        found = [(path, match) for path in paths for match in _every_match(pattern, files.get(path, ""))]
        if len(found) > 1:
            raise UnusableReply(
                f"The text that begins `{quoted}` occurs {len(found)} times. Add lines around it."
            )
        if found:
            return found[0]
    raise UnusableReply(
        f"The text that begins `{quoted}` is not in {edit.path or 'any file'}. Copy whole lines, exactly."
    )


def _every_match(pattern: str, text: str) -> list[re.Match[str]]:
    """Unlike `re.finditer`, this also finds matches that overlap."""
    compiled = re.compile(pattern, re.MULTILINE)
    found = []
    start = 0
    while match := compiled.search(text, start):
        found.append(match)
        start = match.start() + 1
    return found


def _patterns(edit: Replacement) -> list[str]:
    """Patterns for the SEARCH text, the strictest first: whole lines, re-indented lines, part of a line.

    All ignore trailing blanks and the kind of line break, which models do not copy reliably.
    """
    old = edit.old.removesuffix("\n")

    def joined(lines: list[str]) -> str:
        return r"[ \t]*\r?\n".join(lines)

    exact = joined([re.escape(line.rstrip()) for line in old.split("\n")])
    shifted = []
    margin = r"(?P<margin>[ \t]*)"
    for line in dedent(old).split("\n"):
        if line.strip():
            shifted.append(margin + re.escape(line.rstrip()))
            margin = "(?P=margin)"  # Later lines must have the margin of the first.
        else:
            shifted.append("")
    patterns = [rf"^{exact}[ \t]*(?=\r?$)", rf"^{joined(shifted)}[ \t]*(?=\r?$)"]
    if not edit.is_hunk and "\n" not in old and "\n" not in edit.new.removesuffix("\n"):
        if re.match(r"\w", old):
            begins = _TOKEN_BEGINS
        elif old[0].isspace():
            begins = r"(?<![ \t])"
        else:
            begins = ""
        ends = _TOKEN_ENDS if re.search(r"[\w.]$", old.rstrip()) else ""
        patterns.append(begins + exact + ends)
    return patterns


def _margin(code: str) -> str:
    margins = [line[: len(line) - len(line.lstrip())] for line in code.split("\n") if line.strip()]
    return min(margins, key=len, default="")


def _moved(new: str, written: str, actual: str) -> str:
    """Re-indents a replacement from the margin that the model wrote to the one that the file has."""
    lines = new.split("\n")
    if new.strip() and _margin(new) != written:
        raise UnusableReply("An edit is not indented as the file is. Copy the lines with their indentation.")
    return indent("\n".join(line.removeprefix(written) for line in lines), actual)
