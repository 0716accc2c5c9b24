"""Cuts a text into passages of about one sentence. It needs no model.

A sentence that is embedded together with its neighbours is hard to find: the vector stands for all of them.
"""

import re
from math import ceil
from textwrap import wrap

SHORTEST, LONGEST = 30, 320
"""In characters. A heading or a stray line is joined to what follows, and a table is cut into pieces."""
_PLOT = re.compile(r"(?m)^!\[.*\]\(plot\.png\)$")
"""The line of a lab's paper that shows its plot, which is the same in all."""
_BOUNDARY = re.compile(
    r"""
    (?<=[.!?]) (?<!\bal\.) (?<!\be\.g\.) (?<!\bi\.e\.) (?<!\bvs\.) (?<!\bFig\.) (?<!\bEq\.) \s+ (?![a-z])
    | (?<=[\u3002\uff01\uff1f])
    | \n \s*? \n
    """,
    re.VERBOSE,
)


def split(text: str) -> list[str]:
    """In the text's order. A passage that comes again, such as a running head, is given once."""
    passages: list[str] = []
    for sentence in _BOUNDARY.split(_PLOT.sub("", text)):
        for piece in _pieces(" ".join(sentence.split())):
            if passages and len(passages[-1]) < SHORTEST:
                passages[-1] += f" {piece}"
            else:
                passages.append(piece)
    return list(dict.fromkeys(passages))


def _pieces(sentence: str) -> list[str]:
    if len(sentence) <= LONGEST:
        return [sentence] if sentence else []
    even_length = len(sentence) // ceil(len(sentence) / LONGEST)
    # With a little slack, the last piece is not a few words that were left over.
    return wrap(sentence, min(LONGEST, even_length + SHORTEST))
