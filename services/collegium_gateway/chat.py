"""A chat request whose cost has a bound, and the usage in a provider's answer."""

import json
from dataclasses import dataclass
from typing import Any

from collegium.api.calls import Usage
from collegium_gateway.errors import Failure

# What is not here could cost more than its tokens: several choices, web search, audio, a priority tier.
_FIELDS = frozenset(
    "model messages stream stream_options max_tokens max_completion_tokens temperature top_p top_k stop seed "  # noqa: SIM905
    "frequency_penalty presence_penalty logit_bias logprobs top_logprobs response_format tools tool_choice "
    "parallel_tool_calls reasoning_effort verbosity user metadata store prompt_cache_key n".split()
)
_TEMPLATE_TOKENS = 64
"""What a server's chat template may add, such as a system prompt of its own."""
_TOOL_TEMPLATE_TOKENS = 1024


@dataclass(frozen=True)
class Chat:
    model: str
    body: dict[str, Any]
    """Without the model, the cap on tokens and the stream's options, which the gateway sets."""
    output_tokens: int | None
    stream: bool
    wants_usage: bool

    @classmethod
    def parse(cls, content: bytes) -> "Chat":
        try:
            body = {name: value for name, value in json.loads(content).items() if value is not None}
        except (ValueError, AttributeError, RecursionError):
            raise _invalid("The request is not a JSON object.") from None
        if unknown := body.keys() - _FIELDS:
            raise _invalid(
                f"The gateway cannot bound the cost of a call with `{min(unknown)}`. Leave it out."
            )
        if body.pop("n", 1) != 1:
            raise _invalid("`n` must be 1. Make one call for each reply.")
        model, messages = body.pop("model", None), body.get("messages")
        if not isinstance(model, str) or not isinstance(messages, list) or not messages:
            raise _invalid("A call needs a `model`, as provider/name, and a list of `messages`.")
        if not all(map(_is_text, messages)):
            raise _invalid(
                "Every message must be text: the cost of an image, a sound or a file has no bound."
            )
        tools = body.get("tools", [])
        if not isinstance(tools, list) or any(
            not isinstance(t, dict) or t.get("type") != "function" for t in tools
        ):
            raise _invalid("`tools` must be a list of functions.")
        cap = body.pop("max_completion_tokens", body.pop("max_tokens", None))
        if cap is not None and (type(cap) is not int or cap < 1):
            raise _invalid("`max_tokens` must be a whole number above zero.")
        options = body.pop("stream_options", {})
        wants_usage = isinstance(options, dict) and options.get("include_usage") is True
        return cls(model, body, cap, body.pop("stream", False) is True, wants_usage)

    @property
    def input_tokens(self) -> int:
        """An upper bound, for any tokenizer: no token is shorter than a byte."""
        prompt = [self.body.get(name) for name in ("messages", "tools", "response_format")]
        size = len(json.dumps(prompt, ensure_ascii=False).encode(errors="replace"))
        return size + _TEMPLATE_TOKENS + _TOOL_TEMPLATE_TOKENS * bool(self.body.get("tools"))


def usage_of(answer: Any) -> Usage | None:
    try:
        usage = answer["usage"]
        prompt, completion = usage["prompt_tokens"], usage["completion_tokens"]
        found = Usage(
            input_tokens=prompt,
            # Some providers count reasoning in the total alone.
            output_tokens=max(completion, (usage.get("total_tokens") or 0) - prompt),
            cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
        )
    except (LookupError, TypeError, ValueError, AttributeError):
        return None
    # No prompt has no tokens: zeros mean that the server does not count.
    return found if found.input_tokens else None


def _is_text(message: Any) -> bool:
    if not isinstance(message, dict) or message.get("audio"):
        return False
    content = message.get("content")
    if isinstance(content, list):
        return all(
            isinstance(p, dict) and p.get("type") == "text" and "cache_control" not in p for p in content
        )
    return content is None or isinstance(content, str)


def _invalid(message: str) -> Failure:
    return Failure(400, "InvalidRequest", message)
