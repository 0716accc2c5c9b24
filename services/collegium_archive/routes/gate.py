"""Checks each request's token and size before a byte of its body is read."""

import re
from base64 import b64decode
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from collegium.api.runs import MAX_OUTPUT_BYTES
from collegium.decisions.refusals import Forbidden, TooLarge, Unauthenticated
from collegium.tokens import Claims
from collegium_archive.papers import pdf_text
from collegium_archive.routes.errors import ANSWERED

MIB = 2**20
OPEN_PATHS = re.compile(r"/healthz|/metrics|/login|/logout|/api/v1/sessions|/static/[\w.]+")
"""Those that need a token check it themselves."""
COOKIE = "collegium-token"
LOCAL_OWNER = Claims(role="owner")
"""Whoever sits at the machine, under `collegium serve`. It owns every namespace of the state folder."""
_CLONING = re.compile(r"/api/v1/campaigns/[\w-]+/git/git-upload-pack")
_LIMITS = (
    (re.compile(r"^/api/v1/backup$"), 2**20 * MIB),
    # Rows take more room as JSON than in their files.
    (re.compile(r"/loaded-task$"), 1024 * MIB),
    (re.compile(r"/tasks?$"), 96 * MIB),
    (re.compile(r"^/api/v1/runs/\d+/outputs/"), MAX_OUTPUT_BYTES),
    (re.compile(r"/uploads?$"), pdf_text.MAX_BYTES + MIB),
    (re.compile(""), 16 * MIB),
)


class Gate:
    def __init__(
        self,
        app: ASGIApp,
        claims_of: Callable[[str], Claims],
        without_login: bool,
        refuse: Callable[[Request, Exception], Awaitable[Response]],
    ) -> None:
        self._refuse = refuse
        self._app = app
        self._claims_of = claims_of
        self._without_login = without_login

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or OPEN_PATHS.fullmatch(scope["path"]):
            await self._app(scope, _bounded(receive, MIB), send)
            return
        request = Request(scope)
        limit = next(limit for pattern, limit in _LIMITS if pattern.search(scope["path"]))
        try:
            scope["claims"] = self._claims(request)
            _check_writing(request, scope["claims"])
            _check_size(request, limit)
        except ANSWERED as refusal:
            response = await self._refuse(request, refusal)
            if isinstance(refusal, Unauthenticated) and "/git/" in scope["path"]:
                response.headers["WWW-Authenticate"] = 'Basic realm="Collegium"'
            await response(scope, receive, send)
            return
        await self._app(scope, _bounded(receive, limit), send)

    def _claims(self, request: Request) -> Claims:
        token = token_of(request)
        if not token:
            # A browser sends its cookie, and reaches loopback, whichever site's page tells it to.
            check_origin(request)
            if self._without_login:
                _check_host(request)
                return LOCAL_OWNER
            token = request.cookies.get(COOKIE, "")
        return self._claims_of(token)


def token_of(request: Request) -> str:
    return request.headers.get("x-collegium-token") or _credential(request.headers.get("authorization", ""))


def _check_writing(request: Request, claims: Claims) -> None:
    """Git reads with a POST, and Agent Laboratory's /update writes with a GET."""
    path = request.scope["path"]
    only_reads = request.method in ("GET", "HEAD") or _CLONING.fullmatch(path)
    if claims.read_only and (not only_reads or path == "/update"):
        message = (
            f"{claims.user} may only read: that needs the right to update campaigns in {claims.namespace}."
        )
        raise Forbidden("ReadOnly", message)


def _credential(authorization: str) -> str:
    """A bearer token, or the password that Git sends."""
    scheme, _, value = authorization.partition(" ")
    with suppress(ValueError):
        return b64decode(value).decode().partition(":")[2] if scheme == "Basic" else value
    return ""


def _check_host(request: Request) -> None:
    if not re.fullmatch(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", request.headers.get("host", "")):
        raise Forbidden("WrongHost", "Without a login, the archive answers only as localhost.")


def check_origin(request: Request) -> None:
    """Another site may link to a page, and do nothing else."""
    headers = request.headers
    is_foreign = "origin" in headers and headers["origin"].partition("://")[2] != headers.get("host")
    is_embedded = (
        headers.get("sec-fetch-site") in ("cross-site", "same-site")
        and headers.get("sec-fetch-dest") != "document"
    )
    if is_foreign or is_embedded:
        raise Forbidden("WrongOrigin", "Another site's page may not use the archive.")


def _too_large(limit: int) -> TooLarge:
    return TooLarge("TooLarge", f"The request is larger than {limit // MIB} MiB, which is the limit here.")


def _check_size(request: Request, limit: int) -> None:
    if int(request.headers.get("content-length", 0)) > limit:
        raise _too_large(limit)


def _bounded(receive: Receive, limit: int) -> Receive:
    """For a body that comes in chunks, with no length announced."""
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            # FastAPI turns any other exception from reading a body into a 400.
            raise HTTPException(413, str(_too_large(limit)))
        return message

    return counted
