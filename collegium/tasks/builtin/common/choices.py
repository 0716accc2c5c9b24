"""Poses a multiple-choice question, and reads the letter that a reply chose."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

_LETTER = (
    r"[(*$\s]*([A-Z])(?![A-Za-z0-9'])"
    r"(?![)*$\s]*(?:or|and|,|/)[(*$\s]*[B-HJ]\b)"  # "A or B" is a hedge
    r"(?!(?<=[AI]) +(?!because|since)[a-z])"  # "A rare disease" and "I think" are prose
)
_FORMS = (
    rf"\\boxed\s*\{{(?:\s*\\[a-z]+\s*\{{)?{_LETTER}",
    rf"(?i:answer|option|choice)\W{{0,3}}(?:is\b:?|:){_LETTER}",
    r"\A[(*\s]*([A-Z])(?:[).:*][^\n]*)?\s*\Z",
)


def chosen(reply: str) -> str | None:
    for form in _FORMS:
        if letters := re.findall(form, reply[-2000:]):
            return str(letters[-1])
    return None


def examine(candidate: Any, question: str, options: Sequence[str], right: int) -> dict[str, Any]:
    lines = [f"{ascii_uppercase[index]}. {option.strip()}" for index, option in enumerate(options)]
    problem = "\n".join([question.strip(), "", *lines, "", "Answer with the letter of one option."])
    letter = chosen(str(candidate.solve(problem)))
    return {"score": float(letter == ascii_uppercase[right]), "answered": float(letter is not None)}
