"""What a strategy may ask of any workflow besides experiments: a verification, or something written."""

import re
from collections.abc import Callable

from collegium.api.agents import Brief, Writing
from collegium.api.record import ORDERS, PROPOSAL, Note
from collegium.clipping import beginning
from collegium_agent import replies
from collegium_agent.context import AgentContext
from collegium_agent.errors import GiveUp, UnusableReply

MAX_TEXT = 3000


def verify(agent: AgentContext, brief: Brief) -> None:
    assert brief.base
    agent.archive.verify(agent.uid, brief.base.commit)


def write(agent: AgentContext, brief: Brief) -> None:
    assert brief.write and brief.base
    conversation = agent.conversation(brief.write, brief)
    try:
        text = beginning(conversation.ask("researcher", brief.write, replies.words), MAX_TEXT)
    except UnusableReply as unusable:
        message = f"{conversation.model} wrote no {brief.write}. {unusable.advice} It was told: {unusable}"
        raise GiveUp("UselessReplies", message) from None
    make_note = _NOTES[brief.write]
    agent.archive.note(agent.uid, make_note(text, brief.parents_of_note))


def _hypothesis(text: str, parents: list[str]) -> Note:
    without_label = re.sub(replies.label("hypothesis"), "", text, count=1)
    return Note(kind="hypothesis", parents=parents, text=without_label or text)


def _proposal(text: str, parents: list[str]) -> Note:
    words = re.findall(r"[a-z0-9]+", replies.field(text, "direction").lower())
    direction = "-".join(words[:4])[:40]
    return Note(
        kind="wip",
        parents=parents,
        text=replies.passage(text, "proposal") or text,
        tags=[PROPOSAL, direction or "other"],
    )


def _critique(text: str, parents: list[str]) -> Note:
    """Only a clear rejection stops a proposal."""
    verdict = replies.field(text, "verdict") or text
    rejects = verdict.lower().lstrip(" *#").startswith("reject")
    return Note(kind="critique", parents=parents, text=text, judgement="Reject" if rejects else "Accept")


def _orders(text: str, parents: list[str]) -> Note:
    """Each item of a list is one order. A reply with no list is a single order."""
    items = re.findall(r"(?m)^[ \t*#]*(?:\d+[.)]|[-•]) +(.+)", text)
    lines = items or [" ".join(text.split())]
    listed = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, start=1))
    return Note(kind="wip", parents=parents, text=listed, tags=[ORDERS])


_NOTES: dict[Writing, Callable[[str, list[str]], Note]] = {
    "hypothesis": _hypothesis,
    "proposal": _proposal,
    "critique": _critique,
    "orders": _orders,
}
