"""Finds the fenced blocks and the edits in a reply, and the file that each names."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from collegium_agent.errors import UnusableReply

_SEARCH = re.compile(r"^[ \t]*<{5,9} ?SEARCH", re.MULTILINE)
_DIVIDER = re.compile(r"^[ \t]*={5,9}[ \t]*$", re.MULTILINE)
_EDIT = re.compile(
    r"^[ \t]*<{5,9} ?SEARCH[^\n]*\n(?P<old>.*?)^[ \t]*={5,9}[ \t]*\n(?P<new>.*?)^[ \t]*>{5,9} ?REPLACE[^\n]*",
    re.MULTILINE | re.DOTALL,
)
_EDIT_WAS_HERE = "<<<<<<< SEARCH"
_OPENING_FENCE = re.compile(r"^(?P<indent>[ \t]*)(?P<fence>`{3,}|~{3,})(?P<info>[^\n`]*)$", re.MULTILINE)
_FENCE = re.compile(
    _OPENING_FENCE.pattern + r"\n(?P<code>.*?)^(?P=indent)(?P=fence)[`~]*[ \t]*$", re.MULTILINE | re.DOTALL
)
_DIFF = re.compile(
    r"\A\s*(diff --git |--- \S.*\n\+\+\+ |@@( |$)|\*\*\* (Begin Patch|Update File))", re.MULTILINE
)
_DIFF_FILE = re.compile(r"(?:\+\+\+ (?:b/)?|\*\*\* (?:Update|Add) File: )(\S+)")
_DIFF_NOISE = ("diff --git ", "index ", "new file mode", "\\ No newline", "*** Begin Patch", "*** End ")
_PATH = re.compile(r"[\w./-]*\w")
_TEST_FILE = re.compile(r"\W*(test_\w+|\w+_test|example\w*|demo)\.\w+\W*")
"""The name of a test or an example. Its block is skipped, unless the solution may have such a file."""
Namer = Callable[[str], str | None]


@dataclass(frozen=True)
class Block:
    position: int
    path: str | None
    language: str
    code: str
    lead: str
    """The prose since the last block."""


@dataclass(frozen=True)
class Replacement:
    path: str | None
    old: str
    new: str
    lead: str
    is_hunk: bool = False


def split(
    reply: str, files: Mapping[str, str], entry: str, may_write: Callable[[str], bool]
) -> tuple[list[Replacement], list[Block]]:
    name = partial(_named, files=files, may_write=may_write)
    replacements = _edits(reply, name, files)
    blocks = []
    end = 0
    rest = _with_fences(_EDIT.sub(_EDIT_WAS_HERE, reply))
    while fenced := _FENCE.search(rest, end):
        lead = rest[end : fenced.start()]
        code, end = _code(rest, fenced)
        if not code.strip() or _EDIT_WAS_HERE in code:
            continue
        language = re.split(r"[\s:]+", fenced["info"].strip().lower())[0]
        comment = re.match(r"(?:#|//) *(?:file(?:name)?: *)?\S+\n", code, re.IGNORECASE)
        caption = _last_line(lead)
        if _TEST_FILE.fullmatch(caption) and not may_write(_PATH.findall(caption)[-1]):
            continue
        path = name(fenced["info"]) or name(comment[0] if comment else "")
        path = path or _meant(name(lead), lead, code, files, entry)
        if _DIFF.match(code) or language in ("diff", "patch"):
            replacements += _hunks(code, path, lead, name)
        else:
            blocks.append(Block(fenced.start(), path, language, code, lead))
    if _OPENING_FENCE.search(rest, end):
        raise UnusableReply(
            "A fenced block in your reply is never closed. If a file itself holds ```, fence it with ````."
        )
    return replacements, blocks


def without_edits(reply: str) -> str:
    return _EDIT.sub("", reply)


def _with_fences(reply: str) -> str:
    """Puts fences around code that is marked with <file> tags or `*** Begin Patch`, as some models do."""
    reply = re.sub(
        r"""(?ms)^<file (?:name|path)=["']([^"'\n]+)["']>\n(?!```)(.*?)^</file>""", r"\1\n````\n\2````", reply
    )
    return re.sub(r"(?ms)\A([^`]*?)^(\*\*\* Begin Patch$.*?^\*\*\* End Patch)$", r"\1````\n\2\n````", reply)


