"""Divides the change from one solution to another into parts, and applies any choice of them."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

from collegium.decisions.fingerprint import fingerprint

MOST_PARTS = 40
"""Each part takes a run or more, so beyond this many the largest hunks are left whole."""
_MOST_LINES_DIVIDED = 120
_LEAST_LIKENESS = 0.6
_NAME = re.compile(r"[A-Za-z_]\w*")
_NUMBER = re.compile(r"(?<![\w.])-?\d[\d._]*(e[-+]?\d+)?")
_ASSIGNED = re.compile(r"""\s*([\w.\-"']+)\s*[=:]\s*\S""")

Files = Mapping[str, str]
PartKind = Literal["lines", "added", "deleted", "endings"]


@dataclass(frozen=True)
class Part:
    kind: PartKind
    """Some lines of a file, a whole file that was added or deleted, or all of a file's line endings."""
    path: str
    start: int = 0
    """How many of the baseline's lines come before it."""
    line: int = 1
    """Where it is in the changed file, from 1."""
    old: tuple[str, ...] = ()
    new: tuple[str, ...] = ()
    """For line endings: the new ending."""

    @property
    def size(self) -> int:
        return len(self.old) + len(self.new)


def split_lines(text: str) -> list[str]:
    """As Git does: only a line feed ends a line."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def divide(baseline: Files, changed: Files) -> list[Part]:
    """Applying all of them to `baseline` gives `changed`."""
    hunks: list[list[Part]] = []
    for path in sorted({*baseline, *changed}):
        if path not in baseline:
            hunks.append([Part("added", path, new=tuple(split_lines(changed[path])))])
        elif path not in changed:
            hunks.append([Part("deleted", path, old=tuple(split_lines(baseline[path])))])
        elif baseline[path] != changed[path]:
            hunks += _hunks(path, baseline[path], changed[path])
    while sum(map(len, hunks)) > MOST_PARTS and len(largest := max(hunks, key=len)) > 1:
        largest[:] = [_joined(largest)]
    return [part for hunk in hunks for part in hunk if part.kind != "lines" or part.old != part.new]


def apply(baseline: Files, parts: Sequence[Part], chosen: Collection[int]) -> dict[str, str]:
    """The baseline with the parts at these indices."""
    files = dict(baseline)
    by_path: defaultdict[str, list[Part]] = defaultdict(list)
    for index in sorted(chosen):
        by_path[parts[index].path].append(parts[index])
    for path, own in by_path.items():
        if own[0].kind == "deleted":
            del files[path]
        elif own[0].kind == "added":
            files[path] = "".join(own[0].new)
        else:
            files[path] = _edited(baseline[path], own)
    return files


def cosmetic(baseline: Files, parts: Sequence[Part]) -> set[int]:
    """The parts that can all be undone with no change to what the code does: comments and layout."""
    found: set[int] = set()
    for path in dict.fromkeys(part.path for part in parts):
        own = {index for index, part in enumerate(parts) if part.path == path}
        before = {path: baseline[path]} if path in baseline else {}
        whole = fingerprint(apply(before, parts, own))
        for index in sorted(own):
            if fingerprint(apply(before, parts, own - found - {index})) == whole:
                found.add(index)
    return found


def linked(parts: Sequence[Part]) -> list[frozenset[int]]:
    """Groups of parts that bring in or take out the same name, as those of a renaming do."""
    users: defaultdict[str, set[int]] = defaultdict(set)
    for index, part in enumerate(parts):
        old_names, new_names = (set(_NAME.findall("".join(lines))) for lines in (part.old, part.new))
        for name in sorted(old_names ^ new_names):
            users[name].add(index)
    return list(dict.fromkeys(frozenset(group) for group in users.values() if len(group) > 1))


def _edited(text: str, parts: Sequence[Part]) -> str:
    lines = split_lines(text)
    for part in reversed(parts):
        if part.kind == "lines":
            lines[part.start : part.start + len(part.old)] = part.new
    # A last line without an ending may no longer be the last.
    ending = _ending(text) or "\n"
    closed = [line if line.endswith("\n") else line + ending for line in lines[:-1]]
    edited = "".join(closed + lines[-1:])
    if parts and parts[-1].kind == "endings":
        return edited.replace(ending, parts[-1].new[0])
    return edited


def _ending(text: str) -> str | None:
    """The one with which all of its lines end."""
    endings = set(re.findall(r"\r?\n", text))
    return endings.pop() if len(endings) == 1 else None


def _hunks(path: str, before: str, after: str) -> list[list[Part]]:
    """Each run of changed lines, as its parts."""
    old_ending, new_ending = _ending(before), _ending(after)
    conversion = []
    if old_ending and new_ending and old_ending != new_ending:
        # Or else every line would differ, and a change among them could not be told apart.
        after = after.replace(new_ending, old_ending)
        conversion = [[Part("endings", path, new=(new_ending,))]]
    old, new = split_lines(before), split_lines(after)
    # Without its heuristic, the matcher takes quadratic time on a long file.
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > 2000)
    whole = [
        Part("lines", path, start, line + 1, tuple(old[start:stop]), tuple(new[line:end]))
        for tag, start, stop, line, end in matcher.get_opcodes()
        if tag != "equal"
    ]
    if len(whole) >= MOST_PARTS:
        return [[hunk] for hunk in whole] + conversion
    hunks = [list(_pieces(hunk)) for hunk in whole]
    if path.endswith(".py") and _parses(after):
        hunks = [_joined_until_they_parse(pieces, after) for pieces in hunks]
    return hunks + conversion


def _pieces(hunk: Part) -> Iterator[Part]:
    """A line that was edited is a piece, and so is each statement that was added or removed."""
    if max(len(hunk.old), len(hunk.new)) > _MOST_LINES_DIVIDED:
        yield hunk
        return
    corners = [(0, 0)]
    for old_at, new_at in _edited_lines(hunk.old, hunk.new):
        corners += _cuts_between(hunk, corners[-1], (old_at, new_at))
        corners += [(old_at, new_at), (old_at + 1, new_at + 1)]
    end = (len(hunk.old), len(hunk.new))
    corners += [*_cuts_between(hunk, corners[-1], end), end]
    for (old_from, new_from), (old_to, new_to) in pairwise(corners):
        old, new = hunk.old[old_from:old_to], hunk.new[new_from:new_to]
        if old or new:
            yield replace(hunk, start=hunk.start + old_from, line=hunk.line + new_from, old=old, new=new)


def _cuts_between(hunk: Part, first: tuple[int, int], last: tuple[int, int]) -> list[tuple[int, int]]:
    """Where to divide lines that resemble none on the other side. A rewritten passage stays whole."""
    old_cuts = [first[0] + at for at in _statement_starts(hunk.old[first[0] : last[0]])]
    new_cuts = [first[1] + at for at in _statement_starts(hunk.new[first[1] : last[1]])]
    if first[0] == last[0]:
        return [(first[0], at) for at in new_cuts]
    if first[1] == last[1]:
        return [(at, first[1]) for at in old_cuts]
    return list(zip(old_cuts, new_cuts, strict=True)) if len(old_cuts) == len(new_cuts) else []


def _statement_starts(lines: Sequence[str]) -> list[int]:
    """Those after the first, judged by indentation and brackets, which serves for most languages."""
    starts, depth, margin = [], 0, None
    for at, line in enumerate(lines):
        code = line.strip()
        if not code:
            continue
        indentation = len(line) - len(line.lstrip())
        goes_on = depth > 0 or re.match(r"[{})\]]|(else|elif|except|finally|fi|done|end)\b", code)
        if margin is None:
            margin = indentation
        elif indentation <= margin and not goes_on:
            starts.append(at)
            margin = indentation
        depth += sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
    return starts


def _edited_lines(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of an old line and the new one that it became: in order, and as alike as can be."""
    best: dict[tuple[int, int], tuple[float, tuple[tuple[int, int], ...]]] = {}
    nothing = (0.0, ())
    for old_at, old_line in enumerate(old):
        for new_at, new_line in enumerate(new):
            choices = [best.get((old_at - 1, new_at), nothing), best.get((old_at, new_at - 1), nothing)]
            if (likeness := _likeness(old_line, new_line)) >= _LEAST_LIKENESS:
                total, pairs = best.get((old_at - 1, new_at - 1), nothing)
                choices.append((total + likeness, (*pairs, (old_at, new_at))))
            best[old_at, new_at] = max(choices, key=lambda choice: choice[0])
    return list(best.get((len(old) - 1, len(new) - 1), nothing)[1])


def _likeness(old: str, new: str) -> float:
    """Above 1 for lines that set the same name, and 0 for lines that set different ones."""
    old_words, new_words = (re.findall(r"\w+|\S", _NUMBER.sub("0", line[:300])) for line in (old, new))
    if not old_words or not new_words:
        return 0
    likeness = SequenceMatcher(None, old_words, new_words).ratio()
    old_name, new_name = _ASSIGNED.match(old), _ASSIGNED.match(new)
    if old_name and new_name:
        return 1 + likeness if old_name[1] == new_name[1] else 0
    return likeness


def _joined_until_they_parse(pieces: Sequence[Part], after: str) -> list[Part]:
    """Pieces of one Python statement, such as a new `if` and the lines indented under it, are one part."""
    lines = split_lines(after)

    def can_be_undone(part: Part) -> bool:
        undone = [*lines[: part.line - 1], *part.old, *lines[part.line - 1 + len(part.new) :]]
        return _parses("\n".join(line.rstrip("\r\n") for line in undone))

    parts: list[Part] = []
    at = 0
    while at < len(pieces):
        ends = range(at + 1, min(len(pieces), at + MOST_PARTS) + 1)
        end = next((end for end in ends if can_be_undone(_joined(pieces[at:end]))), None)
        if end is None and parts and can_be_undone(with_last := _joined([parts[-1], pieces[at]])):
            parts[-1] = with_last
        else:
            parts.append(_joined(pieces[at : end or at + 1]))
        at = end or at + 1
    return parts


def _joined(neighbours: Sequence[Part]) -> Part:
    old = tuple(line for part in neighbours for line in part.old)
    new = tuple(line for part in neighbours for line in part.new)
    return replace(neighbours[0], old=old, new=new)


def _parses(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(code.removeprefix("\ufeff"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
