"""Finds fields and prose in what a model wrote, however it decorated them."""

import re
from dataclasses import dataclass

from collegium_agent.errors import Useless


@dataclass(frozen=True)
class Reply:
    text: str
    was_cut: bool
    tokens: int


_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.MULTILINE | re.DOTALL)
MAX_PROSE = 12_000


def label(name: str) -> str:
    """Matches `Idea:`, `**Idea:**`, `## IDEA:` and `"idea":`."""
    return rf"(?im)^[ \t#*>\"{{\d.-]*{name}[ \t*\"]*(?:\([^)\n]*\))?[ \t*]*:[ \t*\"]*"


def field(text: str, name: str) -> str:
    """The rest of the line that begins with the name."""
    found = re.search(label(name) + r"\s*(.*)", text)
    return found[1].strip(' \t*",') if found else ""


def passage(text: str, name: str) -> str:
    """All that follows the name."""
    return "".join(re.split(label(name), text, maxsplit=1)[1:]).strip()


def without_code(text: str) -> str:
    return _FENCED.sub("", text).strip()


def words(reply: Reply) -> str:
    if not reply.text.strip():
        raise Useless("Your reply was empty.")
    return reply.text.strip()[:MAX_PROSE]


def prose(reply: Reply) -> str:
    """For a paper: without code, headings, tables and emphasis, and without a sentence that was cut off."""
    text = re.sub(r"(?m)^\s*(#+ .*|\|.*\||\*\*[^*\n]{1,40}\*\*:?)\s*$", "", without_code(words(reply)))
    text = re.sub(r"(?m)^\s*(?:[-*•]|\d+\.) +", "\n", text.replace("**", "").replace("`", ""))
    return (re.sub(r"(?s)(.*[.!?])\s.*", r"\1", text + " ") if reply.was_cut else text).strip()
