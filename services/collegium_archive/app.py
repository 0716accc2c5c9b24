"""The archive as a web application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, ProcessCollector, generate_latest

from collegium_archive.routes import agentrxiv, agents, backups, calls, campaigns, git, papers, record, runs
from collegium_archive.routes.errors import ANSWERED, status_and_reason
from collegium_archive.routes.gate import Gate
from collegium_archive.routes.metrics import CampaignMetrics
from collegium_archive.service import ArchiveService
from collegium_archive.web import campaigns as campaign_pages
from collegium_archive.web import contributions, episodes, login
from collegium_archive.web import papers as paper_pages
from collegium_archive.web.rendering import STATIC, page


def create_app(archive: ArchiveService, key: str, *, without_login: bool = False) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        housekeeping = asyncio.create_task(archive.housekeeping.run())
        yield
        housekeeping.cancel()
        # So that a person who looks in the state folder finds the repositories and state.db whole.
        # After SIGTERM nothing closes the database: uvicorn stops, and then raises the signal again.
        await archive.housekeeping.write_repositories()
        archive.database.empty_log()

    app = FastAPI(title="Collegium archive", lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.parts = {type(part): part for part in vars(archive).values()}
    app.state.key = key
    app.add_middleware(Gate, key=key, without_login=without_login, refuse=_refuse)
    for routes in (calls, runs, agents, campaigns, record, git, papers, backups):
        app.include_router(routes.router, prefix="/api/v1")
    for routes in (agentrxiv, campaign_pages, contributions, episodes, paper_pages, login):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in ANSWERED:
        app.add_exception_handler(kind, _refuse)

    registry = CollectorRegistry()
    registry.register(CampaignMetrics(archive.campaigns, archive.totals, archive.progress))
    ProcessCollector(registry=registry)

    @app.get("/healthz", status_code=204)
    async def healthz() -> None:
        """Answering at all shows that the event loop is alive."""

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return app


async def _refuse(request: Request, error: Exception) -> Response:
    """A page for a browser, and JSON for anything else."""
    status, why = status_and_reason(error)
    if "text/html" in request.headers.get("accept", ""):
        template = "login" if status == 401 else "error"
        return page(template, status, reason=why.reason, message=why.message, refused=False)
    return JSONResponse(why.to_json(), status)
