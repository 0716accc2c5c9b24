"""What metering adds to a model call, while many are under way."""

import asyncio
import socket
import time
from collections.abc import Iterator
from multiprocessing import Process
from statistics import median
from uuid import uuid4

import aiohttp
import psutil
import uvloop
from aiohttp import web

from benchmarks.performance import local
from benchmarks.performance.rows import Row, cost, duration
from collegium.providers import Providers
from collegium.tokens import Claims
from collegium_cli.local.services import start
from collegium_cli.local.state import StateFolder
from collegium_model_apis import APIS
from collegium_model_apis.api import Api, Question
from tests.support.dialects import DIALECTS, Served
from tests.support.stage import MODEL, SCRIPTED, Stage
from tests.support.workspace import children

CALLERS, CALLS, PROVIDER_SECONDS = 64, 30, 0.5
PROMPT = "Improve this program. " * 200


def provide(listener: socket.socket) -> None:
    served = Served(
        "Done.", "", None, "whole", plain=1000, read=0, written=0, answer_tokens=2, thinking_tokens=0
    )

    async def answer(request: web.Request) -> web.Response:
        await request.read()
        await asyncio.sleep(PROVIDER_SECONDS)
        return web.json_response(DIALECTS[request.path].answer({"model": "small"}, served))

    app = web.Application()
    app.router.add_routes([web.post(path, answer) for path in DIALECTS])
    web.run_app(app, sock=listener, print=None)


async def latency(url: str, api: Api, tokens: list[str], calls: int = CALLS) -> float:
    """The median. Callers begin evenly spread over one call's time, and call again as soon as answered."""
    seconds = []

    async def caller(number: int, token: str) -> None:
        await asyncio.sleep(PROVIDER_SECONDS * number / len(tokens))
        headers = {"Authorization": f"Bearer {token}"}
        async with aiohttp.ClientSession(headers=headers, raise_for_status=True) as http:
            for _ in range(calls):
                body = api.request(
                    Question(MODEL, [{"role": "user", "content": f"{uuid4()} {PROMPT}"}], 4096)
                )
                began = time.perf_counter()
                async with http.post(f"{url}/v1{api.path}", json=body) as answer:
                    await answer.read()
                seconds.append(time.perf_counter() - began)

    await asyncio.gather(*(caller(number, token) for number, token in enumerate(tokens)))
    return median(seconds)


def measure() -> Iterator[Row]:
    with local.scratch() as folder, socket.create_server(("127.0.0.1", 0), backlog=256) as listener:
        provider = Process(target=provide, args=(listener,), daemon=True)
        provider.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        stage = Stage(folder)
        trial = stage.campaign(agents=CALLERS, budget={"usd": 1000})
        stage.archive.close()
        scripted = SCRIPTED | {"url": f"{url}/v1", "concurrency": CALLERS, "apis": list(APIS)}
        with start(
            StateFolder(folder), Providers.model_validate({"providers": {"scripted": scripted}})
        ) as services:
            scope = {"role": "agent", "namespace": trial.namespace, "campaign": trial.uid}
            tokens = [services.token(Claims(**scope, agent=agent.name)) for agent in trial.agents]
            uvloop.run(latency(services.gateway_url, APIS["chat"], tokens, calls=2))
            archive = children(psutil.Process(), "collegium_archive")
            direct, before = uvloop.run(latency(url, APIS["chat"], tokens)), local.processor_seconds(archive)
            metered = {
                name: uvloop.run(latency(services.gateway_url, api, tokens)) for name, api in APIS.items()
            }
            spent = local.processor_seconds(archive) - before
        provider.kill()
    for name, seconds in metered.items():
        added, work = (
            seconds / direct - 1,
            f"A call of the `{name}` API through the gateway, {CALLERS} callers",
        )
        reference = f"called directly: {duration(direct)}"
        yield Row(work, duration(seconds), reference, f"{added:+.1%}", "under 2%", added < 0.02)
    yield cost("Processor time of the archive for such a call", spent / (len(APIS) * CALLERS * CALLS))
