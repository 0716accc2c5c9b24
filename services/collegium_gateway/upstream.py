"""One attempt at a provider."""

import asyncio
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import httpx2

from collegium.api.base import CollegiumError
from collegium.api.calls import Usage
from collegium.providers import Provider
from collegium_gateway.failures import Classifier, ErrorResponse, ProviderFailure
from collegium_gateway.request import ModelRequest
from collegium_model_apis.api import MALFORMED, Api, Json
from collegium_model_apis.messages import VERSION

FREE = Usage(input_tokens=0, output_tokens=0)
MOST_TOKENS_A_SECOND = 1000
"""Bounds what a provider can have written before it gave up or hung up."""
HANG_UP_SECONDS = 5
"""A provider that keeps closing connections this soon, with no answer, is serving nothing."""
_EVENTS = "text/event-stream"
_MAX_EVENT_BYTES = 16 * 2**20
Emit = Callable[[str], None]
"""Takes a stream's next event, as it goes on the wire."""


@dataclass(frozen=True)
class Attempt:
    usage: Usage | None
    """None when the provider may have charged and did not say."""
    answer: Json | None = None
    failure: ProviderFailure | None = None
    has_stopped: bool = False
    """Whether the provider is known to have stopped work when the attempt ended."""
    seconds: float = 0

    @property
    def most_output_tokens(self) -> int | None:
        return round(self.seconds * MOST_TOKENS_A_SECOND) if self.has_stopped and not self.usage else None


