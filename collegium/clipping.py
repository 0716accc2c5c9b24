"""Shortens a text for a model to read."""

import re

_MARK = "[… {:,} characters left out …]"


def clip(text: str, characters: int) -> str:
    """Keeps the beginning and the end, in whole lines where it can and else in whole words."""
    mark = len(_MARK.format(len(text)))
    if len(text) <= max(characters, mark):
        return text
    room = max(0, characters - mark - 2)
    head = beginning(text, room * 2 // 3)
    tail = beginning(text[::-1], room - len(head))[::-1]
    gap = "\n" if text[len(head)] == "\n" else " "
    return gap.join(filter(None, (head, _MARK.format(len(text) - len(head) - len(tail)), tail)))


def beginning(text: str, characters: int) -> str:
    """At most so many characters. Only a word that fills half of the room is cut."""
    if len(text) <= characters:
        return text
    for gap in (r"\n", r"\s", r"\W"):
        ends = [found.start() for found in re.compile(gap).finditer(text, characters // 2, characters + 1)]
        if ends:
            return text[: ends[-1]]
    return text[:characters]
