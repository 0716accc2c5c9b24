"""The built-in loop: call the model, run the tools that it asks for, and tell it what they gave.

The conversation only grows. Nothing in it is rewritten, so providers can cache it and accept its thinking.
"""

import json
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from collegium.clipping import clip
from collegium.tools import TOOLS
from collegium.tools.base import ToolResult
from collegium.tools.texts import render
from collegium_agent import edits, replies
from collegium_agent.conversation import CHARACTERS_A_TOKEN, TRIES, whole_text
from collegium_agent.episodes.episode import Episode
from collegium_agent.episodes.pacing import Pacing
from collegium_agent.errors import UnusableReply
from collegium_agent.gateway import Rejected, accounted_to
from collegium_agent.prompting import TEMPLATES
from collegium_model_apis.api import MALFORMED, Json, Reply, ToolCall, ToolOffer
from collegium_model_apis.reading import read

MOST_TOKENS = 150_000
"""The longest conversation. Every step pays for all of it, so beyond this a fresh episode is cheaper."""
MOST_RESULT_CHARACTERS = 16_000
CALLS_A_STEP = 12
REPEATS_TOLD, MOST_REPEATS = 3, 5
"""How often the same call may give the same result before the model is told, and before the episode ends."""
MOST_BAD_STEPS = 5
"""So many steps in a row in which every call fails end the episode."""
T = TypeVar("T")


class ToolsRefused(Exception):
    """The provider would not take the episode's first call."""


class Loop(Generic[T]):
    def __init__(self, episode: Episode, read_edit: Callable[[str], T] | None) -> None:
        """`read_edit` takes a reply that has an edit in place of a tool call."""
        self._episode = episode
        self._read_edit = read_edit
        self._api = episode.conversation.api
        self._most_tokens = min(episode.conversation.window * 3 // 4, MOST_TOKENS)
        self._history: list[Json] = []
        self._tokens = 0
        self._seen: Counter[tuple[str, str, str]] = Counter()
        self._bad_steps = self._unusable = 0
        self._was_reminded = False

    def run(self, role: str, template: str, values: dict[str, Any]) -> T | None:
        """What `read_edit` made of the last reply. None if the episode ended with a lesson."""
        episode, conversation = self._episode, self._episode.conversation
        offers = [
            ToolOffer(name, TOOLS[name].purpose(), TOOLS[name].parameters()) for name in episode.offered
        ]
        room = min(conversation.room, self._most_tokens * CHARACTERS_A_TOKEN // 2)
        opening = conversation.question(template, values | episode.prompt_values(role), room)
        pacing, headers = Pacing(episode), accounted_to(conversation.stage, episode.id)
        while True:
            self._tell(pacing.before_step(self._tokens / self._most_tokens, self._fault()))
            question = opening._replace(tools=offers, history=self._history)
            try:
                answer = conversation.gateway.ask(self._api, question, headers)
            except Rejected as rejection:
                if not self._history:
                    raise ToolsRefused(str(rejection)) from None
                episode.ending = f"the provider refused the conversation. {rejection}"
                return None
            reply = read(self._api, answer)
            self._count_tokens(answer)
            try:
                text = whole_text(reply)
                if reply.tool_calls and not episode.ending:
                    self._history += self._api.echo(answer)
                    self._call_tools(reply)
                    continue
                if self._read_edit and self._is_edit(text):
                    return self._read_edit(text)
                if not self._needs_reminding():
                    episode.lesson = text if episode.ending else replies.words(text)
                    return None
                told = render("unsubmitted", TEMPLATES)
            except UnusableReply as unusable:
                self._unusable += 1
                if episode.ending or self._unusable >= TRIES:
                    raise
                told = f"Your last reply could not be used, and nothing of it was done. {unusable}"
            if reply.ending == "whole" and reply.text.strip():
                self._history += self._api.echo(answer)
            self._tell(told)

    def _is_edit(self, text: str) -> bool:
        """A lesson may quote code. A model that has called no tool owes either an edit or a lesson."""
        episode = self._episode
        if not episode.may_submit:
            return False
        has_code = replies.without_code(edits.without_edits(text)) != text.strip()
        idea, lesson = replies.field(text, "idea"), replies.field(text, "lesson")
        if not episode.has_used_tools:
            return bool(has_code or idea or not lesson)
        return has_code and bool(idea or not (episode.results or lesson))

    def _needs_reminding(self) -> bool:
        if self._episode.ending or self._was_reminded:
            return False
        self._was_reminded = self._episode.has_unsubmitted_changes()
        return self._was_reminded

    def _call_tools(self, reply: Reply) -> None:
        calls = reply.tool_calls
        results = [self._call(call) for call in calls[:CALLS_A_STEP]]
        too_many = ToolResult(f"Not run: make at most {CALLS_A_STEP} calls in one step.", is_error=True)
        results += [too_many] * (len(calls) - len(results))
        self._bad_steps = self._bad_steps + 1 if all(result.is_error for result in results) else 0
        self._unusable = 0
        # One step may take a quarter of the context at the most.
        room = min(self._most_tokens * CHARACTERS_A_TOKEN // 4 // len(calls), MOST_RESULT_CHARACTERS)
        texts = [clip(result.text, max(room, 200)) for result in results]
        self._history += self._api.results(list(zip(calls, texts, strict=True)))
        self._tokens += sum(map(len, texts)) // CHARACTERS_A_TOKEN

    def _call(self, call: ToolCall) -> ToolResult:
        try:
            arguments = dict(json.loads(call.arguments or "{}").items())
        except MALFORMED:
            return ToolResult(f"The arguments of {call.name[:60]} are not a JSON object.", is_error=True)
        result = self._episode.call(call.name, arguments)
        # A command's last line has its time, which differs even when all else is the same.
        same = (call.name, call.arguments, result.text.rpartition(", after ")[0] or result.text)
        if same not in self._seen:
            self._seen.clear()
        self._seen[same] += 1
        if self._seen[same] < REPEATS_TOLD:
            return result
        told = f"You have made this call {self._seen[same]} times, with the same result. Do something else."
        return ToolResult(f"{result.text}\n{told}", is_error=result.is_error)

    def _fault(self) -> str | None:
        if max(self._seen.values(), default=0) >= MOST_REPEATS:
            return f"you made the same call {MOST_REPEATS} times, with the same result"
        if self._bad_steps >= MOST_BAD_STEPS:
            return f"every call of your last {MOST_BAD_STEPS} steps failed"
        return None

    def _tell(self, text: str) -> None:
        if text:
            self._history += self._api.told(text)

    def _count_tokens(self, answer: Json) -> None:
        """By the provider's own count, where it gives one."""
        self._tokens += len(json.dumps(answer)) // CHARACTERS_A_TOKEN
        with suppress(*MALFORMED):
            usage = self._api.usage(answer)
            self._tokens = usage["input_tokens"] + usage["output_tokens"] or self._tokens
