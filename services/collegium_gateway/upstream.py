"""One attempt at a provider."""

import asyncio
import json
import os
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx2

from collegium.api.base import CollegiumError
from collegium.api.calls import Usage
from collegium.providers import Provider
from collegium_gateway.chat import Chat, usage_of
from collegium_gateway.errors import Failure
from collegium_gateway.http import Connections

FREE = Usage(input_tokens=0, output_tokens=0)
Emit = Callable[[str], None]
"""Takes the data of a stream's next event."""


@dataclass(frozen=True)
class Attempt:
    usage: Usage | None
    """None when the provider may have charged and did not say."""
    answer: dict[str, Any] | None = None
    failure: Failure | None = None
    retry_after: float | None = None
    """Set if another attempt may fare better."""


class Upstream:
    def __init__(self, name: str, provider: Provider) -> None:
        self.name = name
        self.slots = asyncio.Semaphore(provider.concurrency)
        self._provider = provider
        self._key = os.environ.get(provider.key_env, "").strip() if provider.key_env else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise CollegiumError(f"{provider.key_env} holds a line break or a character that no key has.")
        self._seconds = provider.timeout.total_seconds()
        self._connections = Connections(httpx2.Timeout(None, connect=10))
        self._unsupported: defaultdict[str, set[str]] = defaultdict(set)

    async def attempt(self, chat: Chat, output_tokens: int, emit: Emit) -> Attempt:
        url = f"{self._provider.url.rstrip('/')}/chat/completions"
        headers = {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {self._key}"} if self._key else {}
        )
        body = self._body(chat, output_tokens)
        try:
            with self._connections.take() as http:
                request = http.stream("POST", url, content=json.dumps(body), headers=headers)
                async with asyncio.timeout(self._seconds), request as response:
                    if not response.is_success:
                        await response.aread()
                        return self._refused(chat, body, response)
                    if chat.stream:
                        return await self._relay(chat, response, emit)
                    return self._whole(await response.aread())
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            return self._fault(FREE, f"cannot be reached at {self._provider.url} ({error})")
        except TimeoutError:
            return self._fault(None, f"did not finish its answer in {self._seconds:g} s")
        except httpx2.RequestError as error:
            return self._fault(None, f"broke off its answer ({type(error).__name__})")

    def _body(self, chat: Chat, output_tokens: int) -> dict[str, Any]:
        unsupported = self._unsupported[chat.model]
        body = {name: value for name, value in chat.body.items() if name not in unsupported}
        body["model"] = chat.model.partition("/")[2]
        # Ollama reads only the first, and reasoning models refuse it.
        body["max_completion_tokens" if "max_tokens" in unsupported else "max_tokens"] = output_tokens
        return body | ({"stream": True, "stream_options": {"include_usage": True}} if chat.stream else {})

    def _whole(self, content: bytes) -> Attempt:
        answer = _object(content)
        choices = answer.get("choices")
        if not (isinstance(choices, list) and choices and isinstance(_member(choices[0], "message"), dict)):
            return self._fault(usage_of(answer), "sent an answer that is not a chat completion")
        return Attempt(usage_of(answer), answer)

    async def _relay(self, chat: Chat, response: httpx2.Response, emit: Emit) -> Attempt:
        usage, text, ended = None, [], False
        async for event in httpx2.EventSource(response):
            if event.data == "[DONE]":
                ended = True
                break
            chunk = _object(event.data)
            choices = chunk.get("choices") or []
            usage = usage_of(chunk) or usage
            if not chunk or "error" in chunk or not isinstance(choices, list):
                return self._fault(None, "sent an error in the middle of its answer")
            for choice in choices:
                text.append(str(_member(_member(choice, "delta"), "content") or ""))
                ended = ended or bool(_member(choice, "finish_reason"))
            if choices or chat.wants_usage:
                emit(json.dumps(chunk))
        if not ended:
            return self._fault(None, "broke off its answer")
        return Attempt(usage, {"choices": [{"message": {"role": "assistant", "content": "".join(text)}}]})

    def _refused(self, chat: Chat, body: dict[str, Any], response: httpx2.Response) -> Attempt:
        error, status = _object(response.content).get("error"), response.status_code
        said = str(_member(error, "message") or error or response.text)
        said = " ".join((said.replace(self._key, "…") if self._key else said).split())[:500]
        code, parameter = _member(error, "code"), _member(error, "param")
        if code in ("unsupported_parameter", "unsupported_value") and parameter in (
            "max_tokens",
            "temperature",
            "top_p",
        ):
            self._unsupported[chat.model].add(parameter)
            return Attempt(
                FREE,
                failure=Failure(400, "InvalidRequest", said),
                retry_after=0 if parameter in body else None,
            )
        if status in (401, 403):
            # Its words are left out: providers quote a part of the key.
            where = self._provider.key_env or "its settings, which name no key"
            return self._final(
                "ProviderRefusedKey",
                f"refused the key ({status}). Check the key in {where}. On a cluster, correct the Secret "
                f"that providers.{self.name}.keySecret names, and restart the gateway.",
            )
        if status == 402 or code == "insufficient_quota":
            return self._final("ProviderOutOfCredit", f"says that the account has no credit: {said}")
        if status == 404 or code == "model_not_found":
            return self._final(
                "UnknownModel", f"has no model {body['model']!r} at {self._provider.url}: {said}"
            )
        if status in (408, 409, 429) or status >= 500:
            asked = response.headers.get("retry-after", "")
            # A proxy that gave up waiting cannot say whether the model went on to finish.
            usage = None if status in (504, 524) else FREE
            return self._fault(
                usage, f"answered {status}: {said}", min(int(asked), 60) if asked.isdecimal() else 0
            )
        return Attempt(
            FREE, failure=Failure(400, "InvalidRequest", f"Provider {self.name} answered {status}: {said}")
        )

    def _fault(self, usage: Usage | None, what: str, retry_after: float = 0) -> Attempt:
        return Attempt(
            usage,
            None,
            Failure(502, "ProviderUnavailable", f"Provider {self.name} {what.rstrip('.')}."),
            retry_after,
        )

    def _final(self, code: str, what: str) -> Attempt:
        return Attempt(FREE, failure=Failure(424, code, f"Provider {self.name} {what}"))


def _object(content: str | bytes) -> dict[str, Any]:
    try:
        found = json.loads(content)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _member(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, dict) else None
