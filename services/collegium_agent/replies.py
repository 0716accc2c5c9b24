"""Finds fields and prose in what a model wrote, however it decorated them."""

import re

from collegium.clipping import beginning
from collegium_agent.errors import UnusableReply

_FENCED = re.compile(r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)", re.MULTILINE | re.DOTALL)
_HEADING_OR_TABLE_ROW = re.compile(r"(?m)^\s*(#+ .*|\|.*\||\*\*[^*\n]{1,40}\*\*:?)\s*$")
_LIST_MARKER = re.compile(r"(?m)^\s*(?:[-*•]|\d+\.) +")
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
    found = re.search(label(name), text)
    return text[found.end() :].strip() if found else ""


def without_code(text: str) -> str:
    return _FENCED.sub("", text).strip()


def words(reply: str) -> str:
    if not reply.strip():
        raise UnusableReply("Your reply was empty.")
    return beginning(reply.strip(), MAX_PROSE)


def prose(reply: str) -> str:
    """For a paper: without code, headings, tables and emphasis."""
    text = without_code(words(reply))
    text = _HEADING_OR_TABLE_ROW.sub("", text)
    text = text.replace("**", "").replace("`", "")
    return _LIST_MARKER.sub("\n", text).strip()
