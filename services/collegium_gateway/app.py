"""The gateway as a web application."""

import asyncio
import json
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, ProcessCollector, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route

from collegium.api.calls import EPISODE_HEADER, EPISODE_ID, EPOCH_HEADER, RUN_HEADER, STAGE_HEADER, Call
from collegium.providers import Providers
from collegium.tokens import Claims, InvalidToken, renewing, verify
from collegium_gateway.calls import Calls
from collegium_gateway.errors import Failure, invalid
from collegium_gateway.ledger import Ledger
from collegium_gateway.metrics import Metrics
from collegium_gateway.request import ModelRequest
from collegium_model_apis import APIS
from collegium_model_apis.api import Api, Json

MAX_BYTES = 4 * 2**20
_PASSED_HEADERS = ("anthropic-version", "anthropic-beta")


def create_app(providers: Providers, archive_url: str, key: str) -> Starlette:
    metrics = Metrics(providers.providers)
    ProcessCollector(registry=metrics.registry)
    ledger = Ledger(archive_url, renewing(Claims(role="gateway"), key))
    calls = Calls(providers, ledger, metrics)
    streams: set[asyncio.Task[Any]] = set()

    async def call_model(api: Api, http: Request) -> Response:
        claims, request = _claims(http, key), await _request(api, http)
        call = _call(http, claims, request)
        if not request.stream:
            return _json(await calls.make(call, request, lambda event: None, http.is_disconnected))

        # A task of its own reads the stream to its end, and so learns its usage, even if the caller leaves.
        events: asyncio.Queue[str | None] = asyncio.Queue()
        stream = asyncio.create_task(calls.make(call, request, events.put_nowait, http.is_disconnected))
        streams.add(stream)
        stream.add_done_callback(streams.discard)
        stream.add_done_callback(lambda _: events.put_nowait(None))
        first = await events.get()
        if first is None:
            await stream
        return StreamingResponse(_events(api, first, events, stream), media_type="text/event-stream")

    async def count_tokens(http: Request) -> Response:
        """Counting is free, so nothing is reserved."""
        claims, request = _claims(http, key), await _request(APIS["messages"], http)
        upstream = calls.upstream(request)
        _require(request.model, await ledger.models(claims))
        body = request.body | {"model": request.model.partition("/")[2]}
        async with upstream.slots:
            attempt = await upstream.attempt(request, body, lambda event: None, "/count_tokens")
        if attempt.failure:
            raise attempt.failure
        return _json(attempt.answer or {})

    async def list_models(http: Request) -> Response:
        names = await ledger.models(_claims(http, key))
        ends = {"first_id": min(names, default=None), "last_id": max(names, default=None), "has_more": False}
        return _json({"object": "list", "data": [_described(name, providers) for name in names]} | ends)

    async def get_model(http: Request) -> Response:
        name = http.path_params["name"]
        _require(name, await ledger.models(_claims(http, key)))
        return _json(_described(name, providers))

    async def healthz(http: Request) -> Response:
        return Response(status_code=204)

    async def export_metrics(http: Request) -> Response:
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        heartbeat = asyncio.create_task(ledger.keep_alive())
        yield
        heartbeat.cancel()
        await ledger.close()
        await calls.close()

    routes = [
        *(Route(f"/v1{api.path}", partial(call_model, api), methods=["POST"]) for api in APIS.values()),
        Route("/v1/messages/count_tokens", count_tokens, methods=["POST"]),
        Route("/v1/models", list_models),
        Route("/v1/models/{name:path}", get_model),
        Route("/healthz", healthz),
        Route("/metrics", export_metrics),
    ]
    return Starlette(routes=routes, lifespan=lifespan, exception_handlers={Failure: _answer})


def _json(document: Json, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """Escaped, since a provider's text may end in half of a character."""
    return Response(json.dumps(document), status, headers, media_type="application/json")


async def _answer(http: Request, failure: Exception) -> Response:
    assert isinstance(failure, Failure)
    # The gateway has done what retrying there is to do. OpenAI's and Anthropic's clients heed this header.
    return _json(failure.body(), failure.status, {"x-should-retry": "false"})


def _claims(http: Request, key: str) -> Claims:
    bearer = http.headers.get("authorization", "").removeprefix("Bearer ")
    try:
        claims = verify(bearer or http.headers.get("x-api-key", ""), key)
    except InvalidToken as error:
        raise Failure(401, "InvalidToken", str(error)) from None
    if claims.role not in ("agent", "referee"):
        raise Failure(403, "Forbidden", "Only a campaign's agents and referees may call a model.")
    return claims


async def _request(api: Api, http: Request) -> ModelRequest:
    body = bytearray()
    async for part in http.stream():
        body += part
        if len(body) > MAX_BYTES:
            raise invalid(f"A request may be {MAX_BYTES // 2**20} MiB at the most.")
    headers = {name: ",".join(http.headers.getlist(name)) for name in _PASSED_HEADERS if name in http.headers}
    if not all(value.isascii() for value in headers.values()):
        raise invalid(f"The headers {' and '.join(_PASSED_HEADERS)} must be ASCII.")
    query = "?beta=true" if http.query_params.get("beta") == "true" else ""
    return ModelRequest.parse(api, bytes(body), headers, query)


def _call(http: Request, claims: Claims, request: ModelRequest) -> Call:
    run, epoch, episode = (http.headers.get(name, "") for name in (RUN_HEADER, EPOCH_HEADER, EPISODE_HEADER))
    return Call(
        campaign=claims.campaign or "",
        agent=claims.agent,
        pool=claims.pool,
        run=int(run) if run.isdecimal() else None,
        epoch=int(epoch) if epoch.isdecimal() else None,
        model=request.model,
        stage=http.headers.get(STAGE_HEADER, "other"),
        episode=episode if re.fullmatch(EPISODE_ID, episode) else None,
        input_tokens=request.input_tokens,
        tier=request.tier,
        caches_for_an_hour=request.caches_for_an_hour,
    )


def _require(model: str, allowed: list[str]) -> None:
    if model not in allowed:
        message = f"This token may not call {model}. Its models: {', '.join(allowed) or 'none'}."
        raise Failure(404, "ModelNotAllowed", message)


def _described(model: str, providers: Providers) -> Json:
    """With the fields of OpenAI's list and of Anthropic's."""
    provider = model.partition("/")[0]
    openai = {"id": model, "object": "model", "created": 0, "owned_by": provider}
    anthropic = {
        "type": "model",
        "display_name": model,
        "created_at": "1970-01-01T00:00:00Z",
        "lifecycle": "active",
    }
    is_known = provider in providers.providers
    return openai | anthropic | {"max_input_tokens": providers.context_window(model) if is_known else None}


async def _events(
    api: Api, event: str | None, events: asyncio.Queue[str | None], stream: asyncio.Task[Any]
) -> AsyncIterator[str]:
    while event is not None:
        yield event
        event = await events.get()
    try:
        await stream
    except Failure as failure:
        yield api.error_event(failure.body())
    else:
        yield api.last_event