def _code(text: str, fenced: re.Match[str]) -> tuple[str, int]:
    """A block's code, and where it ends. A fence inside one of Python's long strings does not end it."""
    indent, begins = fenced["indent"], fenced.start("code")
    closings = re.compile(rf"(?m)^{indent}{fenced['fence']}[`~]*[ \t]*$").finditer(text, fenced.end("code"))
    ends = [(fenced.end("code"), fenced.end())]
    for closing in closings:
        if not any(text.count(quotes, begins, closing.start()) % 2 for quotes in ('"""', "'''")):
            ends.append(closing.span())
            break
    may_be_python = not fenced["info"] or fenced["info"].lower().startswith("py")
    code_end, end = ends[-1] if may_be_python else ends[0]
    return re.sub(rf"(?m)^{indent}", "", text[begins:code_end]), end


def _meant(named: str | None, lead: str, code: str, files: Mapping[str, str], entry: str) -> str | None:
    """A sentence may name a file in passing. Then the code belongs to the one that it is most like."""
    line = _last_line(lead)
    if named not in files or len(_PATH.findall(line.replace("(whole file)", ""))) <= 2:
        return named
    assert named
    lines = {one.strip() for one in code.splitlines()} - {""}
    rivals = [named, *(path for path in files if path == entry or path.rpartition("/")[2] in line)]
    return max(rivals, key=lambda path: len(lines & {one.strip() for one in files[path].splitlines()}))


def _edits(reply: str, name: Namer, files: Mapping[str, str]) -> list[Replacement]:
    found = list(_EDIT.finditer(reply))
    if len(found) < len(_SEARCH.findall(reply)):
        raise UnusableReply("An edit lacks its ======= line or its >>>>>>> REPLACE line.")
    edits = []
    path = None
    end = 0
    for edit in found:
        if _DIVIDER.search(edit["new"]):
            raise UnusableReply(
                "An edit has two ======= lines, so it is not clear where its SEARCH part ends."
            )
        lead, end = reply[end : edit.start()], edit.end()
        # Edits that follow each other with no words between are of one file.
        if _OPENING_FENCE.sub("", lead).strip():
            path = _meant(name(lead), lead, edit["old"], files, next(iter(files)))
        edits.append(Replacement(path, edit["old"], edit["new"], lead))
    return edits


def _hunks(diff: str, path: str | None, lead: str, name: Namer) -> list[Replacement]:
    """A diff's hunks as search-and-replace edits, since a model's line numbers are rarely right."""
    hunks: list[tuple[str | None, list[str]]] = [(path, [])]
    lines = diff.rstrip("\n").split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if header := _DIFF_FILE.match(line):
            path = name(header[1])
            if header[1] == "/dev/null":
                raise UnusableReply("A diff cannot remove a file. Leave it in place.")
        if header or line.startswith("@@"):
            hunks.append((path, []))
        elif line.startswith(_DIFF_NOISE) or (line.startswith("--- ") and following.startswith("+++ ")):
            continue
        elif line[:1] in ("", " ", "+", "-"):
            hunks[-1][1].append(line)
        else:
            raise UnusableReply(f"In your diff, `{line[:80]}` does not begin with a space, + or -.")

    def side(hunk: list[str], left_out: str) -> str:
        return "".join(f"{line[1:]}\n" for line in hunk if line[:1] != left_out)

    replacements: list[Replacement] = []
    for hunk_path, hunk in hunks:
        old = side(hunk, left_out="+")
        new = side(hunk, left_out="-")
        if old != new:
            own_lead = "" if replacements else lead
            replacements.append(Replacement(hunk_path, old, new, own_lead, is_hunk=True))
    return replacements


def _last_line(before: str) -> str:
    """The last line of prose before a block, not counting the block's opening fence."""
    without_fence = re.sub(r"(?:\n|\A)[ \t]*(?:`{3,}|~{3,})\w*\s*\Z", "", before)
    return without_fence.rstrip().rpartition("\n")[2]


def _named(before: str, files: Mapping[str, str], may_write: Callable[[str], bool]) -> str | None:
    """The file that the last line of text names."""
    words: list[str] = [word.removeprefix("./") for word in _PATH.findall(_last_line(before))]
    for word in reversed(words):
        known = [word] if word in files else [path for path in files if path.endswith(f"/{word}")]
        if len(known) == 1:
            return known[0]
    # Only a line that is nothing but a name can make a new file.
    if 0 < len(words) <= 2 and re.search(r"\w\.[a-zA-Z]\w{0,4}$", words[-1]):
        if may_write(words[-1]):
            return words[-1]
        if len(files) > 1:
            raise UnusableReply(f"{words[-1]} is not part of the solution, so you may not change it.")
    return None
