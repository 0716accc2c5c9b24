"""Routes about a namespace as a whole: who it is, who may enter, and what it keeps."""

from fastapi import APIRouter, Request

from collegium.api.tenancy import Handover, KubernetesLogin, NamespaceUse, Purge, Purged, Session, Tenant
from collegium_archive.commands.logins import LoginCommands
from collegium_archive.commands.purges import PurgeCommands
from collegium_archive.commands.tenants import TenantCommands
from collegium_archive.routes.access import OPERATOR_ONLY, AsAnyone, Namespace
from collegium_archive.routes.parts import Given

router = APIRouter()


@router.post("/sessions")
async def log_in(login: KubernetesLogin, request: Request, commands: Given[LoginCommands]) -> Session:
    """It needs no token of the archive's."""
    return await commands.log_in(login, request.app.state.key)


@router.get("/namespaces", dependencies=OPERATOR_ONLY)
async def namespaces(commands: Given[TenantCommands]) -> list[NamespaceUse]:
    return commands.uses()


@router.put("/namespaces/{namespace}/tenant", status_code=204, dependencies=OPERATOR_ONLY)
async def admit(namespace: Namespace, tenant: Tenant, commands: Given[TenantCommands]) -> None:
    commands.admit(namespace, tenant)


@router.post("/namespaces/{namespace}/handovers", dependencies=OPERATOR_ONLY)
async def hand_over(
    namespace: Namespace, handover: Handover, commands: Given[TenantCommands]
) -> NamespaceUse:
    return commands.hand_over(namespace, handover.to)


@router.post("/namespaces/{namespace}/purges")
async def purge(
    caller: AsAnyone, namespace: Namespace, asked: Purge, commands: Given[PurgeCommands]
) -> Purged:
    caller.require("owner", "operator")
    caller.require_namespace(namespace)
    return await commands.purge(namespace, asked)
