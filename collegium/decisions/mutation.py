"""Perturbs the numbers in a solution."""

import io
import keyword
import math
import re
import tokenize
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, pairwise
from random import Random

STEPS = (0.02, 0.1, 0.4, 1.0, 2.0)
"""Each mutant takes one: the spread of the logarithm of the factor by which its numbers change."""
ANOTHER_NUMBER = 0.3
"""The chance that a mutant changes one more."""
FLOAT_WEIGHT = 4
"""How much likelier a float is to be chosen than a whole number, which is more often structure."""
_NUMBER = r"(?:\d+\.\d*|\.\d+|\d+)(?:[eE][-+]?\d+)?"
_COMMENT_OR_STRING = r"""//.*|#(?!define).*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_BLOCK = re.compile(r"EVOLVE-BLOCK-START.*?EVOLVE-BLOCK-END", re.DOTALL)


@dataclass(frozen=True)
class Mutant:
    files: dict[str, str]
    description: str


def mutate(files: Mapping[str, str], rng: Random) -> Mutant | None:
    """None for a solution with no numbers."""
    spots = [(path, span) for path in sorted(files) for span in _spans(path, files[path])]
    if not spots:
        return None
    weights = [1 if files[path][start:end].isdecimal() else FLOAT_WEIGHT for path, (start, end) in spots]
    count = 1
    while rng.random() < ANOTHER_NUMBER:
        count += 1
    step, changed, said = rng.choice(STEPS), dict(files), []
    # From the last to the first, so that a change of length moves none that is still to come.
    for path, (start, end) in sorted(set(rng.choices(spots, weights, k=count)), reverse=True):
        text = changed[path]
        new = _perturb(text[start:end], step, rng)
        changed[path] = text[:start] + new + text[end:]
        said.append(f"{_name(path, text[:start])} = {new} (was {text[start:end]})")
    return Mutant(changed, "; ".join(reversed(said)))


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
        elif not any(subscripts) and re.fullmatch(_NUMBER, token.string.replace("_", "")):
            start = starts[token.start[0] - 1] + token.start[1]
            yield start, start + len(token.string)


def _other_spans(text: str) -> Iterator[tuple[int, int]]:
    for match in re.finditer(rf"{_COMMENT_OR_STRING}|(?<![\w.])(?P<number>{_NUMBER})(?![\w.])", text):
        if match["number"]:
            yield match.span("number")


def _perturb(written: str, step: float, rng: Random) -> str:
    """A whole number stays whole, and any other stays a float, so that the code's types hold."""
    factor = math.exp(rng.gauss(0, step))
    if written.replace("_", "").isdecimal():
        old = int(written)
        new = max(1, round(min(old, 10**15) * factor))
        return str(new if new != old else old + rng.choice((-1, 1)))
    value = float(written) * factor or abs(rng.gauss(0, step / 10))
    return repr(float(f"{min(value, 1e300):.5g}"))


def _name(path: str, before: str) -> str:
    named = re.search(r"([A-Za-z_]\w*)[\"']?\s*(?::\s*\w+\s*=|[=:])\s*-?$", before.rpartition("\n")[2])
    line = before.count("\n") + 1
    return named[1] if named else f"{path} line {line}"
