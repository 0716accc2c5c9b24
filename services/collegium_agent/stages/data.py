"""The ML engineer looks at the data with tools, and agrees on its preparation with the software engineer.

Their notes and code go to the experiments stage.
"""

from contextlib import suppress

from collegium_agent.episodes.driving import drive
from collegium_agent.episodes.episode import Episode, can_use_tools
from collegium_agent.episodes.loop import ToolsRefused
from collegium_agent.errors import UnusableReply
from collegium_agent.stages.context import StageContext

OPENER = "ML engineer"


def run(context: StageContext) -> str:
    agent, notebook = context.agent, context.notebook
    files = context.code(notebook.base)
    found = ""
    if can_use_tools(agent, context.conversation):
        episode = Episode(agent, context.conversation, notebook.brief, notebook.base, files, send=None)
        with suppress(ToolsRefused, UnusableReply):
            drive(episode, OPENER, "data", {"files": files})
        found = episode.lesson
    notebook.data = context.dialogue(OPENER, "software engineer", "data", "Preparation", found, files=files)
    return notebook.data
