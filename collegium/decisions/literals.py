"""Finds the numbers that are written in a solution, and names them."""

import io
import keyword
import re
import tokenize
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise

_NUMBER = 0.3
"""The chance that a mutant changes one more."""
FLOAT_WEIGHT = 4
"""How much likelier a float is to be chosen than a whole number, which is more often structure."""
NAME_REACH = 100
"""How many characters before a number its name may begin."""
NUMBER = r"(?:\d+\.\d*|\.\d+|\d+)(?:[eE][-+]?\d+)?"
_COMMENT_OR_STRING = r"""//.*|#(?!define).*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_ASSIGNED = re.compile(r"\b([A-Za-z_]\w*)[\"']?\s*(?::\s*\w+\s*=|[=:])\s*-?$")
_BLOCK = re.compile(r"EVOLVE-BLOCK-START.*?EVOLVE-BLOCK-END", re.DOTALL)


@dataclass(frozen=True)
class WrittenNumber:
    name: str
    """No other in the solution has it, and it stays when values change."""
    path: str
    start: int
    text: str

    @property
    def is_whole(self) -> bool:
        return self.text.replace("_", "").isdecimal()


def written_numbers(files: Mapping[str, str]) -> list[WrittenNumber]:
    """Those that may be settings: none in a comment, a string, an index or outside an EVOLVE-BLOCK."""
    found = []
    seen: Counter[str] = Counter()
    for path, text in sorted(files.items()):
        line_ends = [end.start() for end in re.finditer("\n", text)]
        for start, end in _spans(path, text):
            assigned = _ASSIGNED.search(text[max(0, start - NAME_REACH) : start].rpartition("\n")[2])
            name = assigned[1] if assigned else f"{path} line {bisect(line_ends, start) + 1}"
            seen[name] += 1
            unique = name if seen[name] == 1 else f"{name} #{seen[name]}"
            found.append(WrittenNumber(unique, path, start, text[start:end]))
    return found


def _spans(path: str, text: str) -> list[tuple[int, int]]:
    if path.endswith((".md", ".txt", ".rst")):
        return []
    spans = list(_python_spans(text) if path.endswith(".py") else _other_spans(text))
    blocks = [block.span() for block in _BLOCK.finditer(text)] or [(0, len(text))]
    return [span for span in spans if any(start <= span[0] < end for start, end in blocks)]


def _python_spans(text: str) -> Iterator[tuple[int, int]]:
    starts = [0, *accumulate(map(len, io.StringIO(text).readlines()))]
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except (tokenize.TokenError, SyntaxError):
        return
    # An index is structure, not a setting. This says of each open bracket whether it begins a subscript.
    subscripts: list[bool] = []
    for before, token in pairwise(tokens):
        if token.type == tokenize.OP and token.string in "([{":
            is_name = before.type == tokenize.NAME and not keyword.iskeyword(before.string)
            subscripts.append(token.string == "[" and (is_name or before.string in (")", "]")))
        elif token.type == tokenize.OP and token.string in ")]}":
            del subscripts[-1:]
        elif not any(subscripts) and re.fullmatch(NUMBER, token.string.replace("_", "")):
            start = starts[token.start[0] - 1] + token.start[1]
            yield start, start + len(token.string)


def _other_spans(text: str) -> Iterator[tuple[int, int]]:
    for match in re.finditer(rf"{_COMMENT_OR_STRING}|(?<![\w.])(?P<number>{NUMBER})(?![\w.])", text):
        if match["number"]:
            yield match.span("number")
