"""Who may read which metrics."""

import os
from hmac import compare_digest

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, ProcessCollector, generate_latest

from collegium.decisions.refusals import Forbidden, Unauthenticated
from collegium.variables import METRICS_TOKEN_VARIABLE
from collegium_archive.commands.logins import LoginCommands
from collegium_archive.queries.backups import BackupAge
from collegium_archive.queries.progress import ProgressQuery
from collegium_archive.routes.gate import token_of
from collegium_archive.routes.metrics import CampaignMetrics
from collegium_archive.routes.parts import Given, part
from collegium_archive.stores.campaigns import CampaignStore
from collegium_archive.stores.leadership import Leadership
from collegium_archive.stores.totals import TotalStore
from collegium_archive.system.settings import ArchiveSettings

router = APIRouter()


@router.get("/metrics")
async def metrics(request: Request, leadership: Given[Leadership]) -> Response:
    """An owner gets those of its namespace. Prometheus gets all, but only from the leading replica."""
    registry = CollectorRegistry()
    if _is_prometheus(request):
        ProcessCollector(registry=registry)
        if leadership.is_leader:
            _add_campaigns(registry, request, None)
            _add_backups(registry, request)
    else:
        claims = part(request, LoginCommands).claims_of(token_of(request), request.app.state.key)
        if claims.role not in ("owner", "operator"):
            raise Forbidden("Forbidden", "This needs a token of role owner or operator.")
        _add_campaigns(registry, request, claims.namespace)
    return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)


def _is_prometheus(request: Request) -> bool:
    """Unless it has a token, it is whoever comes directly. The API server's proxy adds this header."""
    given, expected = token_of(request), os.environ.get(METRICS_TOKEN_VARIABLE, "").strip()
    if expected:
        return compare_digest(given.encode(), expected.encode())
    if not given and "x-forwarded-for" in request.headers:
        raise Unauthenticated("InvalidToken", "Through a proxy, the metrics need your namespace's token.")
    return not given


def _add_campaigns(registry: CollectorRegistry, request: Request, namespace: str | None) -> None:
    campaigns, totals = part(request, CampaignStore), part(request, TotalStore)
    registry.register(CampaignMetrics(campaigns, totals, part(request, ProgressQuery), namespace))


def _add_backups(registry: CollectorRegistry, request: Request) -> None:
    age = Gauge("collegium_backup_age_seconds", "Since the last backup that was kept.", registry=registry)
    age.set(part(request, BackupAge).seconds())
    if overdue_after := part(request, ArchiveSettings).backup_overdue_after:
        limit = Gauge(
            "collegium_backup_overdue_after_seconds", "The age of a missed backup.", registry=registry
        )
        limit.set(overdue_after.total_seconds())
