"""The most input that a request can be charged for, and the requests that have no such bound."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from collegium_model_apis.api import Api, Json

PROVIDERS_TOOL = "the provider would run it, outside the sandbox and at a price of its own"
PROVIDERS_STATE = "it relies on state at the provider, whose size is not known. Send the whole conversation"
PROVIDERS_FETCH = "the provider would fetch it. Send text, or an image as base64"
SEVERAL_REPLIES = "it asks for several replies. Make one call for each"
OTHER_MODELS = "it lets the provider call another model"
UNPRICED = "its cost has no known bound"

IMAGE_TOKENS = 50_000
"""A few bytes may hold a huge picture. Providers scale it down, and charge less than this."""
_TEMPLATE_TOKENS = 64
"""What a server's chat template may add, such as a system prompt of its own."""
_TOOL_TEMPLATE_TOKENS = 1024
_CALLERS_TOOLS = re.compile(
    r"function|custom|namespace|local_shell|apply_patch|(bash|text_editor|memory|wait)_\d+"
)
_IMAGES = ("image", "image_url", "input_image")
_UNMEASURED = re.compile(r"audio|video|file|document|container|compaction_trigger|screenshot")
_ADDRESS = re.compile(r"(.+_)?url|file_id")


class Unbounded(Exception):
    def __init__(self, what: str, why: str) -> None:
        super().__init__(f"The gateway refuses {what}: {why}.")


def input_bound(api: Api, body: Json) -> int:
    """An upper bound for any tokenizer, since no token is shorter than a byte."""
    _check_fields(api, body)
    tools = _count_tools(body.get("tools", []))
    images = list(_images(body[api.prompt_field]))
    size = len(json.dumps(body, ensure_ascii=False).encode(errors="replace"))
    text = size - sum(map(len, images))
    return text + _TEMPLATE_TOKENS + _TOOL_TEMPLATE_TOKENS * tools + IMAGE_TOKENS * len(images)


def _check_fields(api: Api, body: Json) -> None:
    for name, why in api.unbounded.items():
        if body.get(name, False) is not False and body[name] != []:
            raise Unbounded(f"`{name}`", why)
    if body.get("n", 1) != 1:
        raise Unbounded("`n` above 1", SEVERAL_REPLIES)
    if "audio" in body.get("modalities", ()):
        raise Unbounded("audio", UNPRICED)
    if body.get("prompt_cache_options", {}).get("ttl") not in (None, "30m"):
        raise Unbounded("this `prompt_cache_options.ttl`", UNPRICED)
    reasoning = body.get("reasoning", {})
    if reasoning.get("mode") not in (None, "standard") or reasoning.get("experimental"):
        raise Unbounded("this mode of `reasoning`", UNPRICED)
    edits = body.get("context_management") or {}
    if any(edit["type"].startswith("compact") for edit in edits.get("edits", ())):
        raise Unbounded("compaction", UNPRICED)


def _count_tools(tools: list[Json]) -> int:
    """How many templates they add to the prompt: one for all, and one for each that the provider defines."""
    templates = int(bool(tools))
    for tool in tools:
        kind = tool.get("type") or "custom"
        is_local = tool.get("execution") == "client" or (tool.get("environment") or {}).get("type") == "local"
        if not (_CALLERS_TOOLS.fullmatch(kind) or (kind in ("shell", "tool_search") and is_local)):
            raise Unbounded(f"the tool `{kind[:60]}`", PROVIDERS_TOOL)
        templates += _count_tools(tool.get("tools", [])) + 2 * (kind not in ("function", "custom"))
    return templates


def _images(content: Any) -> Iterator[str]:
    """The data of each image in a prompt. It raises for any part that is neither that nor text."""
    parts = content if isinstance(content, list) else [content] if isinstance(content, dict) else []
    for part in parts:
        kind, source = part.get("type") or "", part.get("source")
        source = source if isinstance(source, dict) else {}
        if kind in _IMAGES:
            yield _inline(part, source)
        elif kind == "item_reference" or ("id" in part and not (kind or part.get("role"))):
            raise Unbounded("a reference to an earlier item", PROVIDERS_STATE)
        elif any(_ADDRESS.fullmatch(name) and part[name] for name in part) or source.get("url"):
            raise Unbounded("a URL or a file's id", PROVIDERS_FETCH)
        elif part.get("audio") or (_UNMEASURED.search(kind) and source.get("type") != "text"):
            raise Unbounded(f"a part of type `{kind[:60] or 'audio'}`", UNPRICED)
        # A conversation may bring in tools of its own.
        _count_tools(part.get("tools") or [])
        if definition := (part.get("tool") or {}).get("definition"):
            _count_tools([definition])
        yield from _images(part.get("content"))
        if isinstance(part.get("output"), (list, dict)):
            yield from _images(part["output"])


def _inline(part: Json, source: Json) -> str:
    if source.get("type") == "base64":
        return str(source["data"])
    address = part.get("image_url") or ""
    url = address.get("url", "") if isinstance(address, dict) else address
    if not url.startswith("data:image/"):
        raise Unbounded("an image's URL or id", PROVIDERS_FETCH)
    return str(url)
