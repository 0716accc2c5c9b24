"""How the scripted provider speaks each API. Requests are checked by the official SDKs' own types."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from uuid import uuid4

from pydantic import TypeAdapter, ValidationError


@dataclass
class Served:
    """One reply, before it is put into an API's words."""

    text: str
    thinking: str
    tool: tuple | None
    ending: str
    """whole, cut or refused."""
    plain: int
    read: int
    written: int
    """With `plain` and `read`, the input tokens, by what the cache did with them."""
    answer_tokens: int
    thinking_tokens: int

    @property
    def input(self):
        return self.plain + self.read + self.written

    @property
    def output(self):
        return self.answer_tokens + self.thinking_tokens


def words(content):
    if isinstance(content, list):
        return "".join(words(part.get("text") or part.get("content")) for part in content)
    return content or ""


def call_id():
    return f"call_{uuid4().hex[:12]}"


def pieces(text):
    size = max(8, len(text) // 20)
    return [text[at : at + size] for at in range(0, len(text), size)]


@cache
def _sdk(name):
    module, _, kind = name.rpartition(".")
    found = getattr(import_module(module), kind)
    return found, TypeAdapter(found)


def _exhaust(value):
    """Pydantic checks an Iterable only as it is read."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | Iterator):
        for inner in value:
            _exhaust(inner)


class Dialect:
    def fault(self, request):
        """Why the real provider would refuse it, as a message and a parameter, if it would."""
        kind, adapter = _sdk(self.request_type + ("Streaming" if request.get("stream") else "NonStreaming"))
        for name in request.keys() - kind.__annotations__.keys() - self.untyped:
            return self.unknown.format(name), name
        try:
            _exhaust(adapter.validate_python(request))
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            return f"Invalid value for '{name}': {error.errors()[0]['msg']}", name
        calls, results = self.calls_and_results(request)
        if calls != results:
            return "messages.1: each tool call must be followed by its result.", "messages"
        return self.own_fault(request)

    def checked(self, answer):
        _sdk(self.answer_type)[1].validate_python(answer)
        return answer

    def error(self, error):
        return {"error": {"message": error.message, "code": error.code, "param": error.param}}

    def wire(self, events):
        for event in events:
            _sdk(self.event_type)[1].validate_python(event)
        return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)

    untyped = frozenset()
    unknown = "Unknown parameter: '{}'."


class Chat(Dialect):
    request_type = "openai.types.chat.completion_create_params.CompletionCreateParams"
    answer_type = "openai.types.chat.ChatCompletion"

    def own_fault(self, request):
        if "max_tokens" in request:
            said = "Unsupported parameter: 'max_tokens' is not supported with this model. "
            return said + "Use 'max_completion_tokens' instead.", "max_tokens"
        if request.get("temperature", 1) != 1:
            said = (
                f"Unsupported value: 'temperature' does not support {request['temperature']} with this model."
            )
            return said + " Only the default (1) value is supported.", "temperature"
        if "stream_options" in request and not request.get("stream"):
            return (
                "The 'stream_options' parameter is only allowed when 'stream' is enabled.",
                "stream_options",
            )
        for name in request.keys() & {"stop", "n"}:
            return f"Unsupported parameter: '{name}' is not supported with this model.", name
        return None

    def calls_and_results(self, request):
        messages = request["messages"]
        calls = [call["id"] for message in messages for call in message.get("tool_calls") or []]
        return calls, [message["tool_call_id"] for message in messages if message["role"] == "tool"]

    def cap(self, request):
        return request.get("max_tokens") or request["max_completion_tokens"]

    def cacheable(self, request):
        first = request["messages"][0]
        return words(first["content"]) if first["role"] == "system" else ""

    def answer(self, request, served):
        message = {"role": "assistant", "content": served.text}
        message |= {"reasoning_content": served.thinking} if served.thinking else {}
        if served.tool:
            function = {"name": served.tool[0], "arguments": json.dumps(served.tool[1])}
            message["tool_calls"] = [{"id": call_id(), "type": "function", "function": function}]
        whole = "tool_calls" if served.tool else "stop"
        reason = {"whole": whole, "cut": "length", "refused": "content_filter"}[served.ending]
        return {
            "id": "scripted",
            "object": "chat.completion",
            "created": 0,
            "model": request["model"],
            "choices": [{"index": 0, "finish_reason": reason, "message": message}],
            "usage": {
                "prompt_tokens": served.input,
                "completion_tokens": served.output,
                "total_tokens": served.input + served.output,
                "prompt_tokens_details": {"cached_tokens": served.read, "cache_write_tokens": served.written},
                "completion_tokens_details": {"reasoning_tokens": served.thinking_tokens},
            },
        }

    def stream(self, request, answer):
        choice, usage = answer.pop("choices")[0], answer.pop("usage")
        message = choice["message"]
        deltas = [{"role": "assistant"}]
        deltas += [
            {name: piece}
            for name in ("reasoning_content", "content")
            for piece in pieces(message.get(name, ""))
        ]
        for call in message.get("tool_calls", []):
            function = call["function"]
            deltas.append({"tool_calls": [call | {"index": 0, "function": function | {"arguments": ""}}]})
            deltas += [
                {"tool_calls": [{"index": 0, "function": {"arguments": piece}}]}
                for piece in pieces(function["arguments"])
            ]
        parts = [{"index": 0, "delta": delta} for delta in deltas]
        parts.append({"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]})
        answer["object"] = "chat.completion.chunk"
        chunks = [answer | {"choices": [part]} for part in parts]
        if request.get("stream_options", {}).get("include_usage"):
            chunks.append(answer | {"choices": [], "usage": usage})
        return "".join(f"data: {data}\n\n" for data in [*map(json.dumps, chunks), "[DONE]"])


class Responses(Dialect):
    request_type = "openai.types.responses.response_create_params.ResponseCreateParams"
    answer_type = "openai.types.responses.Response"
    event_type = "openai.types.responses.ResponseStreamEvent"

    def own_fault(self, request):
        if request["max_output_tokens"] < 16:
            return "Invalid 'max_output_tokens': integer below minimum value.", "max_output_tokens"
        for name in request.keys() & {"temperature", "top_p"}:
            return f"Unsupported parameter: '{name}' is not supported with this model.", name
        return None

    def calls_and_results(self, request):
        items = [] if isinstance(request["input"], str) else request["input"]
        kinds = ("function_call", "function_call_output")
        return [[item["call_id"] for item in items if item.get("type") == kind] for kind in kinds]

    def cap(self, request):
        return request["max_output_tokens"]

    def cacheable(self, request):
        first = {} if isinstance(request["input"], str) else request["input"][0]
        return request.get("instructions") or (
            words(first["content"]) if first.get("role") == "system" else ""
        )

    def answer(self, request, served):
        output = []
        if served.thinking:
            summary = [{"type": "summary_text", "text": served.thinking}]
            output.append(
                {"type": "reasoning", "id": "rs_1", "summary": summary, "encrypted_content": "sealed"}
            )
        if served.text:
            part = {"type": "output_text", "text": served.text, "annotations": []}
            output.append(
                {
                    "type": "message",
                    "id": "msg_1",
                    "role": "assistant",
                    "status": "completed",
                    "content": [part],
                }
            )
        if served.tool:
            arguments = json.dumps(served.tool[1])
            output.append(
                {
                    "type": "function_call",
                    "id": call_id(),
                    "call_id": call_id(),
                    "status": "completed",
                    "name": served.tool[0],
                    "arguments": arguments,
                }
                | ({"namespace": served.tool[2]} if served.tool[2:] else {})
            )
        reason = {"cut": "max_output_tokens", "refused": "content_filter"}.get(served.ending)
        return {
            "id": "resp_1",
            "object": "response",
            "created_at": 0,
            "model": request["model"],
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "error": None,
            "output": output,
            "parallel_tool_calls": True,
            "tool_choice": "auto",
            "tools": [],
            "usage": {
                "input_tokens": served.input,
                "input_tokens_details": {"cached_tokens": served.read, "cache_write_tokens": served.written},
                "output_tokens": served.output,
                "output_tokens_details": {"reasoning_tokens": served.thinking_tokens},
                "total_tokens": served.input + served.output,
            },
        }

    def stream(self, request, answer):
        begun = answer | {"status": "in_progress", "output": [], "usage": None}
        events = [{"type": "response.created", "response": begun}]
        for index, item in enumerate(answer["output"]):
            empty = item | {"content": []} if item["type"] == "message" else item
            events.append({"type": "response.output_item.added", "output_index": index, "item": empty})
            for part in item.get("content", []):
                where = {"item_id": item["id"], "output_index": index, "content_index": 0}
                events.append({"type": "response.content_part.added", "part": part | {"text": ""}} | where)
                delta = {"type": "response.output_text.delta", "logprobs": []} | where
                events += [delta | {"delta": piece} for piece in pieces(part["text"])]
            events.append({"type": "response.output_item.done", "output_index": index, "item": item})
        events.append({"type": f"response.{answer['status']}", "response": answer})
        return self.wire([event | {"sequence_number": number} for number, event in enumerate(events)])


class Messages(Dialect):
    request_type = "anthropic.types.message_create_params.MessageCreateParams"
    answer_type = "anthropic.types.Message"
    event_type = "anthropic.types.RawMessageStreamEvent"
    untyped = frozenset({"temperature", "top_p"})
    unknown = "{}: Extra inputs are not permitted"

    def own_fault(self, request):
        budget = request.get("thinking", {}).get("budget_tokens")
        if budget is not None and not 1024 <= budget < request["max_tokens"]:
            return "`max_tokens` must be greater than `thinking.budget_tokens`.", None
        if request["max_tokens"] > 21_333 and not request.get("stream"):
            return "Streaming is required for operations that may take longer than 10 minutes.", None
        for name in request.keys() & self.untyped:
            return f"`{name}` is deprecated for this model.", None
        return None

    def calls_and_results(self, request):
        contents = [one["content"] for one in request["messages"] if isinstance(one["content"], list)]
        blocks = [block for content in contents for block in content]
        calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
        return calls, [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]

    def cap(self, request):
        return request["max_tokens"]

    def cacheable(self, request):
        system = request.get("system", "")
        return words(system) if isinstance(system, list) and "cache_control" in system[-1] else ""

    def error(self, error):
        kinds = {
            401: "authentication_error",
            404: "not_found_error",
            429: "rate_limit_error",
            529: "overloaded_error",
        }
        kind = kinds.get(error.status, "invalid_request_error" if error.status < 500 else "api_error")
        return {"type": "error", "error": {"type": kind, "message": error.message}}

    def answer(self, request, served):
        content = [{"type": "thinking", "thinking": served.thinking, "signature": "signed"}] * bool(
            served.thinking
        )
        content += [{"type": "text", "text": served.text}] * bool(served.text)
        if served.tool:
            content.append(
                {"type": "tool_use", "id": call_id(), "name": served.tool[0], "input": served.tool[1]}
            )
        whole = "tool_use" if served.tool else "end_turn"
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_reason": {"whole": whole, "cut": "max_tokens", "refused": "refusal"}[served.ending],
            "usage": {
                "input_tokens": served.plain,
                "cache_read_input_tokens": served.read,
                "cache_creation_input_tokens": served.written,
                "output_tokens": served.output,
                "output_tokens_details": {"thinking_tokens": served.thinking_tokens},
            },
        }

    def stream(self, request, answer):
        usage = answer["usage"]
        so_far = usage | {"output_tokens": 1, "output_tokens_details": None}
        events = [
            {
                "type": "message_start",
                "message": answer | {"content": [], "stop_reason": None, "usage": so_far},
            }
        ]
        for index, block in enumerate(answer["content"]):
            if block["type"] == "tool_use":
                empty = block | {"input": {}}
                deltas = [
                    {"type": "input_json_delta", "partial_json": one}
                    for one in pieces(json.dumps(block["input"]))
                ]
            else:
                grown = [name for name in block if name != "type"]
                empty = block | dict.fromkeys(grown, "")
                deltas = [
                    {"type": f"{name}_delta", name: one} for name in grown for one in pieces(block[name])
                ]
            events.append({"type": "content_block_start", "index": index, "content_block": empty})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        final = {name: usage[name] for name in ("output_tokens", "output_tokens_details")}
        events.append(
            {"type": "message_delta", "delta": {"stop_reason": answer["stop_reason"]}, "usage": final}
        )
        return self.wire([*events, {"type": "message_stop"}])


DIALECTS = {"/v1/chat/completions": Chat(), "/v1/responses": Responses(), "/v1/messages": Messages()}
