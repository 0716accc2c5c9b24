"""Asks a model something, in a prompt that fits its context, until the reply can be used."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from collegium.api.lab import ModelChoice
from collegium.api.record import Contribution
from collegium.tools.texts import render
from collegium_agent.errors import GiveUp, UnusableReply
from collegium_agent.gateway import Gateway, Rejected, accounted_to
from collegium_agent.prompting import TEMPLATES
from collegium_model_apis.api import Api, Question, Reply
from collegium_model_apis.reading import read as read_answer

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
        messages: Callable[[], Sequence[Contribution]],
    ) -> None:
        """`messages` gives what the campaign's owner has said."""
        self.model = settings.name
        self.gateway = gateway
        self.api = api
        self.window = window
        self.stage = stage
        self.settings = settings
        self._context = context
        self._messages = messages
        # A quarter of the window is left for the reply.
        self.room = min(window * 3 // 4 * CHARACTERS_A_TOKEN, MOST_CHARACTERS)

    def ask(self, role: str, template: str, read: Callable[[str], T], **values: Any) -> T:
        """Asks until `read` accepts a reply, and returns what it made of it.

        Each time that `read` raises UnusableReply, the next prompt quotes the reply and says what was wrong.
        """
        last_error = UnusableReply("")
        last_reply = ""
        for _ in range(TRIES):
            feedback = {"complaint": str(last_error), "refused": last_reply, "messages": self._messages()}
            reply = self._complete(template, values | {"role": role} | feedback)
            try:
                return read(whole_text(reply))
            except UnusableReply as error:
                last_error = error
                last_reply = reply.text if reply.ending == "whole" else ""
        raise last_error

    def question(self, template: str, values: dict[str, Any], room: int) -> Question:
        """With a system and a user prompt, whose clipped parts are shrunk until both fit in `room`."""
        scale = 1.0
        while True:
            context = {"tools": ()} | self._context | values | {"template": template, "scale": scale}
            system, prompt = (render(name, TEMPLATES, **context) for name in ("system", "user"))
            if len(system) + len(prompt) <= room or scale < 0.005:
                break
            scale *= 0.7
        settings = self.settings
        return Question(
            self.model,
            [{"role": "system", "content": system}, {"role": "user", "content": prompt}],
            settings.max_output_tokens,
            None if settings.temperature is None else float(settings.temperature),
            effort=settings.reasoning_effort,
        )

    def _complete(self, template: str, values: dict[str, Any]) -> Reply:
        # A provider most often rejects a prompt for its length, so the second try has half the room.
        for room in (self.room, self.room // 2):
            question = self.question(template, values, room)
            try:
                return read_answer(self.api, self.gateway.ask(self.api, question, accounted_to(self.stage)))
            except Rejected as error:
                rejection = error
        raise GiveUp(
            rejection.failure.reason,
            f"{rejection} If the prompt was too long, set the model's contextWindow.",
        )


def whole_text(reply: Reply) -> str:
    if reply.ending == "cut":
        raise CutOff("Your reply was cut off at its limit. Think and write less, and change code by edits.")
    if reply.ending == "refused":
        raise UnusableReply("The provider withheld your reply for its content.")
    return reply.text
