"""The archive as a web application."""

import asyncio
import errno
import logging
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest
from starlette.exceptions import HTTPException

from collegium.api.base import CollegiumError, explain
from collegium_archive.archive import Archive
from collegium_archive.errors import DISK_FULL, Refusal
from collegium_archive.housekeeping import keep_house
from collegium_archive.metrics import CampaignMetrics
from collegium_archive.preprints.arxiv_search import Arxiv
from collegium_archive.routes import agentrxiv, agents, backups, calls, campaigns, git, papers, record, runs
from collegium_archive.routes.gate import Gate, refusal_response
from collegium_archive.web import campaigns as campaign_pages
from collegium_archive.web import contributions, login
from collegium_archive.web import papers as paper_pages
from collegium_archive.web.rendering import STATIC

log = logging.getLogger(__name__)


def create_app(
    archive: Archive, key: str, *, without_login: bool = False, arxiv_url: str | None = None
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        housekeeping = asyncio.create_task(keep_house(archive))
        yield
        housekeeping.cancel()
        await archive.record.make_durable()

    app = FastAPI(title="Collegium archive", lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.archive = archive
    app.state.key = key
    app.state.arxiv = Arxiv(arxiv_url) if arxiv_url else None
    app.add_middleware(Gate, key=key, without_login=without_login)
    for routes in (calls, runs, agents, campaigns, record, git, papers, backups):
        app.include_router(routes.router, prefix="/api/v1")
    for routes in (agentrxiv, campaign_pages, contributions, paper_pages, login):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (
        CollegiumError,
        HTTPException,
        RequestValidationError,
        UnicodeError,
        OSError,
        sqlite3.OperationalError,
    ):
        app.add_exception_handler(kind, _answer)

    registry = CollectorRegistry()
    registry.register(CampaignMetrics(archive))
    ProcessCollector(registry=registry)

    @app.get("/healthz", status_code=204)
    async def healthz() -> None:
        """Answering at all shows that the event loop is alive."""

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return app


async def _answer(request: Request, error: Exception) -> Response:
    return refusal_response(request, _as_refusal(error))


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        reason = {404: "NotFound", 413: "TooLarge"}.get(error.status_code, "Invalid")
        return Refusal(error.status_code, reason, error.detail)
    if isinstance(error, RequestValidationError):
        return Refusal(422, "Invalid", explain(error.errors()))
    if isinstance(error, UnicodeError):
        return Refusal(422, "Invalid", "The request holds text that is not valid Unicode.")
    if isinstance(error, CollegiumError):
        return Refusal(422, type(error).__name__, str(error))
    log.error("Storage failed", exc_info=error)
    full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if full or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
        return Refusal(507, DISK_FULL.reason, DISK_FULL.message)
    return Refusal(503, "StorageFailed", f"The archive could not use its disk: {error}")
