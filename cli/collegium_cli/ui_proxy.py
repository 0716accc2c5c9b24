"""Serves an archive's pages for `collegium ui`: a proxy on loopback that adds the owner's token.

It opens with a secret in its address, which becomes a cookie, so that other users of the machine stay out.
"""

import asyncio
import secrets
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from html import escape
from urllib.parse import urlsplit

import httpx2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route

from collegium.api.base import CollegiumError
from collegium.client import Archive
from collegium_cli.place import Place

_REQUEST_HEADERS = ("accept", "content-type")
_RESPONSE_HEADERS = (
    "content-type",
    "content-security-policy",
    "x-content-type-options",
    "referrer-policy",
    "cache-control",
    "content-disposition",
    "location",
)
PATIENCE_SECONDS = 10
_UNREACHABLE = (httpx2.TransportError, CollegiumError, RuntimeError)
"""A client that another request has just closed raises the last."""
_WAITING_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Waiting for the archive · Collegium</title>
<h1>Waiting for the archive</h1>
<p id="refusal">The archive does not answer: {cause}</p><p>{advice}</p></html>"""


class ArchiveConnection:
    """The proxy's client of the archive. It reconnects when the `collegium run` that served it ends."""

    def __init__(self, place: Place) -> None:
        self._place = place
        self._visit = ExitStack()

    def __enter__(self) -> "ArchiveConnection":
        self.reconnect()
        return self

    def __exit__(self, *_: object) -> None:
        self._visit.close()

    def is_handing_over(self) -> bool:
        return self._place.folder is not None and self._place.folder.is_asked_for()

    async def hand_over_when_asked(self) -> None:
        """Hands the state folder to a `collegium run` that asks for it, and then uses that one's archive."""
        while folder := self._place.folder:
            if folder.is_asked_for():
                self._visit.close()
                while folder.is_asked_for():
                    await asyncio.sleep(0.2)
                with suppress(CollegiumError):
                    self.reconnect()
            await asyncio.sleep(0.3)

    async def send(self, method: str, target: str, headers: dict[str, str], body: bytes) -> httpx2.Response:
        """A form may have arrived, so it is sent only once, and to an archive that has just answered."""
        if method == "GET":
            return await self._get(target, headers)
        await self._get("/healthz", {})
        return await run_in_threadpool(self.archive.forward, method, target, headers, body)

    async def _get(self, target: str, headers: dict[str, str]) -> httpx2.Response:
        deadline = None
        while True:
            archive = self.archive
            try:
                return await run_in_threadpool(archive.forward, "GET", target, headers, b"")
            except _UNREACHABLE:
                if deadline and time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.5 if deadline else 0)
                if self.archive is archive and not self.is_handing_over():
                    # On this thread, the main one, as a child process ends with the thread that started it.
                    with suppress(CollegiumError, OSError):
                        self.reconnect()
                deadline = deadline or time.monotonic() + PATIENCE_SECONDS

    def reconnect(self) -> None:
        self._visit.close()
        self.archive: Archive = self._visit.enter_context(self._place.archive())[0]


def _waiting_page(cause: Exception, may_repeat: bool) -> Response:
    advice = "This page tries again by itself." if may_repeat else "Go back, and see whether it arrived."
    headers = {"Content-Security-Policy": "default-src 'none'", "Cache-Control": "no-store"}
    text = _WAITING_PAGE.format(cause=escape(str(cause)), advice=advice)
    return HTMLResponse(text, 503, headers | ({"Refresh": "2"} if may_repeat else {}))


def create_proxy(connection: ArchiveConnection, port: int, secret: str) -> Starlette:
    hosts, cookie = (f"127.0.0.1:{port}", f"localhost:{port}"), f"collegium-window-{port}"

    async def forward(request: Request) -> Response:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        if host not in hosts or origin not in (None, f"http://{host}"):
            return PlainTextResponse("Another site may not use these pages.", 403)
        if secrets.compare_digest(request.query_params.get("open", "").encode(), secret.encode()):
            opened = RedirectResponse("/", 303)
            opened.set_cookie(cookie, secret, httponly=True, samesite="lax")
            return opened
        if not secrets.compare_digest(request.cookies.get(cookie, "").encode(), secret.encode()):
            return PlainTextResponse("Open the address that `collegium ui` printed.", 401)
        headers = {name: request.headers[name] for name in _REQUEST_HEADERS if name in request.headers}
        target = request.scope["raw_path"].decode() + f"?{request.url.query}" * bool(request.url.query)
        if ".." in request.url.path.split("/"):
            return PlainTextResponse("There is no such page.", 404)
        try:
            answer = await connection.send(request.method, target, headers, await request.body())
        except _UNREACHABLE as error:
            return _waiting_page(error, may_repeat=request.method == "GET")
        archive = connection.archive
        # The API server's proxy puts its own path before every link.
        prefix = urlsplit(archive.url).path
        kept = {
            name: answer.headers[name].replace(archive.url, "").removeprefix(prefix)
            for name in _RESPONSE_HEADERS
            if name in answer.headers
        }
        is_page = kept.get("content-type", "").startswith("text/html")
        return Response(
            answer.content.replace(prefix.encode(), b"") if is_page else answer.content,
            answer.status_code,
            kept,
        )

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        watching = asyncio.create_task(connection.hand_over_when_asked())
        yield
        watching.cancel()

    return Starlette(routes=[Route("/{path:path}", forward, methods=["GET", "POST"])], lifespan=lifespan)
