"""Work on each brief with tools, and end with a note. A reply with an edit is taken as Iterate takes it."""

from functools import partial
from typing import Any

from collegium.api.agents import Brief
from collegium.api.record import Contribution, Note
from collegium.clipping import beginning
from collegium_agent.context import AgentContext
from collegium_agent.editor import Edit
from collegium_agent.episodes.episode import Episode, can_use_tools
from collegium_agent.errors import Finished, GiveUp
from collegium_agent.workflows.iterate import ROLE, IterateWorkflow

MOST_IDLE_EPISODES = 5
"""So many in a row that submit nothing new end the agent, which might otherwise spend without limit."""
LESSON_CHARACTERS = 2000


class InvestigateWorkflow(IterateWorkflow):
    def __init__(self, agent: AgentContext) -> None:
        super().__init__(agent)
        self._idle_episodes = 0

    def _ask(
        self, brief: Brief, base: Contribution, files: dict[str, str], values: dict[str, Any]
    ) -> tuple[Edit | None, list[str]]:
        agent = self._agent
        conversation = agent.conversation("investigate", brief)
        if not can_use_tools(agent, conversation):
            return super()._ask(brief, base, files, values)
        agent.save("investigate", None)
        send = partial(agent.send, answers=brief.parents)
        episode = Episode(
            agent,
            conversation,
            brief,
            base,
            files,
            send,
            lambda results: bool(results) and not brief.allows_repair,
        )
        edit = self._editor.edit_with_tools(episode, ROLE, "iterate", **values)
        if edit or episode.results:
            self._idle_episodes = 0
        if edit is None and (episode.has_used_tools or episode.lesson):
            self._conclude(episode)
        return edit, episode.parents

    def _conclude(self, episode: Episode) -> None:
        """With no result, the note's parents show the strategy that the brief has been dealt with."""
        agent, self._last = self._agent, None
        text = beginning(episode.lesson, LESSON_CHARACTERS)
        text = text or f"An episode ended with no lesson: {episode.ending or 'the model said nothing'}."
        parents = [episode.results[-1].commit] if episode.results else episode.parents
        agent.archive.note(agent.uid, Note(parents=parents, text=text[:LESSON_CHARACTERS]), episode.id)
        self._idle_episodes += not episode.results
        if self._idle_episodes < MOST_IDLE_EPISODES:
            return
        idle = f"{episode.conversation.model} submitted nothing in {MOST_IDLE_EPISODES} episodes in a row."
        # The baseline is a leader too.
        if not episode.ending and len(agent.archive.view(agent.uid, "leaders", 2)) > 1:
            raise Finished(idle)
        why = f"The last ended because {episode.ending or 'the model ended it'}."
        raise GiveUp("NoSubmissions", f"{idle} Read them on the campaign's page. {why}")
