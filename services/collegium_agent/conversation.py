"""Asks a model something, in a prompt that fits its context, until the reply can be used."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

from collegium.api.lab import ModelChoice
from collegium_agent.errors import GiveUp, UnusableReply
from collegium_agent.gateway import Gateway, Rejected
from collegium_agent.prompting import TEMPLATES
from collegium_model_apis.api import Api, Question, Reply

CHARACTERS_A_TOKEN = 3
"""Prose has about four; code and numbers have fewer."""
MOST_CHARACTERS = 120_000
"""The longest prompt. A longer one would rarely help, and every call would pay for it."""
TRIES = 3
T = TypeVar("T")


class CutOff(UnusableReply):
    advice = "Its replies were cut off at their cap: raise maxOutputTokens, or lower reasoningEffort."


class Conversation:
    def __init__(
        self,
        gateway: Gateway,
        api: Api,
        settings: ModelChoice,
        window: int,
        stage: str,
        context: dict[str, Any],
    ) -> None:
        self.model = settings.name
        self._gateway = gateway
        self._api = api
        self._settings = settings
        self._stage = stage
        self._context = context
        # A quarter of the window is left for the reply.
        self.room = min(window * 3 // 4 * CHARACTERS_A_TOKEN, MOST_CHARACTERS)

    def ask(self, role: str, template: str, read: Callable[[str], T], **values: Any) -> T:
        """Asks until `read` accepts a reply, and returns what it made of it.

        Each time that `read` raises UnusableReply, the next prompt quotes the reply and says what was wrong.
        """
        last_error = UnusableReply("")
        last_reply = ""
        for _ in range(TRIES):
            feedback = {"complaint": str(last_error), "refused": last_reply}
            reply = self._complete(template, values | {"role": role} | feedback)
            try:
                return read(whole_text(reply))
            except UnusableReply as error:
                last_error = error
                last_reply = reply.text if reply.ending == "whole" else ""
        raise last_error

    def _complete(self, template: str, values: dict[str, Any]) -> Reply:
        settings = self._settings
        temperature = None if settings.temperature is None else float(settings.temperature)
        # A provider most often rejects a prompt for its length, so the second try has half the room.
        for room in (self.room, self.room // 2):
            system, prompt = self._fit(template, values, room)
            messages = [{"role": "system", "content": system}, {"role": "user", "content": prompt}]
            question = Question(
                self.model,
                messages,
                settings.max_output_tokens,
                temperature,
                effort=settings.reasoning_effort,
            )
            try:
                return self._gateway.ask(self._api, question, self._stage)
            except Rejected as error:
                rejection = error
        raise GiveUp(
            rejection.failure.reason,
            f"{rejection} If the prompt was too long, set the model's contextWindow.",
        )

    def _fit(self, template: str, values: dict[str, Any], room: int) -> tuple[str, str]:
        """The system and user prompts, with their clipped parts shrunk until both fit in `room`."""
        scale = 1.0
        while True:
            context = self._context | values | {"template": template, "scale": scale}
            system = _render("system", context)
            prompt = _render("user", context)
            if len(system) + len(prompt) <= room or scale < 0.005:
                return system, prompt
            scale *= 0.7


def _render(name: str, context: dict[str, Any]) -> str:
    """Renders a template, and removes the extra blank lines of its empty parts, except in fenced code."""
    text = TEMPLATES.get_template(f"{name}.md").render(context).strip()
    return re.sub(r"(?ms)(^(`{3,})\w*$.*?^\2$)|\n{3,}", lambda found: found[1] or "\n\n", text)


def whole_text(reply: Reply) -> str:
    if reply.ending == "cut":
        raise CutOff("Your reply was cut off at its limit. Think and write less, and change code by edits.")
    if reply.ending == "refused":
        raise UnusableReply("The provider withheld your reply for its content.")
    return reply.text
