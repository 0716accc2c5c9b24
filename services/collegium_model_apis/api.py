"""What must be known of an API, and the forms that all three are read into."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Ending = Literal["whole", "cut", "refused"]
MALFORMED = (LookupError, TypeError, ValueError, AttributeError, RecursionError)
"""What reading raises when a document does not have its API's shape."""


class ToolCall(NamedTuple):
    name: str
    arguments: str
    id: str = ""


class ToolOffer(NamedTuple):
    name: str
    description: str
    parameters: Json
    """A JSON schema."""


class Turn(NamedTuple):
    """One message of a conversation, for people to read."""

    role: str
    text: str = ""
    thinking: str = ""
    tool_calls: Sequence[ToolCall] = ()


class Reply(NamedTuple):
    text: str
    thinking: str = ""
    tool_calls: Sequence[ToolCall] = ()
    ending: Ending = "whole"
    thinking_tokens: int = 0

    def spent_on_thought(self, cap: int) -> bool:
        """Whether thinking took a part of a cap that was reached.

        Some providers neither show nor count it. But no token is shorter than a byte, so an answer of
        fewer bytes than the cap cannot have filled it alone.
        """
        answer = self.text + "".join(call.arguments for call in self.tool_calls)
        return bool(self.thinking or self.thinking_tokens) or len(answer.encode(errors="replace")) < cap


class Question(NamedTuple):
    """A call, as agents and candidates make them."""

    model: str
    messages: Sequence[Json]
    """Each has a `role`, of system, user or assistant, and a `content`."""
    max_tokens: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    stop: str | Sequence[str] | None = None
    seed: int | None = None
    effort: str | None = None
    tools: Sequence[ToolOffer] = ()
    history: Sequence[Json] = ()
    """What has followed `messages`, in the API's own form: from `echo`, `results` and `told`."""


class Stream(ABC):
    """Rebuilds an answer from its events."""

    has_ended = False

    @abstractmethod
    def add(self, event: Json) -> None: ...

    @abstractmethod
    def answer(self) -> Json:
        """What the call would have returned if it had not been streamed."""


class Api(ABC):
    name: str
    path: str
    """Under a provider's base URL, which ends in /v1."""
    cap_fields: tuple[str, ...]
    prompt_field: str
    unbounded: dict[str, str]
    """Fields that would escape a call's reservation or its sandbox, each with the reason."""
    last_event = ""
    """What ends a stream, if its own events do not."""

    @abstractmethod
    def request(self, question: Question) -> Json: ...

    @abstractmethod
    def prepared(self, body: Json, cap: int, stream: bool) -> Json:
        """The request as the provider gets it. `body` has no cap of its own."""

    @abstractmethod
    def usage(self, answer: Json) -> Json:
        """The fields of `collegium.api.calls.Usage`."""

    @abstractmethod
    def reply(self, answer: Json) -> Reply: ...

    @abstractmethod
    def turns(self, body: Json) -> list[Turn]:
        """The conversation in a request."""

    @abstractmethod
    def stream(self) -> Stream: ...

    @abstractmethod
    def echo(self, answer: Json) -> list[Json]:
        """A reply as the next request repeats it, with the thinking that the provider wants back."""

    @abstractmethod
    def results(self, results: Sequence[tuple[ToolCall, str]]) -> list[Json]:
        """What one reply's tool calls gave."""

    def told(self, text: str) -> list[Json]:
        return [{"role": "user", "content": text}]

    def must_stream(self, cap: int) -> bool:
        """Whether the provider would give up on so long a reply unless it were streamed."""
        return False

    def error(self, document: Json) -> Any:
        """The error that an answer or an event holds in place of a reply, if it does."""
        return document.get("error")

    def error_event(self, error: Json) -> str:
        return f"event: error\ndata: {json.dumps(error)}\n\n"


def given(**fields: Any) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


def count(counts: Json, *path: str) -> int:
    """A number that providers may leave out, or give as null."""
    found: Any = counts
    for name in path:
        found = (found or {}).get(name)
    return int(found or 0)


def text_of(content: Any) -> str:
    """The words of a `content`, which is a text or a list of parts."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise TypeError("content is neither a text nor a list")
    words = []
    for part in content:
        kind = part.get("type", "text")
        if kind in ("text", "input_text", "output_text", "summary_text", "reasoning_text"):
            words.append(part["text"])
        elif "image" in kind:
            words.append("[an image]")
    return "".join(words)
