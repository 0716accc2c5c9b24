"""OpenAI's chat completions, which nearly every server speaks in some dialect."""

from __future__ import annotations

import json
from collections.abc import Sequence
from typing import Any

from collegium_model_apis.api import (
    MALFORMED,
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
from collegium_model_apis.bounds import OTHER_MODELS, PROVIDERS_TOOL, SEVERAL_REPLIES, UNPRICED

_ENDINGS: dict[str, Ending] = {"length": "cut", "model_length": "cut", "content_filter": "refused"}
_GROWING = ("content", "reasoning_content", "reasoning", "refusal", "arguments", "input")
"""The texts that a stream sends piece by piece."""


class Chat(Api):
    name = "chat"
    path = "/chat/completions"
    # llama.cpp and SGLang let the last two override the others.
    cap_fields = ("max_completion_tokens", "max_tokens", "n_predict", "max_new_tokens")
    prompt_field = "messages"
    unbounded = {  # noqa: RUF012
        "web_search_options": PROVIDERS_TOOL,
        "search_parameters": PROVIDERS_TOOL,
        "enable_search": PROVIDERS_TOOL,
        "plugins": PROVIDERS_TOOL,
        "models": OTHER_MODELS,
        "best_of": SEVERAL_REPLIES,
        "n_cmpl": SEVERAL_REPLIES,
        "audio": UNPRICED,
        "prediction": UNPRICED,
    }
    last_event = "data: [DONE]\n\n"

    def request(self, question: Question) -> Json:
        fields = question._asdict()
        fields["messages"] = [*question.messages, *fields.pop("history")]
        fields["tools"] = [
            {"type": "function", "function": tool._asdict()} for tool in question.tools
        ] or None
        return given(reasoning_effort=fields.pop("effort"), **fields)

    def echo(self, answer: Json) -> list[Json]:
        """Servers keep thinking and its signatures in fields of their own, so all fields go back."""
        message = {name: value for name, value in answer["choices"][0]["message"].items() if value}
        for call in message.get("tool_calls", []):
            try:
                json.loads(call["function"]["arguments"])
            except MALFORMED:
                # Servers parse the arguments of earlier calls, and would refuse the whole conversation.
                call.get("function", {})["arguments"] = "{}"
        return [{"role": "assistant", "content": "", **message}]

    def results(self, results: Sequence[tuple[ToolCall, str]]) -> list[Json]:
        return [{"role": "tool", "tool_call_id": call.id, "content": text} for call, text in results]

    def prepared(self, body: Json, cap: int, stream: bool) -> Json:
        # Ollama reads only this name. A model that wants the newer one says so, and is then given that.
        capped = {**body, "max_tokens": cap}
        if stream:
            capped["stream"] = True
            capped["stream_options"] = {**body.get("stream_options", {}), "include_usage": True}
        return capped

    def usage(self, answer: Json) -> Json:
        counts = answer["usage"]
        prompt, completion = counts["prompt_tokens"], counts["completion_tokens"]
        # Some providers count thinking in the total alone.
        output = max(completion, count(counts, "total_tokens") - prompt)
        thinking = count(counts, "completion_tokens_details", "reasoning_tokens")
        cached = count(counts, "prompt_tokens_details", "cached_tokens")
        return {
            "input_tokens": prompt,
            "output_tokens": output + thinking if thinking > output else output,
            "cached_tokens": cached or count(counts, "prompt_cache_hit_tokens"),
            "cache_write_tokens": count(counts, "prompt_tokens_details", "cache_write_tokens"),
            "reasoning_tokens": max(thinking, output - completion),
            "tier": given(service_tier=answer.get("service_tier")),
        }

    def reply(self, answer: Json) -> Reply:
        choice = answer["choices"][0]
        turn, refusal = _turn(choice["message"]), choice["message"].get("refusal")
        ending = "refused" if refusal else _ENDINGS.get(choice.get("finish_reason"), "whole")
        return Reply(turn.text or str(refusal or ""), turn.thinking, turn.tool_calls, ending)

    def turns(self, body: Json) -> list[Turn]:
        return [_turn(message) for message in body["messages"]]

    def stream(self) -> Stream:
        return _ChatStream()

    def error(self, document: Json) -> Any:
        """OpenRouter puts the error of the server behind it into the choice."""
        choices = document.get("choices") or [{}]
        return document.get("error") or choices[0].get("error")

    def error_event(self, error: Json) -> str:
        return f"data: {json.dumps(error)}\n\n"


class _ChatStream(Stream):
    def __init__(self) -> None:
        self._answer: Json = {}
        self._message: Json = {"role": "assistant"}
        self._calls: dict[Any, Json] = {}
        self._finish_reason = None

    def add(self, event: Json) -> None:
        self._answer.update(given(**event))
        for choice in event.get("choices") or []:
            delta = dict(choice.get("delta") or {})
            for call in delta.pop("tool_calls", None) or []:
                _grow(self._calls.setdefault(call.get("index", call.get("id")), {}), call)
            if isinstance(delta.get("content"), list):
                parts = _turn(delta)
                delta.update(content=parts.text, reasoning_content=parts.thinking)
            _grow(self._message, delta)
            if choice.get("finish_reason"):
                self._finish_reason, self.has_ended = choice["finish_reason"], True

    def answer(self) -> Json:
        message = {**self._message, **given(tool_calls=list(self._calls.values()) or None)}
        choice = {"index": 0, "message": message, "finish_reason": self._finish_reason}
        return {**self._answer, "object": "chat.completion", "choices": [choice]}


def _grow(whole: Json, delta: Json) -> None:
    for name, value in delta.items():
        if isinstance(value, dict):
            _grow(whole.setdefault(name, {}), value)
        elif value and (name in _GROWING or isinstance(value, list)) and name in whole:
            whole[name] += value
        elif value:
            whole[name] = value


def _turn(message: Json) -> Turn:
    content = message.get("content")
    parts = content if isinstance(content, list) else []
    thinking = message.get("reasoning_content") or message.get("reasoning") or ""
    in_parts = "".join(text_of(part["thinking"]) for part in parts if part.get("type") == "thinking")
    calls = [_tool_call(call) for call in message.get("tool_calls") or []]
    return Turn(message.get("role", "assistant"), text_of(content), str(thinking) + in_parts, calls)


def _tool_call(call: Json) -> ToolCall:
    called = call.get("function") or call["custom"]
    arguments = called.get("arguments") or called.get("input") or ""
    written = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(called["name"], written, call.get("id") or "")
