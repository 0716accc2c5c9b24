"""Anthropic's Messages."""

from __future__ import annotations

import json
from collections.abc import Sequence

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
from collegium_model_apis.bounds import OTHER_MODELS, PROVIDERS_STATE, PROVIDERS_TOOL, UNPRICED

VERSION = "2023-06-01"
_LEAST_THINKING = 1024
_LONGEST_UNSTREAMED = 21_333
"""Anthropic's own client refuses to wait for more tokens than this without a stream."""
_ENDINGS: dict[str, Ending] = {
    "max_tokens": "cut",
    "model_context_window_exceeded": "cut",
    "pause_turn": "cut",
    "refusal": "refused",
}


class Messages(Api):
    name = "messages"
    path = "/messages"
    cap_fields = ("max_tokens",)
    prompt_field = "messages"
    unbounded = {  # noqa: RUF012
        "mcp_servers": PROVIDERS_TOOL,
        "container": PROVIDERS_STATE,
        "thread": PROVIDERS_STATE,
        "resumption": PROVIDERS_STATE,
        "fallbacks": OTHER_MODELS,
        "compaction": UNPRICED,
    }

    def request(self, question: Question) -> Json:
        system = [text_of(one["content"]) for one in question.messages if one["role"] == "system"]
        # Nothing is cached unless it is marked, and the system prompt is the part that calls share.
        cached = [{"type": "text", "text": "\n\n".join(system), "cache_control": {"type": "ephemeral"}}]
        thinks, effort = question.effort != "none", "low" if question.effort == "minimal" else question.effort
        tools = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in question.tools
        ]
        return given(
            model=question.model,
            system=cached if any(system) else None,
            messages=[*(one for one in question.messages if one["role"] != "system"), *question.history],
            tools=tools or None,
            # A conversation with tools grows, and this has all of it cached for the next call.
            cache_control={"type": "ephemeral"} if tools else None,
            max_tokens=question.max_tokens,
            temperature=question.temperature,
            top_p=question.top_p,
            thinking={"type": "adaptive", "display": "summarized"} if thinks else {"type": "disabled"},
            output_config={"effort": effort} if effort and thinks else None,
        )

    def echo(self, answer: Json) -> list[Json]:
        blocks = [given(**block) for block in answer["content"] if block.get("text") != ""]
        return [{"role": "assistant", "content": blocks}] if blocks else []

    def results(self, results: Sequence[tuple[ToolCall, str]]) -> list[Json]:
        blocks = [{"type": "tool_result", "tool_use_id": call.id, "content": text} for call, text in results]
        return [{"role": "user", "content": blocks}]

    def prepared(self, body: Json, cap: int, stream: bool) -> Json:
        capped = {**body, "max_tokens": cap, **given(stream=stream or None)}
        thinking = body.get("thinking") or {}
        # A budget for thinking must stay under the cap, and has a minimum of its own.
        if count(thinking, "budget_tokens") >= cap:
            is_possible = cap > _LEAST_THINKING
            capped["thinking"] = (
                {**thinking, "budget_tokens": cap - 1} if is_possible else {"type": "disabled"}
            )
        return capped

    def must_stream(self, cap: int) -> bool:
        return cap > _LONGEST_UNSTREAMED

    def usage(self, answer: Json) -> Json:
        counts = answer["usage"]
        read, written = count(counts, "cache_read_input_tokens"), count(counts, "cache_creation_input_tokens")
        return {
            # Unlike OpenAI's, this API's input_tokens leaves out what the cache read and wrote.
            "input_tokens": counts["input_tokens"] + read + written,
            "output_tokens": counts["output_tokens"],
            "cached_tokens": read,
            "cache_write_tokens": written,
            "cache_write_hour_tokens": count(counts, "cache_creation", "ephemeral_1h_input_tokens"),
            "reasoning_tokens": count(counts, "output_tokens_details", "thinking_tokens"),
            "tier": given(speed=counts.get("speed")),
        }

    def reply(self, answer: Json) -> Reply:
        turn = _turn("assistant", answer["content"])
        return Reply(turn.text, turn.thinking, turn.tool_calls, _ENDINGS.get(answer["stop_reason"], "whole"))

    def turns(self, body: Json) -> list[Turn]:
        turns = [Turn("system", text_of(body["system"]))] if body.get("system") else []
        for message in body["messages"]:
            content = message["content"]
            results = [block for block in _blocks(content) if block["type"] == "tool_result"]
            turns += [Turn("tool", text_of(result.get("content"))) for result in results]
            if len(results) < len(content):
                turns.append(_turn(message["role"], content))
        return turns

    def stream(self) -> Stream:
        return _MessagesStream()


class _MessagesStream(Stream):
    def __init__(self) -> None:
        self._message: Json = {}
        self._blocks: dict[int, Json] = {}
        self._inputs: dict[int, str] = {}

    def add(self, event: Json) -> None:
        kind = event.get("type")
        if kind == "message_start":
            self._message = event["message"]
        elif kind == "content_block_start":
            self._blocks[event["index"]] = event["content_block"]
        elif kind == "content_block_delta":
            self._grow(event["index"], event["delta"])
        elif kind == "message_delta":
            # Its counts are totals, and replace the earlier ones.
            counts = {**(self._message.get("usage") or {}), **given(**event.get("usage") or {})}
            self._message.update(event["delta"], usage=counts)
        elif kind == "message_stop":
            self.has_ended = True

    def answer(self) -> Json:
        for index, written in self._inputs.items():
            try:
                self._blocks[index]["input"] = json.loads(written or "{}")
            except ValueError:
                self._blocks[index]["input"] = {"cut_off": written}
        return {**self._message, "content": list(self._blocks.values())}

    def _grow(self, index: int, delta: Json) -> None:
        block = self._blocks[index]
        if delta["type"] == "input_json_delta":
            self._inputs[index] = self._inputs.get(index, "") + delta["partial_json"]
        elif delta["type"] == "citations_delta":
            block["citations"] = [*(block.get("citations") or []), delta["citation"]]
        else:
            for name in delta.keys() & {"text", "thinking", "signature"}:
                block[name] = (block.get(name) or "") + delta[name]


def _blocks(content: str | list[Json]) -> list[Json]:
    return [] if isinstance(content, str) else content


def _turn(role: str, content: str | list[Json]) -> Turn:
    thoughts = [block["thinking"] for block in _blocks(content) if block["type"] == "thinking"]
    uses = [block for block in _blocks(content) if block["type"] == "tool_use"]
    calls = [ToolCall(use["name"], json.dumps(use["input"]), use.get("id", "")) for use in uses]
    return Turn(role, text_of(content), "\n\n".join(thoughts), calls)
