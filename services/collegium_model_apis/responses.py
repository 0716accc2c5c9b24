"""OpenAI's Responses."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from collegium_model_apis.api import (
    Api,
    Ending,
    Json,
    Question,
    Reply,
    Stream,
    ToolCall,
    Turn,
    count,
    given,
    text_of,
)
from collegium_model_apis.bounds import PROVIDERS_STATE, UNPRICED

_LEAST_CAP = 16


class Responses(Api):
    name = "responses"
    path = "/responses"
    cap_fields = ("max_output_tokens",)
    prompt_field = "input"
    unbounded = {  # noqa: RUF012
        "previous_response_id": PROVIDERS_STATE,
        "conversation": PROVIDERS_STATE,
        "background": PROVIDERS_STATE,
        "prompt": PROVIDERS_STATE,
        "context_management": UNPRICED,
    }

    def request(self, question: Question) -> Json:
        messages = [{"role": one["role"], "content": text_of(one["content"])} for one in question.messages]
        tools = [{"type": "function", "strict": False, **tool._asdict()} for tool in question.tools]
        return given(
            model=question.model,
            input=[*messages, *question.history],
            tools=tools or None,
            # The provider stores nothing, so its thinking reaches the next call only in this form.
            include=["reasoning.encrypted_content"] if tools else None,
            max_output_tokens=question.max_tokens and max(question.max_tokens, _LEAST_CAP),
            temperature=question.temperature,
            top_p=question.top_p,
            reasoning=question.effort and {"effort": question.effort, "summary": "auto"},
        )

    def echo(self, answer: Json) -> list[Json]:
        """Thinking with no content would only refer to what the provider has not stored."""
        return [
            given(**item)
            for item in answer["output"]
            if item.get("type") != "reasoning" or item.get("encrypted_content") or item.get("content")
        ]

    def results(self, results: Sequence[tuple[ToolCall, str]]) -> list[Json]:
        return [
            {"type": "function_call_output", "call_id": call.id, "output": text} for call, text in results
        ]

    def prepared(self, body: Json, cap: int, stream: bool) -> Json:
        # The provider keeps a response unless it is told not to, and no later call could refer to it.
        return {**body, "max_output_tokens": cap, "store": False, **given(stream=stream or None)}

    def usage(self, answer: Json) -> Json:
        counts = answer["usage"]
        return {
            "input_tokens": counts["input_tokens"],
            "output_tokens": counts["output_tokens"],
            "cached_tokens": count(counts, "input_tokens_details", "cached_tokens"),
            "cache_write_tokens": count(counts, "input_tokens_details", "cache_write_tokens"),
            "reasoning_tokens": count(counts, "output_tokens_details", "reasoning_tokens"),
            "tier": given(service_tier=answer.get("service_tier")),
        }

    def reply(self, answer: Json) -> Reply:
        items = answer["output"]
        turns = [_turn(item) for item in items]
        parts = [part for item in items if item.get("type") == "message" for part in item["content"]]
        refusals = [part["refusal"] for part in parts if part.get("type") == "refusal"]
        ending: Ending = "whole"
        if refusals or (answer.get("incomplete_details") or {}).get("reason") == "content_filter":
            ending = "refused"
        elif answer.get("status") == "incomplete":
            ending = "cut"
        return Reply(
            "\n\n".join([turn.text for turn in turns if turn.text] + refusals),
            "\n\n".join(turn.thinking for turn in turns if turn.thinking),
            [call for turn in turns for call in turn.tool_calls],
            ending,
        )

    def turns(self, body: Json) -> list[Turn]:
        system = [Turn("system", body["instructions"])] if body.get("instructions") else []
        prompt = body["input"]
        return system + ([Turn("user", prompt)] if isinstance(prompt, str) else list(map(_turn, prompt)))

    def stream(self) -> Stream:
        return _ResponsesStream()

    def error(self, document: Json) -> Any:
        if document.get("type") == "error":
            return document.get("error") or document
        return (document.get("response") or document).get("error")

    def error_event(self, error: Json) -> str:
        """The API's own error event is flat. OpenAI's Python client raises only for one that is nested."""
        return super().error_event({**error["error"], **error})


class _ResponsesStream(Stream):
    """The last event holds the whole response."""

    def __init__(self) -> None:
        self._response: Json = {}

    def add(self, event: Json) -> None:
        if event.get("type") in ("response.completed", "response.incomplete"):
            self._response, self.has_ended = event["response"], True

    def answer(self) -> Json:
        return self._response


def _turn(item: Json) -> Turn:
    kind = item.get("type") or "message"
    if kind == "message":
        return Turn(item["role"], text_of(item["content"]))
    if kind == "reasoning":
        thoughts = [text_of([part]) for part in item.get("content") or item.get("summary") or []]
        return Turn("assistant", thinking="\n\n".join(thoughts))
    if kind.endswith("_call"):
        fields = ("arguments", "input", "action", "operation")
        arguments = next((item[name] for name in fields if name in item), "")
        written = arguments if isinstance(arguments, str) else json.dumps(arguments)
        return Turn(
            "assistant", tool_calls=[ToolCall(item.get("name") or kind, written, item.get("call_id") or "")]
        )
    if kind in ("function_call_output", "custom_tool_call_output"):
        return Turn("tool", text_of(item["output"]))
    return Turn(kind, json.dumps(item))
