"""Has an episode worked through: by the lab's harness if it has one, and else by the built-in loop."""

import logging
from collections.abc import Callable
from typing import Any, TypeVar

from collegium_agent import replies
from collegium_agent.episodes.episode import Episode
from collegium_agent.episodes.loop import Loop, ToolsRefused

T = TypeVar("T")
log = logging.getLogger(__name__)


def drive(
    episode: Episode,
    role: str,
    template: str,
    values: dict[str, Any],
    read_edit: Callable[[str], T] | None = None,
) -> T | None:
    """As `Loop.run`. After ToolsRefused the caller asks again without tools."""
    agent = episode.agent
    log.info("Episode %s", episode.id)
    edit = None
    if agent.lab.harness:
        # It needs a web server and MCP, which would double every other agent's memory.
        from collegium_agent.episodes.harness.running import run_harness

        run_harness(episode, role, template, values)
    else:
        try:
            edit = Loop(episode, read_edit).run(role, template, values)
        except ToolsRefused as refusal:
            log.warning("Going on without tools: %s", refusal)
            if "tool" in str(refusal).lower():
                agent.do_without_tools(episode.conversation.model, str(refusal))
            raise
    episode.lesson = replies.passage(episode.lesson, "lesson") or episode.lesson.strip()
    return edit
