"""An answer as agents and candidates take it: its text clean, and apart from its thinking."""

from __future__ import annotations

import re
from contextlib import suppress

from collegium_model_apis.api import MALFORMED, Api, Json, Reply

_NAMES = "think|thinking|thought|thoughts|reasoning|reflection|scratchpad|seed:think"
_OPENING = re.compile(
    rf"<(?:{_NAMES})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>|<\|channel\|>analysis<\|message\|>",
    re.IGNORECASE,
)
_CLOSING = re.compile(
    rf"</(?:{_NAMES})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>|<\|channel\|>final<\|message\|>",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"^[ \t]*(`{3,})[^\n`]*\n.*?^[ \t]*\1[ \t]*$|^<{5,9} ?SEARCH.*?^>{5,9} ?REPLACE", re.MULTILINE | re.DOTALL
)
_QUOTES = ("`", '"', "'")


def read(api: Api, answer: Json, prompt: str = "") -> Reply:
    """Tags that `prompt` speaks of were asked for, and so stay in the text."""
    reply = api.reply(answer)
    text = reply.text.replace("\r\n", "\n").replace("\0", "").encode(errors="replace").decode()
    thought, text = split_thinking(text, prompt)
    with suppress(*MALFORMED):
        reply = reply._replace(thinking_tokens=api.usage(answer)["reasoning_tokens"])
    return reply._replace(text=text, thinking=reply.thinking + thought)


def split_thinking(text: str, prompt: str = "") -> tuple[str, str]:
    """Open models think in their text, between tags. The first tag may be in the template, and so missing."""
    thoughts = []
    while opening := _tag(_OPENING, text, prompt, begins_line=True):
        before, rest = text[: opening.start()], text[opening.end() :]
        # A fence that the model left open while it thought makes the closing tag look like code.
        closing = _tag(_CLOSING, rest, prompt) or _CLOSING.search(rest)
        thoughts.append(rest[: closing.start()] if closing else rest)
        text = before + (rest[closing.end() :].lstrip("\n") if closing else "")
    closing = _tag(_CLOSING, text, prompt)
    if closing and not _OPENING.search(text, 0, closing.start()):
        thoughts.append(text[: closing.start()])
        text = text[closing.end() :]
    return "\n".join(thoughts).strip(), text.strip() if thoughts else text


def _tag(pattern: re.Pattern[str], text: str, prompt: str, begins_line: bool = False) -> re.Match[str] | None:
    """The first that is meant as a tag, and not shown in code or quoted."""
    code = [block.span() for block in _CODE.finditer(text)] if pattern.search(text) else []
    for tag in pattern.finditer(text):
        line_so_far = text[text.rfind("\n", 0, tag.start()) + 1 : tag.start()]
        is_quoted = line_so_far.endswith(_QUOTES) and text.startswith(_QUOTES, tag.end())
        is_shown = is_quoted or any(start < tag.start() < end for start, end in code)
        is_asked_for = tag[0].replace("/", "") in prompt
        if not (is_shown or is_asked_for or (begins_line and line_so_far.strip())):
            return tag
    return None
