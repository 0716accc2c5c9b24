"""The gateway as a web application."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from collegium.api.calls import EPOCH_HEADER, RUN_HEADER, STAGE_HEADER, Call
from collegium.providers import Providers
from collegium.tokens import Claims, InvalidToken, sign, verify
from collegium_gateway.calls import Calls
from collegium_gateway.chat import Chat
from collegium_gateway.errors import Failure
from collegium_gateway.ledger import Ledger

MAX_BYTES = 4 * 2**20


def create_app(providers: Providers, archive_url: str, key: str) -> Starlette:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    ledger = Ledger(archive_url, sign(Claims(role="gateway"), key))
    calls = Calls(providers, ledger, registry)
    streams: set[asyncio.Task[Any]] = set()

    async def complete(request: Request) -> Response:
        claims = _claims(request, key)
        chat = Chat.parse(await _body(request))
        call = _call(request, claims, chat)
        if not chat.stream:
            answer = await calls.make(call, chat, lambda data: None, request.is_disconnected)
            return Response(json.dumps(answer), media_type="application/json")

        # A task of its own reads the stream to its end, and so learns its usage, even if the caller leaves.
        events: asyncio.Queue[str | None] = asyncio.Queue()
        stream = asyncio.create_task(calls.make(call, chat, events.put_nowait, request.is_disconnected))
        streams.add(stream)
        stream.add_done_callback(streams.discard)
        stream.add_done_callback(lambda _: events.put_nowait(None))
        first = await events.get()
        if first is None:
            await stream
        return StreamingResponse(_events(first, events, stream), media_type="text/event-stream")

    async def healthz(request: Request) -> Response:
        return Response(status_code=204)

    async def metrics(request: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        heartbeat = asyncio.create_task(ledger.keep_alive())
        yield
        heartbeat.cancel()
        await ledger.close()

    routes = [
        Route("/v1/chat/completions", complete, methods=["POST"]),
        Route("/healthz", healthz),
        Route("/metrics", metrics),
    ]
    return Starlette(routes=routes, lifespan=lifespan, exception_handlers={Failure: _answer})


async def _answer(request: Request, failure: Exception) -> Response:
    assert isinstance(failure, Failure)
    # The gateway has done what retrying there is to do. OpenAI's clients heed this header.
    return JSONResponse(failure.body(), failure.status, headers={"x-should-retry": "false"})


def _claims(request: Request, key: str) -> Claims:
    try:
        claims = verify(request.headers.get("authorization", "").removeprefix("Bearer "), key)
    except InvalidToken as error:
        raise Failure(401, "InvalidToken", str(error)) from None
    if claims.role not in ("agent", "referee"):
        raise Failure(403, "Forbidden", "Only a campaign's agents and referees may call a model.")
    return claims


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > MAX_BYTES:
            raise Failure(400, "InvalidRequest", f"A request may be {MAX_BYTES // 2**20} MiB at the most.")
    return bytes(body)


def _call(request: Request, claims: Claims, chat: Chat) -> Call:
    run, epoch = (request.headers.get(name, "") for name in (RUN_HEADER, EPOCH_HEADER))
    return Call(
        campaign=claims.campaign or "",
        agent=claims.agent,
        pool=claims.pool,
        run=int(run) if run.isdecimal() else None,
        epoch=int(epoch) if epoch.isdecimal() else None,
        model=chat.model,
        stage=request.headers.get(STAGE_HEADER, "other"),
        input_tokens=chat.input_tokens,
        output_tokens=chat.output_tokens,
    )


async def _events(
    data: str | None, events: asyncio.Queue[str | None], stream: asyncio.Task[Any]
) -> AsyncIterator[str]:
    while data is not None:
        yield f"data: {data}\n\n"
        data = await events.get()
    try:
        await stream
    except Failure as failure:
        yield f"data: {json.dumps(failure.body())}\n\n"
    else:
        yield "data: [DONE]\n\n"
