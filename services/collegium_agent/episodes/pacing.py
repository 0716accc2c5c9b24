"""What a model is told between the steps of an episode, and when the episode must end."""

from decimal import Decimal

from collegium.api.agents import News
from collegium.tools.texts import render
from collegium_agent.episodes.episode import Episode
from collegium_agent.prompting import TEMPLATES

NOTICE_STEPS = 3
"""The model is warned so many steps before the last."""
MONEY_STEPS = 8
"""It is warned when the money left would pay for fewer steps than this, at the rate so far."""
NEARLY_FULL, FULL = 0.8, 1.0
"""Shares of the context that an episode may fill."""


class Pacing:
    def __init__(self, episode: Episode) -> None:
        self._episode = episode
        self._most_steps = episode.agent.lab.investigate.steps
        self._step = 0
        self._first_usd: Decimal | None = None
        self._warned: set[str] = set()

    def before_step(self, filled: float = 0, fault: str | None = None) -> str:
        """What to tell the model. If this sets the episode's `ending`, the step is its last.

        `filled` is the share of the context that is used, and `fault` a reason to end of the driver's own.
        """
        episode = self._episode
        self._step += 1
        news = episode.archive.news(episode.uid)
        if self._step == 1:
            self._first_usd = news.left.usd if news.left else None
            return ""
        said = episode.unheard(news.messages)
        episode.ending = fault or self._ending(news, filled)
        if episode.ending:
            said.append(render("ending", TEMPLATES, why=episode.ending))
        elif (warning := self._warning(news, filled)) and warning not in self._warned:
            self._warned.add(warning)
            said.append(render("warning", TEMPLATES, why=warning, may_submit=episode.may_submit))
        return "\n\n".join(said)

    def _ending(self, news: News, filled: float) -> str | None:
        episode = self._episode
        if episode.results and not episode.may_submit:
            return "its experiment is done"
        if news.is_over:
            return "the search takes no more experiments"
        if self._step >= self._most_steps:
            return f"this is the last of its {self._most_steps} steps"
        return "your context is full" if filled >= FULL else None

    def _warning(self, news: News, filled: float) -> str | None:
        if self._step == self._most_steps - NOTICE_STEPS:
            return f"You can call tools in only {NOTICE_STEPS} more steps, this one included"
        if filled >= NEARLY_FULL:
            return "Your context is nearly full"
        if news.left and news.left.usd is not None and self._first_usd is not None:
            for_each_step = (self._first_usd - news.left.usd) / (self._step - 1)
            if news.left.usd - news.call_needs_usd < MONEY_STEPS * for_each_step:
                return "The money left pays for only a few more steps"
        return None
