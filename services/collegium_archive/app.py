"""The archive as a web application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from fastapi import FastAPI, Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import OperationalError

from collegium_archive.routes import (
    ablations,
    agentrxiv,
    agents,
    backups,
    calls,
    campaigns,
    git,
    papers,
    record,
    runs,
    scrapes,
    tenants,
    uploads,
)
from collegium_archive.routes.errors import ANSWERED, status_and_reason
from collegium_archive.routes.gate import Gate
from collegium_archive.service import ArchiveService
from collegium_archive.web import campaigns as campaign_pages
from collegium_archive.web import contributions, episodes, failures, login
from collegium_archive.web import papers as paper_pages
from collegium_archive.web import uploads as upload_forms
from collegium_archive.web.rendering import STATIC, page


def create_app(archive: ArchiveService, key: str, *, without_login: bool = False) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        housekeeping = asyncio.create_task(archive.housekeeping.run())
        yield
        housekeeping.cancel()
        # A local run stops its archive as soon as its campaign has ended.
        if archive.settings.notifications:
            with suppress(OperationalError):
                await archive.housekeeping.announce()
        # So that a person who looks in the state folder finds the repositories and state.db whole.
        # After SIGTERM nothing closes the database: uvicorn stops, and then raises the signal again.
        if archive.database.is_sqlite:
            await archive.housekeeping.write_repositories()
            archive.database.empty_log()

    app = FastAPI(title="Collegium archive", lifespan=lifespan, docs_url=None, redoc_url=None)
    app.state.parts = {type(part): part for part in vars(archive).values()}
    app.state.key = key
    claims_of = partial(archive.login_commands.claims_of, key=key)
    app.add_middleware(Gate, claims_of=claims_of, without_login=without_login, refuse=_refuse)
    for routes in (calls, runs, agents, campaigns, record, git, papers, uploads, backups, ablations, tenants):
        app.include_router(routes.router, prefix="/api/v1")
    for routes in (
        agentrxiv,
        campaign_pages,
        contributions,
        episodes,
        failures,
        paper_pages,
        upload_forms,
        login,
        scrapes,
    ):
        app.include_router(routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in ANSWERED:
        app.add_exception_handler(kind, _refuse)

    @app.get("/healthz", status_code=204)
    async def healthz() -> None:
        """Answering at all shows that the event loop is alive."""

    return app


async def _refuse(request: Request, error: Exception) -> Response:
    """A page for a browser, and JSON for anything else."""
    status, why = status_and_reason(error)
    if "text/html" in request.headers.get("accept", ""):
        if status == 401:
            return login.ask_to_log_in(request)
        is_about_papers = request.url.path.startswith(("/papers", "/upload", "/view"))
        return page("error", status, reason=why.reason, message=why.message, is_about_papers=is_about_papers)
    return JSONResponse(why.to_json(), status)