class Upstream:
    def __init__(self, name: str, provider: Provider) -> None:
        self.name = name
        self.slots = asyncio.Semaphore(provider.concurrency)
        self._provider = provider
        self._key = os.environ.get(provider.key_env, "").strip() if provider.key_env else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise CollegiumError(f"{provider.key_env} holds a line break or a character that no key has.")
        self.classifier = Classifier(name, provider, self._key)
        self._seconds = provider.timeout.total_seconds()
        self._is_hanging_up = False

    def url(self, path: str) -> str:
        return self._provider.url.rstrip("/") + path

    def headers(self, api: Api) -> dict[str, str]:
        headers = {"Content-Type": "application/json"}
        if api.name == "messages":
            headers |= {"anthropic-version": VERSION} | ({"x-api-key": self._key} if self._key else {})
        # Other servers of Anthropic's API differ in which of the two headers they read.
        if self._key and not (api.name == "messages" and "//api.anthropic.com" in self._provider.url):
            headers["Authorization"] = f"Bearer {self._key}"
        return headers

    async def attempt(self, request: ModelRequest, body: Json, emit: Emit, suffix: str = "") -> Attempt:
        """`body` is sent as it is. With a `suffix` to the API's path, any object will do as the answer."""
        began = time.monotonic()
        attempt = await self._send(request, body, emit, suffix)
        return replace(attempt, seconds=time.monotonic() - began)

    async def close(self) -> None:
        await self._http.close()

    @cached_property
    def _http(self) -> aiohttp.ClientSession:
        """Not httpx2, which takes far longer over each call."""
        # With `trust_env`, aiohttp would look for a proxy on a thread at every call.
        address, proxies = urlsplit(self._provider.url), getproxies()
        proxy = None if proxy_bypass(address.netloc) else proxies.get(address.scheme, proxies.get("all"))
        # Many servers close a connection that has been idle for five seconds.
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4, ssl=httpx2.create_ssl_context())
        return aiohttp.ClientSession(
            connector=connector,
            proxy=proxy and (proxy if "://" in proxy else f"http://{proxy}"),
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=aiohttp.ClientTimeout(sock_connect=10),
        )

    async def _send(self, request: ModelRequest, body: Json, emit: Emit, suffix: str) -> Attempt:
        api, began, response = request.api, time.monotonic(), None
        url, headers = self.url(api.path + suffix + request.query), self.headers(api) | dict(request.headers)
        try:
            sending = self._http.post(
                url, data=json.dumps(body).encode(), headers=headers, allow_redirects=False
            )
            async with asyncio.timeout(self._seconds), sending as response:
                self._is_hanging_up, is_success = False, response.status < 300
                if is_success and _is_stream(response):
                    return await self._relay(request, body, response, emit)
                document = parse(await response.read())
            if not is_success:
                return self._refused(response.status, document, response, body)
            if suffix and isinstance(document, dict):
                return Attempt(FREE, document)
            return self._whole(request, body, document, response)
        except (
            aiohttp.ClientConnectorError,
            aiohttp.ConnectionTimeoutError,
            aiohttp.ClientHttpProxyError,
        ) as error:
            return self._passing(FREE, f"cannot be reached at {self._provider.url} ({error})")
        except TimeoutError:
            return self._passing(None, f"did not finish its answer in {self._seconds:g} s")
        except (aiohttp.ClientError, httpx2.SSEError) as error:
            if response is None:
                return self._hung_up(time.monotonic() - began)
            return self._passing(None, f"broke off its answer ({type(error).__name__})")

    def _hung_up(self, seconds: float) -> Attempt:
        is_free = self._is_hanging_up and seconds < HANG_UP_SECONDS
        self._is_hanging_up = True
        attempt = self._passing(FREE if is_free else None, "closed the connection with no answer")
        return replace(attempt, has_stopped=True)

    def _whole(
        self, request: ModelRequest, body: Json, answer: Any, response: aiohttp.ClientResponse
    ) -> Attempt:
        api, usage = request.api, _usage(request.api, answer)
        try:
            if error := api.error(answer):
                return self._error_inside(error, response, body, usage)
            api.reply(answer)
        except MALFORMED:
            beginning = str(answer).replace(self._key or "\0", "…")[:120]
            return self._passing(usage, f"sent what is not an answer of {api.path}: {beginning!r}")
        if request.stream and not _is_stream(response):
            return self._passing(usage, "answered whole where a stream was asked for")
        # A client would stumble over a usage of the wrong shape.
        return Attempt(usage, answer if usage else {**answer, "usage": None})

    async def _relay(
        self, request: ModelRequest, body: Json, response: aiohttp.ClientResponse, emit: Emit
    ) -> Attempt:
        api, stream = request.api, request.api.stream()
        wants_usage = request.body.get("stream_options", {}).get("include_usage") is True
        try:
            async for event in _events(response):
                if event.data == "[DONE]":
                    stream.has_ended = True
                    break
                if not event.data:
                    continue
                data = json.loads(event.data)
                if error := api.error(data):
                    return self._error_inside(error, response, body, _usage(api, data.get("response")))
                # Written out first, since the stream keeps the event's parts and adds to them.
                name = f"event: {event.event}\n" if event.event != "message" else ""
                written = f"{name}data: {json.dumps(data)}\n\n"
                stream.add(data)
                # A chat's last chunk has the usage and no choice. A caller that did not ask would trip on it.
                if request.stream and (wants_usage or data.get("choices") != []):
                    emit(written)
            answer = stream.answer()
        except MALFORMED:
            return self._passing(None, f"sent what is not a stream of {api.path}")
        if not stream.has_ended:
            return self._passing(None, "broke off its answer")
        return self._whole(request, body, answer, response)

    def _refused(self, status: int, error: Any, response: aiohttp.ClientResponse, body: Json) -> Attempt:
        failure = self.classifier.classify(ErrorResponse.read(status, error, response.headers), body)
        # A proxy that gave up waiting cannot say whether the model went on to finish.
        return Attempt(None if status in (504, 524) else FREE, failure=failure)

    def _error_inside(
        self, error: Any, response: aiohttp.ClientResponse, body: Json, usage: Usage | None
    ) -> Attempt:
        """In a stream, or if it is a passing one, it may have struck after the model had begun."""
        failure = self.classifier.classify(ErrorResponse.read(None, error, response.headers), body)
        may_have_begun = failure.kind == "passing" or _is_stream(response)
        return Attempt(usage or (None if may_have_begun else FREE), failure=failure, has_stopped=True)

    def _passing(self, usage: Usage | None, what: str) -> Attempt:
        return Attempt(usage, failure=self.classifier.unavailable(what))


def parse(content: bytes) -> Any:
    """The JSON in a body, or else its text."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return content.decode(errors="replace")


def _events(response: aiohttp.ClientResponse) -> httpx2.EventSource:
    """aiohttp has no reader of server-sent events."""
    request, headers = httpx2.Request("POST", str(response.url)), {"content-type": _EVENTS}
    source = httpx2.Response(200, headers=headers, content=response.content.iter_any(), request=request)
    return httpx2.EventSource(source, max_event_size=_MAX_EVENT_BYTES)


def _is_stream(response: aiohttp.ClientResponse) -> bool:
    return response.content_type == _EVENTS


def _usage(api: Api, answer: Any) -> Usage | None:
    try:
        usage = Usage(**api.usage(answer))
    except (*MALFORMED, OverflowError):
        return None
    # No prompt has no tokens: zeros mean that the server does not count.
    return usage if usage.input_tokens else None
